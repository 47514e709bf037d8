"""Failures a person can act on. Every message names its cause and the next step."""


class MemokeepError(Exception):
    """The base of all errors that a door shows as they are."""


class Refused(MemokeepError):
    """The request was understood and declined. Nothing changed."""


class StoreUnavailable(MemokeepError):
    """The store cannot be read or written now. The same request may work later."""


class ModelUnavailable(MemokeepError):
    """A model cannot be loaded or reached. Keyword search still works."""
