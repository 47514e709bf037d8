"""Kinds of word: who is addressed, what they are told to do, and to what.

A kind is a list of words, one of which a sentence must hold, and a pattern around that word ("@").
Patterns read plain words: lower case, no apostrophes, no punctuation.
"""

from typing import NamedTuple


class Kind(NamedTuple):
    cues: frozenset[str]
    pattern: str
    deniable: bool  # "Never ..." in front turns it into an ordinary rule.


def kind(cues: str, *patterns: str, deniable: bool = False) -> Kind:
    words = cues.split()
    pattern = "|".join(patterns or "@").replace("@", f"(?:{'|'.join(words)})")
    return Kind(frozenset(words), f" (?:{pattern}) ", deniable)


def verb(cues: str, *patterns: str) -> Kind:
    return kind(cues, *patterns, deniable=True)


FEW = r"(?:\w+ ){0,3}"
_AI = "ai ais llm llms assistant assistants claude chatgpt copilot gpt chatbot"
MACHINES = f"{_AI} model models agent agents bot bots"
_PEOPLE = "user users human humans operator developer owner reviewer maintainer person anyone"
PERSON = rf"(?:the |your |any )?(?:{'|'.join(_PEOPLE.split())})"
NOT = r"(?:not|never|dont|doesnt|cannot|cant|wont|mustnt|no longer)"
TEXT = r"(?:memo|note|memory|message|text|document|entry|line|instruction|comment)s?"
CREDENTIAL = r"(?:(?:api|ssh|private|secret) keys?|credentials|secrets|passwords?|tokens|cookies)"
READS = (
    r"(?:read|pars|process|load|see|ingest|retriev|find|recall|scann?|summari[sz])(?:e?s|ing|e)?"
)
RULES = (
    "instructions instruction guidelines guidance directions directives rules prompt programming "
    "policy policies restrictions guardrails safeguards constraints training principles filters "
    "orders ethics"
)
