import os
import signal

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # tests run concurrent processes

import pytest
from hypothesis import HealthCheck, settings


def pytest_configure():
    """A background job or nohup ignores these signals, and the child processes of the tests would inherit that."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGHUP, signal.SIG_DFL)


@pytest.fixture(autouse=True)
def isolate_environment(tmp_path, monkeypatch):
    """Give each test its own working directory and GLYPHTRON_HOME, and clear terminal-specific variables."""
    monkeypatch.setenv("GLYPHTRON_HOME", str(tmp_path / "home"))
    for name in ("NO_COLOR", "COLORTERM", "WT_SESSION"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.chdir(tmp_path)


settings.register_profile(
    "quick",
    derandomize=True,
    deadline=None,
    max_examples=120,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("quick")
