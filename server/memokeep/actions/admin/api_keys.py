"""Bearer keys for the HTTP server. Each opens one namespace."""

import secrets

from memokeep import clock, limits
from memokeep.actions.caller import Caller
from memokeep.actions.write.validation import check_text
from memokeep.errors import Forbidden, Refused
from memokeep.memo import as_id, new_id
from memokeep.store import Store
from memokeep.store.keys import Key
from memokeep.system import sha256

_PREFIX = "memokeep_key_"  # The credential filter knows it.


def create(caller: Caller, name: str, *, read_only: bool) -> tuple[Key, str]:
    """The key, and its secret, which is not kept."""
    check_text("name", name, limits.NAME_CHARS)
    key = Key(new_id(), name, caller.namespace, read_only, clock.now())
    secret = _PREFIX + secrets.token_hex(24)
    with caller.store.writing():
        caller.store.keys.add(key, _hashed(secret))
        caller.audit(f"create the key {key.id}")
    return key, secret


def revoke(caller: Caller, key_id: str) -> None:
    with caller.store.writing():
        key = next((key for key in caller.store.keys.all() if key.id == as_id(key_id)), None)
        if not key:
            raise Refused("No key has that id. `memokeep key list` shows them.")
        caller.store.keys.revoke(key.id, clock.now())
        caller._replace(namespace=key.namespace).audit(f"revoke the key {key.id}")


def find_key(store: Store, secret: str) -> Key | None:
    return store.keys.live(_hashed(secret))


def check_namespace(held: str, asked: str) -> None:
    if asked not in ("", held):
        raise Forbidden("This key is for another namespace. Leave the namespace out.")


def _hashed(secret: str) -> str:
    """A secret is 192 random bits, so a slow hash would add nothing."""
    return sha256.hexdigest(secret.encode(errors="replace"))
