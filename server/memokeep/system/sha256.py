"""SHA-256 for the hooks. `hashlib` loads OpenSSL, which takes a quarter of a Python's start."""

import sys

_BUILT_IN = "_sha2" if sys.version_info >= (3, 12) else "_sha256"

try:
    _sha256 = __import__(_BUILT_IN).sha256
except ImportError:  # Some builds leave it out.
    from hashlib import sha256 as _sha256


def use_openssl() -> None:
    """Hash with OpenSSL from now on. It is worth loading for more than a megabyte or so."""
    global _sha256
    from hashlib import sha256

    _sha256 = sha256


def hexdigest(data: bytes) -> str:
    """Return the SHA-256 of some bytes, in hexadecimal."""
    return str(_sha256(data).hexdigest())
