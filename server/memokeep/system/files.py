"""Reads files as people save them, and writes files that only their owner can read."""

import codecs
import io
import os
import time

from memokeep.system.platform import disk

# UTF-32 comes first because its little-endian mark begins like that of UTF-16.
_ENCODINGS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF8: "utf-8",
}


def byte_order_mark(start: bytes) -> tuple[bytes, str]:
    """Return the mark that some bytes begin with, and its encoding. With no mark it is UTF-8."""
    for mark, encoding in _ENCODINGS.items():
        if start.startswith(mark):
            return mark, encoding
    return b"", "utf-8"


def as_text(stream: io.BufferedReader) -> io.TextIOWrapper:
    """Decode a stream by its byte order mark, with any line ending.

    Bytes that are not UTF-8 become lone surrogates, so a reader can name the line they are on.
    """
    head = stream.peek(4096)[:4096]
    mark, encoding = byte_order_mark(head)
    is_unmarked_utf16 = b"\0" in head[:2] and (head.count(0) > 1 or len(head) == 2)
    if not mark and is_unmarked_utf16:
        encoding = "utf-16-le" if head[0] else "utf-16-be"
    elif encoding == "utf-8":
        encoding = "utf-8-sig"  # This codec skips a mark, also after a seek to the start.
    else:
        encoding = encoding.rpartition("-")[0]  # So do "utf-16" and "utf-32".
    return io.TextIOWrapper(stream, encoding=encoding, errors="surrogateescape")


def read_text(path: str) -> str:
    """Return a file's text, decoded as `as_text` does."""
    with disk.open_to_read(path) as stream, as_text(stream) as text:
        return text.read()


def read_start(path: str, most_chars: int) -> str:
    """Return the start of a file, or "" if it cannot be read."""
    if not os.path.isfile(path):
        return ""
    try:
        with open(path, "rb") as stream, as_text(stream) as text:
            return text.read(most_chars).encode(errors="replace").decode()
    except (OSError, UnicodeError):
        return ""


def inode_of(path: str) -> int:
    """Return the number that tells a file from another of its name, or 0 if there is none."""
    try:
        return os.stat(path).st_ino
    except OSError:
        return 0


def private_folder(path: str) -> str:
    """Create a folder and any missing parents for their owner alone, and return its path."""
    if not os.path.isdir(path):
        parent = os.path.dirname(path)
        if parent not in ("", path):  # A missing drive is its own parent.
            private_folder(parent)
        os.makedirs(path, mode=disk.PRIVATE_FOLDER, exist_ok=True)
        disk.flush_folder(parent or os.curdir)
    return path


def open_private(path: str, flags: int = 0) -> int:
    """Open for writing, creating the file and its folders owner-only."""
    private_folder(os.path.dirname(path))
    return os.open(path, os.O_WRONLY | os.O_CREAT | disk.BINARY | flags, 0o600)


def write_whole(
    path: str, content: str | bytes, *, durable: bool = True, mode: int | None = None
) -> None:
    """Replace a file so that a crash leaves either the old content or the new.

    Text is written as UTF-8. Only the owner can read the file, unless `mode` says otherwise.
    Without `durable` this does not wait for the disk, so a power cut may lose the write.
    """
    data = content.encode() if isinstance(content, str) else content
    partial = f"{path}.{os.getpid()}.partial"
    descriptor = open_private(partial, os.O_TRUNC | disk.NO_FOLLOW)
    try:
        with open(descriptor, "wb") as out:
            out.write(data)
            out.flush()
            if mode is not None:
                os.chmod(partial, mode)
            if durable:
                disk.flush(descriptor)
        disk.replace(partial, path)
    except BaseException:
        remove(partial)
        raise
    if durable:
        disk.flush_folder(os.path.dirname(path))


def put_in_place(finished: str, path: str) -> None:
    """Rename a file, and wait until the disk has its new name."""
    disk.replace(finished, path)
    disk.flush_folder(os.path.dirname(path))


def remove(path: str) -> None:
    """Delete a file if it is there, so that no power cut brings it back."""
    try:
        disk.remove(path)
    except FileNotFoundError:
        return
    disk.flush_folder(os.path.dirname(path))


def lock(path: str, seconds: float | None = None) -> io.FileIO:
    """Wait for an exclusive lock. Closing the result releases it, as does the process's death.

    With `seconds`, it raises BlockingIOError once they have passed.
    """
    held, began = io.FileIO(open_private(path), "w"), time.monotonic()
    while True:
        try:
            disk.try_lock(held.fileno())
            return held
        except BlockingIOError:
            if seconds is not None and time.monotonic() >= began + seconds:
                held.close()
                raise
            time.sleep(0.02)
