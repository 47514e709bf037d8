"""Reading files as people save them, and writing files that only their owner can read."""

import codecs
import errno
import io
import os
import stat
import time

# UTF-32 comes first because its little-endian mark begins like that of UTF-16.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def as_text(stream: io.BufferedReader) -> io.TextIOWrapper:
    """Decode by the byte order mark, with any line ending.

    Bytes that are not UTF-8 become lone surrogates, so a reader can name the line they are on.
    """
    head = stream.peek(4096)[:4096]
    encoding = next((name for mark, name in _MARKS if head.startswith(mark)), "utf-8-sig")
    if encoding == "utf-8-sig" and b"\0" in head[:2] and (head.count(0) > 1 or len(head) == 2):
        encoding = "utf-16-le" if head[0] else "utf-16-be"
    return io.TextIOWrapper(stream, encoding=encoding, errors="surrogateescape")


def read_text(path: str) -> str:
    with open(path, "rb") as stream, as_text(stream) as text:
        return text.read()


def private_folder(path: str) -> str:
    if not os.path.isdir(path):
        if parent := os.path.dirname(path):
            private_folder(parent)
        os.makedirs(path, mode=0o700, exist_ok=True)
        flush_folder(parent or os.curdir)
    return path


def scratch_folder() -> str:
    """A private folder for small things that must work when the home does not."""
    path = private_folder(f"/tmp/memokeep-{os.getuid()}")
    found = os.lstat(path)
    if not stat.S_ISDIR(found.st_mode) or found.st_uid != os.getuid() or found.st_mode & 0o077:
        raise PermissionError(f"{path} is not a private folder of this user")
    return path


def open_private(path: str, flags: int = 0) -> int:
    """Open for writing, creating the file and its folders owner-only."""
    private_folder(os.path.dirname(path))
    return os.open(path, os.O_WRONLY | os.O_CREAT | flags, 0o600)


def write_whole(path: str, text: str, *, durable: bool = True) -> None:
    """Replace a file so that a crash leaves either the old text or the new."""
    partial = f"{path}.{os.getpid()}.partial"
    opened = open_private(partial, os.O_TRUNC | os.O_NOFOLLOW)
    try:
        with open(opened, "w", encoding="utf-8") as out:
            out.write(text)
            out.flush()
            if durable:
                os.fsync(out.fileno())
    except OSError:
        os.remove(partial)
        raise
    (put_in_place if durable else os.replace)(partial, path)


def put_in_place(finished: str, path: str) -> None:
    """Rename a file, and wait until the disk has its new name."""
    os.replace(finished, path)
    flush_folder(os.path.dirname(path))


def remove(path: str) -> None:
    """Delete a file if it is there, so that no power cut brings it back."""
    try:
        os.remove(path)
    except FileNotFoundError:
        return
    flush_folder(os.path.dirname(path))


def flush_folder(path: str) -> None:
    """Wait until the disk has the names in it. Flushing a file covers only its bytes."""
    try:
        folder = os.open(path, os.O_RDONLY)
    except (FileNotFoundError, PermissionError):
        return
    try:
        os.fsync(folder)
    except OSError as error:
        if error.errno != errno.EINVAL:  # Some shared folders cannot do it.
            raise
    finally:
        os.close(folder)


def lock(path: str, seconds: float | None = None) -> io.FileIO:
    """Wait for an exclusive lock. Closing the result releases it, as does the process's death.

    With `seconds`, it raises BlockingIOError once they have passed.
    """
    import fcntl

    held, deadline = io.FileIO(open_private(path), "w"), time.monotonic() + (seconds or 0)
    while True:
        try:
            fcntl.flock(held, fcntl.LOCK_EX | fcntl.LOCK_NB * (seconds is not None))
            return held
        except BlockingIOError:
            if time.monotonic() >= deadline:
                held.close()
                raise
            time.sleep(0.02)
