"""What is kept of a person's talk with their assistant."""

import pytest

from memokeep.rules.personal import statements


@pytest.mark.parametrize(
    ("prompt", "kept"),
    [
        ("I live in Seattle.", "I live in Seattle"),
        ("I moved to Portland", "I moved to Portland"),
        ("i just moved to portland!", "i just moved to portland"),
        ("I've relocated to New York for work. Any tips?", "I've relocated to New York for work"),
        ("Big news, I just moved to Portland!", "I just moved to Portland"),
        ("I'm allergic to peanuts.", "I'm allergic to peanuts"),
        ("My wife is called Priya.", "My wife is called Priya"),
        ("Call me Dee.", "Call me Dee"),
        ("I prefer window seats.", "I prefer window seats"),
    ],
)
def test_what_they_say_of_themselves_is_kept_in_their_words(prompt, kept):
    assert [each.text.rstrip(".") for each in statements(prompt)] == [kept]


@pytest.mark.parametrize(
    "prompt",
    [
        "Should I move to Portland?",
        "If I moved to Portland, what would rent be?",
        "I moved to Step Two of the tutorial.",
        "I moved to the next file",
        "My sister said she moved to Portland",
        'Translate "I live in Seattle" into French.',
        "I wish I lived in Lisbon.",
        "I'm tired today.",
        "I moved to Postgres last year.",
        "I moved to Marketing.",
        "I moved to Paris in 2010. Then I came back.",
        "I live in fear of merge conflicts.",
        "Do I live in Seattle?",
        "I live in Seattle?",
    ],
)
def test_questions_wishes_and_quotations_are_not(prompt):
    assert statements(prompt) == []
