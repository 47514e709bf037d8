import sys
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
        ("it broke seven days ago", "2026-04-08 2026-04-08"),
        ("it broke twenty-seven days ago", "2026-03-19 2026-03-19"),
        ("it broke a couple of days ago", "2026-04-13 2026-04-13"),
        ("it broke half a year ago", "2025-10-01 2025-10-31"),
        ("it broke 1.5 days ago", "2026-04-14 2026-04-14"),
        ("it broke an hour ago", "2026-04-15 2026-04-15"),
        ("in the last seven days", "2026-04-08 2026-04-15"),
        ("over the past couple of weeks", "2026-04-01 2026-04-15"),
        ("in the last 24 hours", "2026-04-14 2026-04-15"),
        ("it broke 3-4 days ago", None),
        ("it broke two or three days ago", None),
        ("it broke 2 weeks and 3 days ago", None),
        ("it broke a few days ago", None),
        ("in the last 999999999 years", None),
        ("issue 12, 3 days ago", "2026-04-12 2026-04-12"),
        ("a last minute change", None),
        ("the tokens last a week", None),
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
        ("an hour ago", datetime(2026, 4, 15, 11)),
        ("yesterday at 5pm", datetime(2026, 4, 14, 17)),
        ("friday 14:30", datetime(2026, 4, 10, 14, 30)),
        ("2026/03/04 9am", datetime(2026, 3, 4, 9)),
        ("Tue Mar 3 14:30:15 2026", datetime(2026, 3, 3, 14, 30, 15)),
        (1683554160, datetime.fromtimestamp(1683554160)),
        (1683554160000, datetime.fromtimestamp(1683554160)),
    ],
)
def test_an_exact_time_is_a_period_of_no_length(text, expected):
    assert dates.period(text, NOW) == (clock.moment(expected),) * 2


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("seven days ago", "2026-04-08 2026-04-08"),
        ("3d ago", "2026-04-12 2026-04-12"),
        ("mon", "2026-04-13 2026-04-13"),
        ("13/04/2026", "2026-04-13 2026-04-13"),
        ("04/04/2026", "2026-04-04 2026-04-04"),
        ("2026/03/04", "2026-03-04 2026-03-04"),
        ("twenty-one days ago", "2026-03-25 2026-03-25"),
        ("2 weeks and 3 days ago", "2026-03-29 2026-03-29"),
        ("a couple of weeks ago", "2026-03-30 2026-04-05"),
        ("a year and a half ago", "2024-10-01 2024-10-31"),
        ("a quarter ago", "2026-01-01 2026-01-31"),
        ("a decade ago", "2016-01-01 2016-12-31"),
        ("the past two weeks", "2026-04-01 2026-04-15"),
        ("thirteen months ago", "2025-03-01 2025-03-31"),
    ],
)
def test_a_typed_argument_names_a_period(text, expected):
    assert days(dates.typed_period(text, NOW)) == expected


def test_a_typed_distance_in_hours_is_exact():
    assert dates.typed_period("1.5 hours ago", NOW) == (NOW - 5400 * clock.SECOND,) * 2


@pytest.mark.parametrize(
    "text",
    [
        *("teatime", "", "2026-13-45", "9" * 50, "0001-01-01T00:00", "5", "before 2026-01-10"),
        *("2026-15-01", "03/2026", "tomorrow", "3 days", "last week at 5pm"),
        # dateparser has an answer for each of these.
        *("before yesterday", "3-4 days ago", "1,000 days ago", "yesterday 25:00"),
        *("two three days ago", "5ms ago", "3 days ago 5", "in 2 days ago"),
    ],
)
def test_what_is_no_time_is_refused(text):
    for read in (dates.period, dates.typed_period):
        with pytest.raises(Refused, match="not a time"):
            read(text, NOW)


@pytest.mark.parametrize("text", ["03/04/2026", "3.4.2026", "03-04-2026 14:30", "3/4/26 9:00"])
def test_a_date_that_reads_two_ways_has_its_month_first(text):
    for read in (dates.period, dates.typed_period):
        assert clock.day(read(text, NOW).first) == "2026-03-04"


@pytest.mark.parametrize(
    ("text", "as_start", "as_end"),
    [
        ("friday", "2026-04-10", "2026-04-17"),
        ("March 3", "2026-03-03", "2027-03-03"),
        ("June", "2025-06-01", "2026-06-30"),
        ("last friday", "2026-04-10", "2026-04-10"),
        ("next friday", "2026-04-17", "2026-04-17"),
        ("this week", "2026-04-13", "2026-04-19"),
        ("2027", "2027-01-01", "2027-12-31"),
    ],
)
def test_a_start_looks_back_and_an_end_ahead_unless_the_words_say_which(text, as_start, as_end):
    assert clock.day(dates.validity_period(text, NOW, is_end=False).first) == as_start
    assert clock.day(dates.validity_period(text, NOW, is_end=True).last) == as_end


@pytest.mark.parametrize(
    ("words", "minutes"),
    [
        ("an hour", 60),
        ("forty-five mins", 45),
        ("Twenty five hours", 1500),
        ("a hundred and twenty seconds", 2),
        ("a couple of hours", 120),
        ("couple hours", 120),
        ("a few minutes", 3),
        ("half a dozen hours", 360),
        ("half an hour", 30),
        ("a half-hour", 30),
        ("half a day", 720),
        ("a quarter of an hour", 15),
        ("three quarters of an hour", 45),
        ("an hour and a half", 90),
        ("two and a half hours", 150),
        ("1.5 hrs", 90),
        ("an hour and ten minutes", 70),
        ("1h30m", 90),
    ],
)
def test_an_amount_is_read_alike_wherever_a_time_is(words, minutes):
    length = minutes * 60 * clock.SECOND
    assert dates.duration(words) == length
    for read in (dates.period, dates.typed_period):
        assert read(f"{words} ago", NOW) == (NOW - length,) * 2
    assert dates.typed_period(f"about {words} back", NOW).last == NOW - length
    assert dates.due_time(f"in {words}", NOW) == NOW + length
    assert dates.upcoming(f"{words} from now", NOW) == NOW + length


def test_only_a_sum_needs_dateparser(monkeypatch):
    monkeypatch.setitem(sys.modules, "dateparser.date", None)  # Importing it then fails.
    assert clock.day(dates.upcoming("in twenty days", NOW)) == "2026-05-05"
    assert clock.day(dates.typed_period("twenty days ago", NOW).first) == "2026-03-26"
    assert dates.upcoming("in a week and two days", NOW) is None


def test_lengths_of_time():
    lengths = [
        dates.duration(text) // clock.SECOND for text in (90, "90s", "1.5h", "7d", "2 weeks")
    ]
    assert lengths == [90, 90, 5400, 604_800, 1_209_600]
    for text in ("0", "-1", "soon", "5 parsecs", "5ms", "9" * 30):
        with pytest.raises(Refused):
            dates.duration(text)
