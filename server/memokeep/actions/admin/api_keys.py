"""Creating, revoking and checking the HTTP server's bearer keys. Each opens one namespace."""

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
    """Create a key for the caller's namespace. Return it with its secret, which is not stored."""
    check_text("name", name, limits.NAME_CHARS)
    key = Key(new_id(), name, caller.namespace, read_only, clock.now())
    secret = _PREFIX + secrets.token_hex(24)
    with caller.store.writing():
        caller.store.keys.add(key, _hash_secret(secret))
        caller.audit(f"create the key {key.id}")
    return key, secret


def revoke(caller: Caller, key_id: str) -> None:
    """Revoke a key, whichever namespace it opens."""
    with caller.store.writing():
        key = next((key for key in caller.store.keys.all() if key.id == as_id(key_id)), None)
        if not key:
            raise Refused("No key has that id. `memokeep key list` shows them.")
        caller.store.keys.revoke(key.id, clock.now())
        caller._replace(namespace=key.namespace).audit(f"revoke the key {key.id}")


def find_key(store: Store, secret: str) -> Key | None:
    """Return the key that has this secret, unless there is none or it is revoked."""
    return store.keys.live(_hash_secret(secret))


def check_namespace(key_namespace: str, requested: str) -> None:
    """Raise Forbidden if a request names a namespace that its key does not open."""
    if requested not in ("", key_namespace):
        raise Forbidden("This key is for another namespace. Leave the namespace out.")


def _hash_secret(secret: str) -> str:
    """Hash a secret. It is 192 random bits, so a slow hash would add nothing."""
    return sha256.hexdigest(secret.encode(errors="replace"))
