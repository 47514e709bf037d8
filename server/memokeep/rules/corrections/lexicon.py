"""The stemmer and the word classes of the correction rules. `words.txt` says what each class is."""

from memokeep.rules import word_lists
from memokeep.text.words import stem as regular_stem

_WORDS = word_lists.load(__file__)
_IRREGULAR = dict(entry.split("=") for entry in _WORDS["irregular"])


def stem(word: str) -> str:
    """Return a stem that all forms of a word share, the irregular ones too."""
    return regular_stem(_IRREGULAR.get(word, word))


def stems(words: str) -> frozenset[str]:
    """Return the stems of the words, which spaces separate."""
    return frozenset(map(stem, words.split()))


def listed(name: str) -> frozenset[str]:
    """Return the stems of a list in `words.txt`."""
    return frozenset(map(stem, _WORDS[name]))


def _groups(name: str) -> list[frozenset[str]]:
    """Return the stems of each entry of a list whose entries are groups of words."""
    return [stems(group) for group in _WORDS[name]]


BE = frozenset(("is", "are", "am", "be", "been", "being", "was", "were", ":", "="))
PREPOSITIONS = stems("in on at to with by from via through under for of into over as inside")
SELF = stems("i we me us my our you your")
FUNCTION_WORDS = BE | PREPOSITIONS | SELF | listed("function words")
NEGATIONS = listed("negations")
REJECTING = stems("instead rather")
FEELINGS = listed("feelings")
ATTITUDES = FEELINGS | listed("attitudes")
CONDITIONS = stems("if when whenever unless until while except during")

SETTINGS = _groups("settings")

MULTI_VALUED = listed("multi valued")
SINGLE_VALUED = listed("single valued")
GOVERNING = SINGLE_VALUED | listed("placing")  # The verbs that a value follows.
ATTRIBUTES = listed("attributes")
SINGLING = listed("singling")
SIDELINES = listed("sidelines")
ROLES = listed("roles")
WHOLES = listed("wholes")
PLATFORMS = listed("platforms")
POSTS = listed("posts")
PRESENCE = listed("presence")
OPPOSITES = _groups("opposites")
_ALTERNATIVES = _groups("alternatives")
ASKING = listed("asking")
AROUND_ASKING = listed("around asking")
VERBS = BE | GOVERNING | MULTI_VALUED | ROLES | listed("verbs")
# These say only where a thing is or what it is set to, so one may stand for another.
PLACING = (GOVERNING - stems("write license manage lead report")) | stems(
    "is do deploy hold come find track"
)


def are_alternatives(one: tuple[str, ...], other: tuple[str, ...]) -> bool:
    """Return whether the two values are tools that do one job, such as npm and pnpm."""
    return bool(one and other) and any(job.issuperset(one + other) for job in _ALTERNATIVES)
