import pytest

from support.reader import without_claude


@pytest.fixture
def person(without_model):
    return without_claude(without_model)
