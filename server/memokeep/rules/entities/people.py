"""The evidence that a name is a person's."""

import re

from memokeep.rules.entities.entity import Entity, Kind, entity, fold, table
from memokeep.rules.entities.tokens import Token, after, before
from memokeep.rules.entities.tools import tool

# None of these is also an ordinary word, so each is believed even where a sentence begins.
_GIVEN_NAMES = table(
    """aaron adam ahmed aisha akira alan alex alexander ali alice amir amy ana andrea andrew andy
    anna anne anton arjun ben bob brian carla carlos carol charlie chen chloe chris claire dan dana
    daniel dave david deepak diana diego dmitri elena eli emily emma eric erik eva fatima felix
    fernando george hannah hans hassan helen henry hiro hugo ian igor ines ingrid isabel ivan jake
    james jamie jane jason javier jeff jen jennifer jessica jim joao joe john jonas jorge jose josh
    juan julia julie karen kate kenji kevin kim lars laura lee lena leo li liam linda lisa lucas
    lucy luis luke marco marcus maria marie marta martin mary matt maya mei michael miguel mike
    mohamed mohammed nadia natalia nina noah nora olga oliver olivia omar oscar pablo paul pedro
    peter pierre priya rachel rahul raj ravi rebecca richard robert ryan sam sara sarah sean simon
    sofia sophie stefan steve susan sven thomas tim tom tomas victor wei yuki yusuf zoe"""
)
_DEEDS = table(
    """said says asked told wants wanted prefers preferred likes hates thinks thought suggested
    proposed decided agreed approved approves owns maintains reviews reviewed wrote joined knows
    mentioned recommends recommended insists leads"""
)
_APPROACHES = table("ask asked tell told ping pinged cc thanks thank contact mr mrs ms dr")
_HANDLE = re.compile(r"@[^\W\d_][\w.-]+")
_NOT_HANDLES = table(
    """here channel everyone all team media import apply param returns throws deprecated override
    property dataclass staticmethod classmethod abstractmethod cache app router test transactional
    autowired component injectable input latest next ts"""
)


def handle(word: Token) -> Entity | None:
    """Not a decorator, nor a call to a whole room."""
    if word.quoted or word.called or not _HANDLE.fullmatch(word.text):
        return None
    first = re.split(r"[.-]", word.lower[1:])[0]
    return None if first in _NOT_HANDLES or tool(first) else entity(word.text, Kind.PERSON)


def is_given_name(word: str) -> bool:
    return fold(word.partition("-")[0]) in _GIVEN_NAMES


def acts(words: list[Token], last: int) -> bool:
    """What follows is something that people do."""
    verb = after(words, last)
    if verb.lower not in _DEEDS:
        return False
    # In "Quarterly reviews are" and "Refunds approved by", the deed is not the subject's.
    return after(words, last + 1).lower not in ("are", "were", "by", "must", "should", "to")


def is_approached(words: list[Token], first: int) -> bool:
    return before(words, first).lower in _APPROACHES
