"""Rules for a sentence that says what changed.

It names what it drops ("switched from X to Y", "Y instead of X"), or a subject and its new value
("S moved to Y", "raised S to Y").
"""

import re
from itertools import pairwise

from memokeep.rules.corrections import lexicon, same_frame, values
from memokeep.rules.corrections.statement import Statement, Verdict, content_words
from memokeep.rules.corrections.values import Kind, Words, kind_of

# The patterns match stems.
_MOVE = (
    r"(?:mov|switch|chang|migrat|relocat|renam|reschedul|bump|upgrad|shift|swap|rais|lower|push"
    r"|increas|decreas|reduc|updat|port|downgrad|extend|shorten|cut|postpon|transfer)"
)
# `about` and `more` say what the change is to, and `claim` what now holds.
_PURPOSE = r"(?P<more>| (?:for|in|on|when|as|to) .+)"
_INSTEAD = r"(?:instead of|rather than|in plac of|(?<!is )(?<!do )(?<!can )not)"
# What fails after the first verb fails after a later one too, so atomic groups try only the first.
_NAMING = tuple(
    re.compile(pattern, re.DOTALL)
    for pattern in (
        rf"(?>(?P<about>.*?)\b(?:{_MOVE}|go|went)\b)(?>(?P<also>.*?)\b(?:from|off) )(?P<old>.+?)"
        rf" (?:to|onto|->) .+?{_PURPOSE}",
        rf"(?>(?P<about>.*?)\b{_MOVE}\b)(?>(?P<also>.*?)\bto ).+ from (?P<old>.+?){_PURPOSE}",
        rf"(?P<about>.*?)\b{_MOVE} (?:away from|off(?: of)?) (?P<old>.+?){_PURPOSE}",
        rf"(?!.* with )\S+(?: \S+)? (?:have )?replac (?P<old>(?!by ).+?){_PURPOSE}",
        r"(?>(?P<about>.*?)\b(?:replac|swap|switch|drop|ditch)(?= (?!by|with)))"
        rf"(?: out)? (?P<old>(?!by|with).+?)(?: out)? (?:with|for|in favou?r of) .+?{_PURPOSE}",
        r"(?P<about>.*?)\b(?:drop|ditch|retir|abandon|dump|(?:stop|no|not) use) (?P<old>.+?)"
        rf"{_PURPOSE}(?: (?:\||and) .+)?",
        rf"(?P<old>.+?) (?:is|have is|get|got) replac (?:by|with) .+?{_PURPOSE}",
        r"(?>(?P<about>.*?)\b(?:took|tak) over)(?P<also>.*?) from (?P<old>.+?)(?P<more>| as .+)",
        r"(?:instead of|rather than) (?P<old>.+?) \| (?P<claim>.+)",
        r"(?:instead of|rather than) (?P<old>\S+) (?P<claim>.+)",
        rf"(?P<claim>.+?) {_INSTEAD} (?P<old>.+?){_PURPOSE}",
    )
)
_NOUN = re.compile(r"(?:^|\b(?:the|our|my|for) )(?!(?:the|our|my|use)\b)(\w+)")
_LONGEST_NAME = 3
_LEFT_BEHIND = lexicon.stems("legacy old still instead")
_WANTING = lexicon.stems("prefer want")

_MOVED = re.compile(
    rf"(?s)(?>(?P<about>.*?)\b(?P<verb>{_MOVE})\b)(?P<more>.*?) (?:to|into|onto) (?P<value>.+?)"
    r"(?: for (?P<purpose>.+))?"
)
_DONE = re.compile(
    rf"(?i)\b(?:{_MOVE}|replac|drop|ditch|retir|abandon|dump)\w?ed\b"
    r"|\b(?:cut|went|gone|replaces|(?:took|taken|takes) over|made the (?:switch|move))\b"
)
_ROUTINE = re.compile(
    r"(?i)\b(?:gets?|are|is) (?:moved|pushed|transferred|dropped|raised|lowered|reduced)\b"
)
_DOING = lexicon.stems(
    "do use handle power provide go come send app manage install deliver process"
)
_HELPING = lexicon.stems("got make upstairs downstairs back out forward earlier down everything")
_HOMES = lexicon.stems("live based reside")
_GENERIC = lexicon.stems("app project codebase repository version per")
_ORDINALS = lexicon.stems("first second last")
_RELOCATING = lexicon.stems("move switch change migrate relocate shift swap transfer")


def names_old_value(old: Statement, new: Statement) -> Verdict | None:
    """Judge a statement that names the value which it puts out of use."""
    said = " ".join(new.words)
    for found in filter(None, (pattern.fullmatch(said) for pattern in _NAMING)):
        parts = {name: words or "" for name, words in found.groupdict().items()}
        gone = content_words(tuple(parts["old"].split())).difference(parts.get("claim", "").split())
        scope = _topic(*(parts.get(name, "") for name in ("about", "also", "more")))
        is_held = 0 < len(gone) <= _LONGEST_NAME and gone <= old.content
        if "claim" in parts and not scope and _is_corrected(old, new, parts["claim"], gone):
            return Verdict.REPLACES
        if is_held and not old.is_negative and not gone & old.subject:
            if "claim" in parts:
                return _chosen(old, new, gone, scope, tuple(parts["claim"].split()))
            verdict = _dropped(old, new, gone, scope)
            # "Don't use X" may yet be a plain denial, which a later rule reads.
            return None if new.is_negative and verdict is not Verdict.REPLACES else verdict
    return None


def names_new_value(old: Statement, new: Statement) -> Verdict | None:
    """Judge a statement that names a subject and the value to which it has moved."""
    found = _MOVED.fullmatch(" ".join(new.words))
    if not found or new.is_negative or not _has_happened(new):
        return None
    subject = _topic(found["about"], found["more"], found["purpose"] or "")
    value = tuple(found["value"].split())
    is_exact = kind_of(value) not in (*values.NAMES, Kind.PATH)
    if not subject and not (is_exact and values.labels(value)):
        return Verdict.REPLACES if _moves_house(old, new, found["verb"], value) else None
    if not subject <= old.content:
        is_of_another = _topic(found["about"]) and old.subject and not subject & old.content
        return Verdict.COEXISTS if is_of_another else None
    if content_words(value) <= old.content:
        return Verdict.COEXISTS
    if _moved_before(old, found):
        return Verdict.REPLACES
    if is_exact:
        is_misread = found["verb"] in ("upgrad", "downgrad") and not _gives_version(old, value)
        fits = _holds_amount(old, subject, value) and not is_misread
    else:
        fits = _holds_place(old, subject, value, found["verb"])
    if fits and not old.is_negative and not old.is_one_of_many:
        return Verdict.REPLACES
    # The memo must give that subject a value of the same sort, and not merely mention it.
    if is_exact:
        has_value = any(map(values.is_quantity, old.words))
    else:
        _, held, placing = _placed(old)
        is_name = len(value) <= _LONGEST_NAME  # And not "changed it to behave like the others".
        has_value = is_name and bool(held) and subject.issubset(placing) and _are_alike(held, value)
    return Verdict.CONFLICTS if subject and has_value else None


def _moved_before(old: Statement, move: re.Match[str]) -> bool:
    """Return whether the old memo tells of the same thing's last move, to a place of one kind."""
    earlier = _MOVED.fullmatch(" ".join(old.words))
    if not (earlier and _topic(move["about"]) and _has_happened(old)) or old.is_log_entry:
        return False
    was, now = (tuple(each["value"].split()) for each in (earlier, move))
    parts = ("about", "more", "purpose")
    is_same = all(_topic(earlier[part] or "") == _topic(move[part] or "") for part in parts)
    is_alike = kind_of(was) is kind_of(now) and values.labels(was) == values.labels(now)
    return is_same and is_alike and not old.is_negative


def _is_corrected(old: Statement, new: Statement, claim: str, gone: frozenset[str]) -> bool:
    """Return whether, less its "not X", the new statement is the old one with another value."""
    plain = new._replace(words=tuple(claim.split()), corrects=True)
    is_meant = new.corrects or bool(gone & (old.content - plain.content))
    return is_meant and same_frame.judge(old, plain) is Verdict.REPLACES


def _dropped(
    old: Statement, new: Statement, gone: frozenset[str], scope: frozenset[str]
) -> Verdict | None:
    """Judge a statement that drops the value `gone`, for the things in `scope`."""
    # In "the reviews service moved", what looks like a verb names another subject.
    nouns = {lexicon.stem(word) for word in _NOUN.findall(new.text.lower())}
    others = scope - old.content - (lexicon.VERBS - nouns) - lexicon.NEGATIONS
    if not _is_used_in(old, gone):
        return None
    if others:
        is_of_another = old.subject - scope and new.words[0] in others
        return Verdict.COEXISTS if is_of_another else Verdict.CONFLICTS
    # "Bumped from 3 to 5" could be about anything.
    is_vague = not scope and all(map(values.is_quantity, gone))
    is_done = new.withdraws or _has_happened(new)
    is_personal = new.words[:2] in (("i", "mov"), ("i", "relocat")) and not scope
    is_of_others = is_personal and old.subject and not {"i", "my"}.intersection(old.words)
    is_sure = is_done and _is_chosen_in(old, gone) and not (is_vague or is_of_others)
    return Verdict.REPLACES if is_sure else Verdict.CONFLICTS


def _chosen(
    old: Statement, new: Statement, gone: frozenset[str], scope: frozenset[str], claim: values.Words
) -> Verdict | None:
    """Judge a statement that chooses something instead of `gone`.

    All that the old memo is about must be restated, or the new may be about something else.
    """
    rest = old.content - gone - old.verbs
    known = old.content | new.verbs | lexicon.FUNCTION_WORDS | {"just", "only"}
    fresh = [at for at, word in enumerate(claim) if word not in known]
    is_one_value = bool(fresh) and fresh[-1] - fresh[0] < min(len(fresh), _LONGEST_NAME)
    is_restated = rest <= scope.union(claim)
    is_bare_order = claim[0] in ("use", "we") and not scope and not rest.intersection(claim)
    is_about_it = is_restated or (is_bare_order and "use" in claim and _is_chosen_in(old, gone))
    if is_about_it and is_one_value and scope <= old.content:
        return Verdict.REPLACES
    is_one_topic = 2 * len(rest.intersection(claim)) >= len(rest)
    return Verdict.CONFLICTS if is_one_topic and fresh and _is_used_in(old, gone) else None


def _is_used_in(old: Statement, gone: frozenset[str]) -> bool:
    """Return whether the memo says that the thing is used. A lesson only mentions it."""
    places = [at for at, word in enumerate(old.words) if word in gone]
    before = old.words[: places[0]]
    verb = next((word for word in reversed(before) if word in old.verbs), "")
    is_means = before[-1:] in (("with",), ("via",), ("through",), ("by",), ("in",))
    is_governed = is_means or verb in lexicon.PLACING | lexicon.GOVERNING | _WANTING
    return is_governed and not lexicon.REJECTING.intersection(before)


def _is_chosen_in(old: Statement, gone: frozenset[str]) -> bool:
    """Return whether choosing the thing is all that the memo does."""
    last = max(at for at, word in enumerate(old.words) if word in gone)
    after = old.words[last + 1 :]
    is_alone = not after or after[0] in lexicon.PREPOSITIONS or values.is_quantity(after[0])
    is_qualified = (lexicon.CONDITIONS | _LEFT_BEHIND | _WANTING | {"and"}).intersection(old.words)
    is_opinion = re.search(r"(?i)\b(?:is|am|are) (?:an?|good|familiar|experienced) ", old.text)
    is_all = is_alone and not (is_qualified or is_opinion or old.is_one_of_many)
    return is_all and _is_used_in(old, gone)


def _topic(*phrases: str) -> frozenset[str]:
    return content_words(tuple(" ".join(phrases).split())) - _HELPING


def _has_happened(new: Statement) -> bool:
    """Return whether the change is done. "The cron job moves logs to S3" is no change."""
    return bool(_DONE.search(new.text)) and not _ROUTINE.search(new.text)


def _moves_house(old: Statement, new: Statement, verb: str, value: Words) -> bool:
    """Return whether the pair is like "Lives in Seattle", then "I moved to Portland"."""
    opening = [word for word in old.words if word not in lexicon.FUNCTION_WORDS][:1]
    is_home = bool(_HOMES.intersection(opening)) and "we" not in new.words
    return is_home and verb in ("mov", "relocat") and value[0] in new.names


def _gives_version(old: Statement, value: Words) -> bool:
    """Return whether the memo gives a version. An upgrade says nothing of "Redis is on 6379"."""
    is_version = r"(?i)\bversion\b|\d\.\d|\b[a-z]+(?<!port)(?<! on)(?<! at) v?\d{1,2}$"
    return kind_of(value) is not Kind.NUMBER or bool(re.search(is_version, old.text))


def _holds_amount(old: Statement, subject: frozenset[str], value: Words) -> bool:
    """Return whether the memo gives that subject one value of the same sort, and no more."""
    held = tuple(word for word in old.words if values.is_quantity(word) and word not in subject)
    ordinals = _ORDINALS if kind_of(value) is Kind.DAY else frozenset()
    labels = content_words(values.labels(value)) - ordinals
    if not held or kind_of(held) is not kind_of(value) or not labels <= old.content:
        return False
    rest = old.content - subject - labels - set(held) - _GENERIC - ordinals
    if re.fullmatch(r"\d{4,5}", " ".join(value)) and ("port", held[0]) in pairwise(old.words):
        rest -= {"port"}  # "Staging moved to 7000" need not say that 7000 is a port.
    if "is" in old.words:
        unit_at = old.words.index(held[-1]) + 1
        rest -= _topic(*old.words[unit_at : unit_at + 1])  # "The limit is 100 requests"
    is_single = sum(map(values.is_number, held)) <= max(1, sum(map(values.is_number, value)))
    is_all_moved = not any(map(_is_clock, held)) or any(map(values.is_number, value))
    return is_single and is_all_moved and rest <= old.verbs - lexicon.MULTI_VALUED


def _is_clock(word: str) -> bool:
    return values.is_number(word) and kind_of((word,)) is Kind.HOUR


def _holds_place(old: Statement, subject: frozenset[str], value: Words, verb: str) -> bool:
    """Return whether the memo says only where that subject is, or what does its job."""
    lead, held, placing = _placed(old)
    if not held or not subject.issubset(placing) or not _are_alike(held, value):
        return False
    rest = content_words(placing) - subject
    if lexicon.are_alternatives(held, value) and lead != "for" and _only_chooses(old, rest):
        return True
    if subject <= lexicon.WHOLES and verb not in ("mov", "relocat", "renam") and "host" not in rest:
        return False
    if lead == "is":
        is_called = rest == {"cal"} and verb == "renam"
        return is_called or (not rest and bool(subject & lexicon.ATTRIBUTES) and verb != "mov")
    if lead in ("with", "by", "via", "through", "use"):
        # "The blog is built with Hugo" still holds when the blog moves to Netlify.
        return rest <= _DOING and (lead != "use" or not {"for", "as"}.isdisjoint(old.words))
    return verb in _RELOCATING and rest <= lexicon.PLACING and lead != "for"


def _only_chooses(old: Statement, rest: frozenset[str]) -> bool:
    """Return whether the memo has just a verb besides its subject and tool: "is bundled with"."""
    is_aside = rest & (lexicon.SIDELINES | lexicon.MULTI_VALUED | lexicon.CONDITIONS)
    return len(rest) < 2 and rest <= old.verbs and not is_aside


def _are_alike(held: Words, value: Words) -> bool:
    kinds = {kind_of(held), kind_of(value)}
    return len(kinds) == 1 or kinds == {Kind.WORD, Kind.PATH}


def _placed(old: Statement) -> tuple[str, Words, Words]:
    """Return the word that leads to the memo's value, the value, and the other words."""
    words = old.words
    leads = lexicon.PREPOSITIONS - {"of"} | {"is", "use"}
    last = max((at for at, word in enumerate(words) if word in leads), default=None)
    if last is None:
        return "", (), words
    if words[last] in ("for", "as") and "use" in words[:last]:  # "We use Jest for unit tests"
        return "use", words[words.index("use") + 1 : last], words[last + 1 :]
    if words[last : last + 2] == ("is", "cal"):
        return "is", words[last + 2 :], words[: last + 2]
    return words[last], words[last + 1 :], words[:last]
