"""How thorough search orders matches, given the cross-encoder's logits."""

import pytest

from memokeep.actions.write.remember import remember
from memokeep.memo import Draft
from memokeep.search import rerank, weights
from memokeep.search.query import Match
from memokeep.store.index import Span

TEXTS = ["Lunch is at noon", "Deploys need a review", "Redis holds sessions", "We use pnpm"]


class Prefers:
    """A cross-encoder that finds the answer in some texts, and nothing in the others."""

    def __init__(self, *texts):
        self.texts = texts

    def scores(self, _, texts):
        return [5.0 if text in self.texts else -5.0 for text in texts]


@pytest.fixture
def matches(caller):
    """A match for each text, best first and nearly equal."""
    found = []
    for text, score in zip(TEXTS, (0.23, 0.22, 0.21, 0.20), strict=True):
        span = Span(remember(caller, Draft(text)).memo.id, 0, len(text))
        found.append(Match(span, score, 0.5, 0.5, 1, {"tokens": score}))
    return found


def reranked(caller, matches, *answers):
    return rerank.reranked(caller.store, Prefers(*answers), "a question", matches)


def places(before, after):
    return [[match.span for match in before].index(match.span) for match in after]


@pytest.mark.parametrize("is_turn", [False, True], ids=["memos", "turns"])
def test_the_answer_takes_the_first_place_and_its_score(caller, matches, is_turn):
    matches = [match._replace(is_turn=is_turn) for match in matches]
    after = reranked(caller, matches, TEXTS[2])
    assert places(matches, after) == [2, 0, 1, 3]
    assert [match.score for match in after] == [match.score for match in matches]
    assert all(sum(match.reasons.values()) == pytest.approx(match.score) for match in after)


def test_memos_and_turns_keep_the_places_that_their_kind_had(caller, matches):
    matches = [match._replace(is_turn=bool(at % 2)) for at, match in enumerate(matches)]
    assert places(matches, reranked(caller, matches, TEXTS[3])) == [0, 3, 2, 1]


def test_a_turn_from_the_date_asked_about_outweighs_the_cross_encoder(caller, matches):
    dated = weights.TURN["date"] / weights.SCALE
    first, second = (match._replace(is_turn=True) for match in matches[:2])
    first = first._replace(score=first.score + dated, reasons={**first.reasons, "date": dated})
    assert places(matches, reranked(caller, [first, second], TEXTS[1])) == [0, 1]


def test_no_matches_stay_no_matches(caller):
    assert reranked(caller, []) == []
