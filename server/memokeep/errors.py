"""Failures a person can act on. Every message names its cause and the next step."""

import os

from memokeep.system.platform import places

_SERVER = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
_LAUNCHER = os.path.join(_SERVER, f"launch{places.SCRIPT_SUFFIX}")


def runnable(message: str) -> str:
    """Return a message with its `memokeep` commands made to work as written.

    A plugin puts nothing on the PATH, so they may need the launcher's full path.
    """
    if "`memokeep " not in message or not os.path.isfile(_LAUNCHER):
        return message
    import shutil

    from memokeep.system.platform import commands

    program = "memokeep" if shutil.which("memokeep") else commands.as_typed(_LAUNCHER)
    return message.replace("`memokeep ", f"`{program} ")


class MemokeepError(Exception):
    """The base of all errors whose message is shown to the user as it is."""

    def __init__(self, message: str) -> None:
        super().__init__(runnable(message))


class Refused(MemokeepError):
    """The request was understood and declined. Nothing changed."""


class NotFound(Refused):
    """The caller's namespace has no such memo."""


class SwitchedOff(Refused):
    """Memokeep is switched off for the project."""


class Forbidden(Refused):
    """The caller's key does not allow it."""


class StoreUnavailable(MemokeepError):
    """The store cannot be read or written now. The same request may work later."""


class Busy(StoreUnavailable):
    """Another process is in the way. Nothing is wrong."""


class Damaged(StoreUnavailable):
    """The store's file is corrupt. Trying again will not help."""


class IndexDamaged(StoreUnavailable):
    """The search index is corrupt. It can be rebuilt, and no memo is lost."""


class UnknownStoreError(StoreUnavailable):
    """The database failed in a way for which no remedy is known."""


class SettingUp(StoreUnavailable):
    """The launcher has not yet installed what this needs. Nothing is wrong."""


class ModelUnavailable(MemokeepError):
    """A model cannot be loaded or reached. Keyword search still works."""


class ModelNotFetched(ModelUnavailable):
    """The model has yet to be downloaded. Nothing is wrong."""


class ModelCannotRun(ModelUnavailable):
    """This machine, or its Python, cannot run a model. Trying again will not help."""


class UnusableAnswer(ModelUnavailable):
    """A generative model was reached, and gave no answer to this request that can be used."""

    def __init__(self, message: str, tokens: int = 0) -> None:
        super().__init__(message)
        self.tokens = tokens  # What the call cost, if the model said.
