"""Cutting long text into passages that an embedding model can take in whole."""

# About 160 tokens of English. A longer passage blurs its pooled vector and slows the model.
PASSAGE_CHARS = 700
_BREAKS = ("\n\n", "\n", ". ", "? ", "! ", "。", "; ", ", ", " ")


def passages(text: str) -> list[tuple[int, int]]:
    """Start and stop of each passage. Together they are the whole text."""
    # Unspaced scripts take about a token a character, not a quarter of one.
    dense = len(text.encode()) > 2 * len(text)
    size = PASSAGE_CHARS // 3 if dense else PASSAGE_CHARS
    found = []
    start = 0
    while len(text) - start > size:
        breaks = ((text.rfind(mark, start + size // 3, start + size), mark) for mark in _BREAKS)
        stop = next((at + len(mark) for at, mark in breaks if at >= 0), start + size)
        found.append((start, stop))
        start = stop
    return [*found, (start, len(text))]


def spoken(passage: str, speaker: object) -> str:
    """What a model reads of a passage."""
    return f"{speaker}: {passage}" if speaker else passage
