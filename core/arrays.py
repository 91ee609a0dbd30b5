"""The array type alias. Shapes, dtypes and value ranges are specified in docstrings."""

from typing import Any

lazy from numpy.typing import NDArray

type Array = NDArray[Any]
