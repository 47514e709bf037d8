"""Whether a new statement replaces an older one.

Retiring a true fact is the worst outcome, so only the shape of the two sentences can replace.
Likeness of meaning, which needs a model, can at most raise a conflict.
"""

from memokeep.rules.corrections import changes, flips, frames, hints, lexicon
from memokeep.rules.corrections.statement import Statement, parse
from memokeep.rules.corrections.verdict import Verdict

__all__ = ["LONGEST", "Verdict", "judge", "tells_of_change"]

# Characters. A longer memo says several things, and one of them changing does not retire it.
LONGEST = 240
_RULES = (
    *(flips.permitted, flips.reversed_order, changes.named),
    *(flips.denied, changes.moved, frames.compared),
)


def tells_of_change(text: str) -> bool:
    """Whether the text may correct a memo with which it shares no word."""
    return len(text) <= LONGEST and hints.tells_of_change(text, parse(text))


def judge(old_text: str, new_text: str, closeness: float = 0.0) -> Verdict:
    if len(new_text) > LONGEST or len(old_text) > 4 * LONGEST:
        return Verdict.COEXISTS
    old, new = parse(old_text), parse(new_text)
    if (old.is_event and not new.corrects) or _in_other_settings(old, new):
        return Verdict.COEXISTS
    for rule in _RULES:
        if verdict := rule(old, new):
            doubt = not old.is_whole and _says_more(old, new)
            return Verdict.CONFLICTS if doubt and verdict is Verdict.REPLACES else verdict
    return hints.hinted(old, new, new_text, closeness)


def _in_other_settings(old: Statement, new: Statement) -> bool:
    """Staging and production, say, unless one is the value that changed: "the branch is main"."""
    if old.words[:-1] == new.words[:-1] and old.words[-2:-1] == ("is",):
        return False
    settings = ((group & old.content, group & new.content) for group in lexicon.SETTINGS)
    return any(its and ours and not its & ours for its, ours in settings)


def _says_more(old: Statement, new: Statement) -> bool:
    """Whether the old memo goes on to say something that the new one does not restate."""
    return len(set(old.all_words) - set(old.words) - set(new.all_words) - lexicon.EMPTY) > 1
