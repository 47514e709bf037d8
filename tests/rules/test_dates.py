from datetime import datetime

import pytest

from memokeep import clock
from memokeep.errors import Refused
from memokeep.text import dates

NOW = clock.moment(datetime(2026, 4, 15, 12))  # A Wednesday.


def days(period):
    return period and f"{clock.day(period.first)} {clock.day(period.last)}"


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("what broke yesterday?", "2026-04-14 2026-04-14"),
        ("the outage last week", "2026-04-06 2026-04-12"),
        ("decided last month", "2026-03-01 2026-03-31"),
        ("what changed in March", "2026-03-01 2026-03-31"),
        ("back in December", "2025-12-01 2025-12-31"),
        ("on 8 May, 2023", "2023-05-08 2023-05-08"),
        ("on May 8th 2023", "2023-05-08 2023-05-08"),
        ("June 2022 release", "2022-06-01 2022-06-30"),
        ("during 2021", "2021-01-01 2021-12-31"),
        ("the day before yesterday", "2026-04-13 2026-04-13"),
        ("last Friday", "2026-04-10 2026-04-10"),
        ("two weeks ago", "2026-03-30 2026-04-05"),
        ("in the past 3 days", "2026-04-12 2026-04-15"),
        ("may I march on?", None),
        ("port 2023 is in marketing", None),
        ("on 31 February", None),
    ],
)
def test_a_sentence_mentions_a_period(sentence, expected):
    assert days(dates.period_in(sentence, NOW)) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2023-05-08T13:56:00", datetime(2023, 5, 8, 13, 56)),
        ("1:56 pm on 8 May, 2023", datetime(2023, 5, 8, 13, 56)),
        ("2 hours ago", datetime(2026, 4, 15, 10)),
        (1683554160, datetime.fromtimestamp(1683554160)),
        (1683554160000, datetime.fromtimestamp(1683554160)),
    ],
)
def test_an_exact_time_is_a_period_of_no_length(text, expected):
    assert dates.period(text, NOW) == (clock.moment(expected),) * 2


@pytest.mark.parametrize(
    "text", ["teatime", "", "2026-13-45", "9" * 50, "0001-01-01T00:00", "5", "before 2026-01-10"]
)
def test_what_is_no_time_is_refused(text):
    with pytest.raises(Refused, match="not a time"):
        dates.period(text, NOW)


def test_lengths_of_time():
    lengths = [
        dates.duration(text) // clock.SECOND for text in (90, "90s", "1.5h", "7d", "2 weeks")
    ]
    assert lengths == [90, 90, 5400, 604_800, 1_209_600]
    for text in ("0", "-1", "soon", "5 parsecs", "5ms", "9" * 30):
        with pytest.raises(Refused):
            dates.duration(text)
