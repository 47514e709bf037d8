"""Choosing the stretch of past talk, or the commit, that a prompt plainly touches."""

from collections.abc import Sequence
from math import sqrt

from memokeep.actions.read.past_search import Found, Past, PastSearch
from memokeep.rules import subjects
from memokeep.rules.subjects import Subject, Weigh, relevance, subject_of
from memokeep.rules.subjects.stretches import is_reply

# Reading a stretch takes a while. Its score is seldom higher by this much than that of its matches.
_WORTH_READING = -0.3


def choose(search: PastSearch, text: str, prompts_so_far: int) -> Past | None:
    """Return the history that scores well enough, if any. Of talk taken up again, the latest."""
    if not relevance.names_a_subject(search.asked) or not (found := search.find(text)):
        return None
    scorer = _Scorer(search.asked, found, prompts_so_far)
    promising = [each for each in found if scorer.estimate(each) >= _WORTH_READING]
    scored = [(scorer.score(past, search.weigh), past) for past in search.read_best(promising)]
    for score, past in sorted(scored, key=lambda each: -each[0]):
        if score >= 0 and search.holds_here(past):
            return search.latest_on_subject(past)
    return None


class _Scorer:
    """Scores history for one prompt, against all that its search returned."""

    def __init__(self, asked: Subject, found: Sequence[Found], prompts_so_far: int) -> None:
        self._asked, self._found, self._prompts_so_far = asked, found, prompts_so_far
        self._own = max((each.closeness or 0 for each in found if each.is_in_view), default=0)
        self._shared = {each.memo.id: asked & subject_of(each.memo.content) for each in found}
        # That the same was asked before does not make its words common.
        self._telling = [
            each
            for each in found
            if is_reply(each.memo) or relevance.adds_to(subject_of(each.memo.content), asked)
        ]

    def estimate(self, match: Found) -> float:
        """Score a match with the others of its conversation, and read nothing from the store."""
        ids = {each.memo.id for each in self._found if each.place == match.place}
        shared = frozenset().union(*(self._shared[memo_id] for memo_id in ids))
        return self._score(ids, shared, subject_of(match.memo.content), subjects.weight, True)

    def score(self, past: Past, weigh: Weigh) -> float:
        """Score the stretch that one of the matches is in."""
        ids, subject = {turn.id for turn in past.stretch.turns}, past.stretch.subject
        is_note = not past.matched.conversation
        explains = is_note or any(relevance.explains(turn.content) for turn in past.ending)
        return self._score(ids, self._asked & subject, subject, weigh, explains)

    def _score(
        self, ids: set[str], shared: Subject, subject: Subject, weigh: Weigh, explains: bool
    ) -> float:
        outside = [each for each in self._telling if each.memo.id not in ids]
        measured = (each.closeness for each in self._found if each.memo.id in ids)
        shared_weight = 0.0
        for term in sorted(shared):
            places = {each.place for each in outside if term in self._shared[each.memo.id]}
            shared_weight += weigh([term]) / sqrt(1 + len(places))
        return relevance.score(
            relevance.Evidence(
                closeness=max((each for each in measured if each is not None), default=None),
                own_closeness=self._own,
                shared=shared_weight,
                asked=subjects.weight(self._asked),
                size=subjects.weight(subject),
                prompts_so_far=self._prompts_so_far,
                explains=explains,
            )
        )
