"""What each signal is worth. `bench/fit.py` fits these, and docs/benchmarks.md says on what."""

MEMO = {"tokens": 12.0, "meaning": 8.0, "keywords": 7.0}
# Notes with dates and speakers to fit on are lacking, so those two are taken from TURN. The last
# two are set by hand, low enough that they decide only between near equals.
MEMO_UNFITTED = {"speaker": 2.0, "date": 4.5, "recent": 1.0, "trust": 2.0}
TURN = {
    "tokens": 6.0,
    "meaning": 0.5,
    "keywords": 0.5,
    "speaker": 2.0,
    "date": 4.5,
    "previous turn": 4.5,
    "nearby turns": 9.5,
    "answers": 3.5,
    "conversation": 5.0,
    "conversation's keywords": 1.0,
    "tells when": 1.9,
    "names something": 1.9,
    "gives a number": 0.9,
    "ends asking": -0.6,
    "opens": 0.5,
    "length": 1.7,
}
# Thorough search has weights of its own, because its cross-encoder repeats much of what the first
# three signals say. `bench/fit.py --reranker` fitted them with ms-marco-MiniLM-L6-v2.
THOROUGH_MEMO = {"tokens": 4.0, "meaning": 4.7, "keywords": 6.6, "reranker": 6.1}
THOROUGH_TURN = {
    "tokens": 3.4,
    "meaning": -1.7,
    "keywords": -1.1,
    "speaker": 1.6,
    "date": 3.0,
    "previous turn": 4.4,
    "nearby turns": 8.3,
    "answers": 3.4,
    "conversation": 4.3,
    "conversation's keywords": 0.9,
    "tells when": 1.9,
    "names something": 1.6,
    "gives a number": 0.4,
    "ends asking": -0.5,
    "opens": 0.4,
    "length": 0.6,
    "reranker": 2.4,
}
SCALE = sum(MEMO.values())  # A memo that matches perfectly scores about 1.
