"""Local-first memory for coding agents. The submodules are internal and may change."""

# Every hook imports this module, and cannot afford the API's imports, or even `typing`.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from memokeep.doors.api import (
        ErasePreview,
        Memo,
        MemokeepError,
        Memory,
        Receipt,
        Refused,
        Result,
        StoreUnavailable,
    )

__all__ = [
    "ErasePreview",
    "Memo",
    "MemokeepError",
    "Memory",
    "Receipt",
    "Refused",
    "Result",
    "StoreUnavailable",
    "__version__",
]
__version__ = "0.3.0"

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'memokeep' has no attribute {name!r}")
        return getattr(__import__("memokeep.doors.api", fromlist=[name]), name)
