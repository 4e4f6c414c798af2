"""Build an OpenCL kernel, run it and check its result, in one call."""

import importlib

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ._call import check, run
    from ._job import Buffer, Output
    from ._result import CheckFailed, Result

__all__ = ["Buffer", "CheckFailed", "Output", "Result", "check", "run"]
_MODULES = {"Buffer": "_job", "Output": "_job", "CheckFailed": "_result", "Result": "_result", "check": "_call",
            "run": "_call"}


def __getattr__(name: str) -> object:
    # The clrun command and every start of pytest import this package, and neither should wait for NumPy.
    if name not in _MODULES:
        raise AttributeError(f"module 'clrun' has no attribute {name!r}")
    value = globals()[name] = getattr(importlib.import_module(f"clrun.{_MODULES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return __all__
