"""Decides which backups to keep: the newest seven, or as many as fit in a budget."""

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from memokeep import clock

KEPT = 7
# Three backups of a year of heavy use, at 85 MB each. With its store that is a home under 500 MB.
BUDGET = 300_000_000
MANUAL, REPLACED, RESTORED, UPGRADE = "manual", "before-restore", "restored", "format-"
BEFORE_SWAP = "before-swap"
_WEEK = 7 * clock.DAY


class Backup(NamedTuple):
    """A file in the folder of backups. `reason` is why it was made."""

    name: str
    path: str
    at: int
    reason: str
    size: int

    @property
    def is_misdated(self) -> bool:
        """Return whether a wrong clock dated it in the future."""
        return self.at > clock.now() + 60 * clock.SECOND


def size_of(backups: Collection[Backup]) -> int:
    """Return how many bytes some backups take."""
    return sum(each.size for each in backups)


def choose_kept(
    every: Sequence[Backup], made: Sequence[Backup], memo_count: Callable[[Backup], int]
) -> list[Backup]:
    """Return the backups to keep of `every`, which is newest first and includes those just `made`.

    A restore's copies are counted apart, or trying one backup would push out the next.
    """

    def foremost(found: list[Backup]) -> list[Backup]:
        """Return those just made, and the fullest, which outlives a store that was lost."""
        fullest = [max(found, key=memo_count)] if found else []
        return _each_once([*(each for each in made if each in found), *fullest])

    regular = [each for each in every if each.reason not in (REPLACED, RESTORED)]
    kept = _each_once([*foremost(regular), *regular])[:KEPT]
    since = min(each.at for each in kept) if len(kept) == KEPT else 0
    copies = [each for each in every if each.at > since or each in made]
    replaced = [each for each in copies if each.reason == REPLACED]
    restored = [each for each in (*made, *copies) if each.reason == RESTORED][:1]
    usual = [*kept, *_each_once([*foremost(replaced), *replaced])[:KEPT], *restored]
    if size_of(usual) <= BUDGET:
        return usual

    if not any(each in regular for each in made):
        kept = regular
    elif size_of(kept) > BUDGET:
        needed = [*foremost(regular), *_by_hand(regular, made), *_spanning_a_week(regular)]
        needed += [
            each for each in regular if each.reason == BEFORE_SWAP and _is_of_this_week(each)
        ]
        kept = _filled(needed, regular, BUDGET)
    # The first of a run of restores saved the store as it was before any of them.
    replaced = [each for each in replaced if _is_of_this_week(each) or each in made]
    kept += _filled([*foremost(replaced), *replaced[-1:]], replaced, BUDGET - size_of(kept))
    # A recovery starts from the newest backup, so a later one does this one's job.
    return kept + [each for each in restored if each in made or each == every[0]]


def _by_hand(regular: list[Backup], made: Sequence[Backup]) -> list[Backup]:
    """Return the manual backups that the budget may not take.

    It takes any only when the person makes another, and so is there to be told.
    """
    manual = [each for each in regular if each.reason == MANUAL]
    return manual[:2] if any(each in manual for each in made) else manual


def _spanning_a_week(regular: list[Backup]) -> list[Backup]:
    """Return the newest backup that is a week old, and the one that will take its place.

    That is an upgrade's backup if there is one, since the release before can go back to it.
    """
    young = [each for each in regular if _is_of_this_week(each)]
    old = [each for each in regular if each not in young and not each.is_misdated]
    upgrades = [each for each in young if each.reason.startswith(UPGRADE)]
    return (old[:1] or young[-1:]) + (upgrades[:1] or young[-1:])


def _filled(needed: list[Backup], others: list[Backup], room: int) -> list[Backup]:
    """Return the needed backups whatever their size, with each other that there is room for."""
    kept = _each_once(needed)
    for each in others:
        if each not in kept and len(kept) < KEPT and size_of([*kept, each]) <= room:
            kept.append(each)
    return kept


def _is_of_this_week(backup: Backup) -> bool:
    return clock.now() - backup.at < _WEEK and not backup.is_misdated


def _each_once(backups: list[Backup]) -> list[Backup]:
    return list(dict.fromkeys(backups))
