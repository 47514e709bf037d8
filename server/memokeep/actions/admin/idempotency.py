"""Doing a remote caller's write once, however often it is sent with one Idempotency-Key."""

import json
from typing import Any

from memokeep import clock, limits
from memokeep.actions.caller import Caller
from memokeep.errors import Refused
from memokeep.system import sha256

_KEY_LIFETIME = clock.DAY


def saved_reply(caller: Caller, key: str, request_digest: str) -> dict[str, Any] | None:
    """Return the reply saved under a key, or None if the key is empty or has not been used.

    Call it inside the write that would do the request. Raises Refused if the key was used for
    another request.
    """
    if len(key) > limits.NAME_CHARS:
        raise Refused(f"An Idempotency-Key takes at most {limits.NAME_CHARS} characters.")
    saved = caller.store.key_values.get(_storage_key(caller, key)) if key else None
    if not saved:
        return None
    saved_digest, reply = json.loads(saved)
    if saved_digest != request_digest:
        raise Refused("That Idempotency-Key was used for another request. Make a new one.")
    return dict(reply)


def save_reply(caller: Caller, key: str, request_digest: str, reply: dict[str, Any]) -> None:
    """Save a reply under a key, unless the key is empty. The reply must hold no memo's text."""
    if key:
        key_values, now = caller.store.key_values, clock.now()
        key_values.put(_storage_key(caller, key), now, json.dumps([request_digest, reply]))
        key_values.prune("http", now - _KEY_LIFETIME)


def digest_of(*parts: object) -> str:
    """Return a short hash of JSON values, by which a request is recognized again."""
    try:
        return sha256.hexdigest(json.dumps(parts, sort_keys=True).encode())[:32]
    except RecursionError:
        raise Refused("The body nests too deeply. Flatten it.") from None


def _storage_key(caller: Caller, key: str) -> str:
    return f"http {digest_of(caller.namespace, key)}"
