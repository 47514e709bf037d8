"""Words that often carry a capital and name nothing."""

from memokeep.rules.entities.entity import table
from memokeep.text.words import STOP_WORDS

_CALENDAR = table(
    """monday tuesday wednesday thursday friday saturday sunday mon tue tues wed thu thur thurs fri
    sat sun january february march april may june july august september october november december
    jan feb mar apr jun jul aug sep sept oct nov dec today tomorrow yesterday tonight week month
    year christmas easter spring summer autumn winter"""
)
_LANGUAGES = table(
    """english french german dutch spanish italian portuguese polish swedish danish russian chinese
    japanese korean arabic hindi turkish greek latin american british european asian canadian
    australian indian belgian swiss irish brazilian pacific eastern western central unicode"""
)
_SUBJECTS = table(
    """nobody everybody somebody anybody everyone someone anyone nothing everything something one
    none another either neither every people team user customer client admin owner manager author
    reviewer maintainer developer finance legal marketing sales support security product design
    engineering management ops devops platform compliance company business staff agent assistant"""
)
_OPENERS = table(
    """always never ask tell ping call email message contact use run add check see note keep avoid
    prefer try remember thank dear hi hey hello maybe perhaps sometimes however therefore since
    although though unless without per via instead yet still even last next first new old make go
    meet invite talk told asked met cc fix update remove delete save cancel submit open close"""
)
_WORK = table(
    """code test build deploy release review production prod staging development dev main master
    backend frontend server service database data api app web internet cache error warning info
    debug log file folder page table column config setting project repo branch commit issue bug
    feature task step phase option plan version section chapter figure appendix tier level type
    status done ready pending failed draft high medium low true false null enter escape tab shift
    ctrl cmd alt home login dashboard account profile search help edit view advanced general policy
    decision lesson fact summary reason cause impact context example important documentation
    boolean string integer decimal markdown nosql oauth wifi black white red green blue mr mrs ms
    dr inc ltd corp gateway bearer found bad request unauthorized forbidden conflict internal"""
)
_ORDINARY = STOP_WORDS | _CALENDAR | _LANGUAGES | _SUBJECTS | _OPENERS | _WORK


def is_ordinary(lower: str) -> bool:
    return lower in _ORDINARY or (len(lower) > 4 and lower.removesuffix("s") in _ORDINARY)


def is_date(lower: str) -> bool:
    return lower in _CALENDAR
