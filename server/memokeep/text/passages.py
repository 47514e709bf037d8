"""Cuts long text into passages that an embedding model can take in whole."""

# About 160 tokens of English. A longer passage blurs its pooled vector and slows the model.
PASSAGE_CHARS = 700
_BREAKS = ("\n\n", "\n", ". ", "? ", "! ", "。", "; ", ", ", " ")


def passages(text: str) -> list[tuple[int, int]]:
    """Return the start and stop of each passage. Together they are the whole text."""
    # Unspaced scripts take about a token a character, not a quarter of one.
    dense = len(text.encode()) > 2 * len(text)
    size = PASSAGE_CHARS // 3 if dense else PASSAGE_CHARS
    found = []
    start = 0
    while len(text) - start > size:
        stop = _best_break(text, start + size // 3, start + size)
        found.append((start, stop))
        start = stop
    return [*found, (start, len(text))]


def spoken(passage: str, speaker: object) -> str:
    """Return a passage as a model reads it, after its speaker's name if it has one."""
    return f"{speaker}: {passage}" if speaker else passage


def _best_break(text: str, earliest: int, latest: int) -> int:
    """Return the end of the last break of the strongest kind in a range, or else `latest`."""
    for separator in _BREAKS:
        position = text.rfind(separator, earliest, latest)
        if position >= 0:
            return position + len(separator)
    return latest
