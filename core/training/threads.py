"""Training uses one BLAS thread, unless the environment specifies a count.

The matrices are small, so more threads gain little, and they stall at every product while another process uses a core.
The thread count also changes the rounding, so choosing it by the current load would make results irreproducible.
"""

import os
from contextlib import AbstractContextManager, nullcontext

lazy from threadpoolctl import threadpool_limits

from glyphtron.core.processes import BLAS_THREAD_VARIABLES


def get_thread_environment() -> dict[str, str]:
    """Return the environment variables to add for a child process that trains."""
    return {} if _has_explicit_thread_count() else dict.fromkeys(BLAS_THREAD_VARIABLES, "1")


def limit_blas_threads() -> AbstractContextManager[object]:
    return nullcontext() if _has_explicit_thread_count() else threadpool_limits(1, "blas")


def _has_explicit_thread_count() -> bool:
    return any(os.environ.get(name) for name in BLAS_THREAD_VARIABLES)
