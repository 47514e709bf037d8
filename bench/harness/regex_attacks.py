"""Builds texts that make a regular expression work hard, from the expression itself."""

import re
from functools import cache
from re import _compiler, _parser
from re import _constants as op
from typing import NamedTuple

RUNS = (" ", "\n", "\t", " \n", "a", "A", "1", "aA", "a1", "a ", "1 ", "é", *".,-_/:=*`'\"(<[\\")
RUNS += ("a.", "a-", "a_", "a/", "a:", "a,", "a, ", "a. ", "a\n", "1.", "A ", "Aa ")
_ALPHABET = "a1 A.-_/\n,:'\"=*#(<)>!?@\t"
_REPEATS = (op.MAX_REPEAT, op.MIN_REPEAT, op.POSSESSIVE_REPEAT)
_SINGLES = (op.LITERAL, op.NOT_LITERAL, op.IN, op.ANY)
_LONG = 20  # A repeat of at least so many is worth pumping.
_VARIANTS = 4


class Attack(NamedTuple):
    """A text of any size: a head, a part that is repeated (the pump), and a tail."""

    head: str
    pump: str
    tail: str

    def text(self, size):
        """Return the text at about `size` characters."""
        return self.head + self.pump * (size // len(self.pump)) + self.tail


def attacks(pattern):
    """Return the attacks on a compiled pattern.

    They are plain runs, each repeat pumped from within, and each way into a repeat over and over.
    """
    tree = _parser.parse(pattern.pattern, pattern.flags)
    found = [Attack("", run, tail) for run in RUNS for tail in ("", "\0!")]
    for variant in range(_VARIANTS):
        whole = _sample(tree, variant)
        for near in (whole, whole[:-1], whole[: len(whole) // 2]):
            found += [Attack("", near + gap, "\0!") for gap in ("", " ", "\n")]
        for head, body in _repeats(tree, "", variant):
            for pump in _pumps(body):
                found += [Attack(head, pump, tail) for tail in ("", "\0!", "\n\n!")]
                found += [Attack("", head + pump + gap, "\n\n!") for gap in ("", " ")]
            found += [Attack("", head, "\n\n!"), Attack(head, whole, "\n\n!")]
            found += [Attack(head, whole[len(head) : -1], "\n\n!")]
    return [attack for attack in dict.fromkeys(found) if attack.pump]


def _repeats(nodes, head, variant):
    """Yield each long repeat, with a text that leads up to it."""
    for at, (kind, value) in enumerate(nodes):
        if kind in _REPEATS and value[1] >= _LONG:
            yield head, value[2]
            # What follows a repeat may also lie inside it, and each time start another scan.
            for count in (1, 2, 3):
                yield head, [*value[2], *_up_to_a_repeat(nodes[at + 1 :], count)]
        for inner in _children(kind, value):
            yield from _repeats(inner, head, variant)
        head += _sample([(kind, value)], variant)


def _up_to_a_repeat(nodes, count):
    ends = [at for at, (kind, _) in enumerate(nodes) if kind not in _SINGLES]
    return nodes[: ends[count - 1] + 1] if len(ends) >= count else nodes


def _children(kind, value):
    if kind is op.BRANCH:
        return value[1]
    if kind is op.GROUPREF_EXISTS:
        return [each for each in value[1:] if each]
    if kind in (*_REPEATS, op.SUBPATTERN, op.ASSERT, op.ASSERT_NOT):
        return [value[-1]]
    return [value] if kind is op.ATOMIC_GROUP else []


def _pumps(body):
    if len(body) == 1 and body[0][0] in _SINGLES:
        chars = _members(*body[0])
        return [*chars[:9], *(chars[0] + other for other in chars[1:6])]
    return dict.fromkeys(_sample(body, variant) for variant in range(_VARIANTS))


def _sample(nodes, variant):
    """Return a text that the nodes are likely to match. Odd variants take what is optional."""
    text = ""
    for kind, value in nodes:
        if kind in _SINGLES:
            chars = _members(kind, value)
            text += chars[variant // 2 % len(chars)]
        elif kind in _REPEATS:
            text += _sample(value[2], variant) * max(value[0], variant % 2)
        elif kind is op.ASSERT_NOT or (kind is op.ASSERT and value[0] > 0):
            continue
        elif inner := _children(kind, value):
            text += _sample(inner[variant * (len(inner) - 1) // (_VARIANTS - 1)], variant)
    return text


def _members(kind, value):
    if kind is op.LITERAL:
        return chr(value)
    return _of_class(kind, tuple(value) if kind is op.IN else value)


@cache
def _of_class(kind, value):
    listed = value if kind is op.IN else ()
    own = [chr(item if sort is op.LITERAL else item[0]) for sort, item in listed if _is_text(sort)]
    state = _parser.State()
    state.flags = re.UNICODE.value
    single = _compiler.compile(_parser.SubPattern(state, [(kind, value)]))
    return "".join(filter(single.match, dict.fromkeys([*_ALPHABET, *own]))) or "\0"


def _is_text(sort):
    return sort in (op.LITERAL, op.RANGE)
