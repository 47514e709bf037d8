"""What is kept of a commit's message, and whether it gives a reason."""

import re

from memokeep.rules import word_lists
from memokeep.rules.credentials import mask_credentials
from memokeep.rules.prompt import without_blocks
from memokeep.text import words

_WORDS = word_lists.load(__file__, "commits.txt")
MESSAGE_CHARS = 2000
_MARGIN_CHARS = 4000  # Masking reads this far past the cut, which must not part a secret's label.
_LEAST_BODY_TERMS = 3
# Trailers, and the lines that git and other tools add by themselves.
_BOILERPLATE = (
    r"(?im)^(?:[\w-]{1,40}-(?:by|id|on|to|url|session): |cc: |reverts \S*#\d+$"
    r"|(?:fixes|closes|resolves|refs?|see):? (?:#|https?:)\S*$"
    r"|\(cherry picked from |this reverts commit \w{7,64}\.?$|\W{0,3}generated (?:with|by) \[).*\n?"
)
_LIST_ITEM = r"\s*(?:[-*•]|\d{1,2}[.)]) "


def message_text(message: str) -> str:
    """Return a message without its trailers and private parts, masked and bounded."""
    subject, newline, body = without_blocks(
        message[: MESSAGE_CHARS + _MARGIN_CHARS].strip()
    ).partition("\n")
    text = mask_credentials(subject + newline + re.sub(_BOILERPLATE, "", body))
    if len(text) > MESSAGE_CHARS:
        text = mask_credentials(text[: MESSAGE_CHARS - 1] + "…")
    return text.strip()


def gives_reason(message: str, author: str) -> bool:
    """Tell whether a message says why, and not only what.

    By git's convention, that is what prose below the subject is for. A subject alone or a list of
    changes counts if it has a word such as "because".
    """
    if author.lower().startswith(tuple(_WORDS["bots"])):
        return False
    subject, _, body = message[:MESSAGE_CHARS].strip().partition("\n")
    body = re.sub(_BOILERPLATE, "", body)
    unlisted = [part for part in body.strip().split("\n\n") if not re.match(_LIST_ITEM, part)]
    prose = (line for part in unlisted for line in part.splitlines() if not _is_list_line(line))
    if len(words.query_terms(" ".join(prose))) >= _LEAST_BODY_TERMS:
        return True
    # In "Disable keepalive: the balancer drops it", unlike in "fix: …", a reason follows the colon.
    change, _, reason = subject.partition(": ")
    if " " in change and len(words.query_terms(reason)) >= _LEAST_BODY_TERMS:
        return True
    spaced = " ".join(["", *re.findall(r"\w+", f"{subject} {body}".lower()), ""])
    return any(f" {phrase} " in spaced for phrase in _WORDS["reasons"])


def subject_line(message: str) -> str:
    """Return a message's first line, without the number of a pull request at its end."""
    return re.sub(r" \(#\d+\)$", "", message[:MESSAGE_CHARS].partition("\n")[0])


def reverted_by(message: str) -> list[str]:
    """Return the hashes of the commits that a message from `git revert` names."""
    return re.findall(r"This reverts commit ([0-9a-f]{40,64})\b", message[:_MARGIN_CHARS])


def _is_list_line(line: str) -> bool:
    return bool(re.match(_LIST_ITEM, line)) or line.startswith("  ")
