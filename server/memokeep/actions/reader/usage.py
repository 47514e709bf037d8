"""The reader's daily token counts and its recent failures, kept in one file in the home."""

import json
from contextlib import suppress
from typing import NamedTuple

from memokeep import clock, paths
from memokeep.system import files

_DAYS_KEPT = 31
_FIRST_PAUSE = 300 * clock.SECOND
_LONGEST_PAUSE = clock.DAY // 4
_MAX_DOUBLINGS = 16


class Failure(NamedTuple):
    """A model's latest failure, and when background work may try it again."""

    cause: str
    times: int  # In a row.
    retry_at: int


class Usage:
    """What the reader has spent and which models have failed. Each change is saved at once.

    Only the holder of the reader's lock may change it. A missing or damaged file counts as empty.
    """

    def __init__(self, home: str) -> None:
        self._path = paths.reader_usage_file(home)
        self._tokens: dict[str, int] = {}  # By local day.
        self.failures: dict[str, Failure] = {}  # By the model's name.
        self._capped_on = ""
        with suppress(OSError, ValueError, TypeError, LookupError, AttributeError):
            stored = json.loads(files.read_text(self._path))
            self._tokens = {day: int(count) for day, count in stored["tokens"].items()}
            self.failures = {name: Failure(*each) for name, each in stored["failures"].items()}
            self._capped_on = stored["capped_on"]

    @property
    def today(self) -> int:
        """Return the tokens spent today."""
        return self._tokens.get(clock.day(clock.now()), 0)

    @property
    def is_capped(self) -> bool:
        """Tell whether the daily cap has stopped the latest run, today."""
        return self._capped_on == clock.day(clock.now())

    def since(self, moment: int) -> int:
        """Return the tokens spent from the day of a moment on."""
        return sum(count for day, count in self._tokens.items() if day >= clock.day(moment))

    def is_paused(self, model: str) -> bool:
        """Tell whether a model failed so lately that background work should leave it alone."""
        failure = self.failures.get(model)
        return bool(failure and 0 < failure.retry_at - clock.now() <= _LONGEST_PAUSE)

    def spend(self, tokens: int) -> None:
        """Add to today's count. A negative number corrects an estimate."""
        self._tokens[clock.day(clock.now())] = max(self.today + tokens, 0)
        self._save()

    def record_capped(self, is_capped: bool) -> None:
        """Record whether the daily cap stopped a run."""
        if is_capped != self.is_capped:
            self._capped_on = clock.day(clock.now()) if is_capped else ""
            self._save()

    def record_success(self, model: str) -> None:
        """Clear a model's failures."""
        if self.failures.pop(model, None):
            self._save()

    def record_failure(self, model: str, cause: str) -> Failure:
        """Record a failure. Each one in a row doubles the pause before the next try."""
        earlier = self.failures[model].times if model in self.failures else 0
        pause = min(_FIRST_PAUSE << min(earlier, _MAX_DOUBLINGS), _LONGEST_PAUSE)
        self.failures[model] = Failure(cause, earlier + 1, clock.now() + pause)
        self._save()
        return self.failures[model]

    def _save(self) -> None:
        latest = dict(sorted(self._tokens.items())[-_DAYS_KEPT:])
        stored = {"tokens": latest, "failures": self.failures, "capped_on": self._capped_on}
        files.write_whole(self._path, json.dumps(stored))
