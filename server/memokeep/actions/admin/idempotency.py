"""Doing a remote caller's write once, however often it is sent with one Idempotency-Key."""

import json
from typing import Any

from memokeep import clock, limits
from memokeep.actions.caller import Caller
from memokeep.errors import Refused
from memokeep.system import sha256

_HONOURED = clock.DAY


def saved_reply(caller: Caller, retry: str, what: str) -> dict[str, Any] | None:
    """None if it has not been done. Call inside the write that would do it."""
    if len(retry) > limits.NAME_CHARS:
        raise Refused(f"An Idempotency-Key takes at most {limits.NAME_CHARS} characters.")
    if not (outcome := retry and caller.store.key_values.get(_request(caller, retry))):
        return None
    was, reply = json.loads(outcome)
    if was != what:
        raise Refused("That Idempotency-Key was used for another request. Make a new one.")
    return dict(reply)


def save_reply(caller: Caller, retry: str, what: str, reply: dict[str, Any]) -> None:
    """The reply must hold no memo's text."""
    if retry:
        saved, now = caller.store.key_values, clock.now()
        saved.put(_request(caller, retry), now, json.dumps([what, reply]))
        saved.prune("http", now - _HONOURED)


def digest_of(*parts: object) -> str:
    try:
        return sha256.hexdigest(json.dumps(parts, sort_keys=True).encode())[:32]
    except RecursionError:
        raise Refused("The body nests too deeply. Flatten it.") from None


def _request(caller: Caller, retry: str) -> str:
    return f"http {digest_of(caller.namespace, retry)}"
