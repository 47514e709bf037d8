"""Compiled patterns are kept on disk, and are the same patterns when they come back."""

import re
import sys

import pytest

from memokeep.text import cached_re

PATTERNS = [
    (r"(?P<key>\w+)=(\d++)(?P<unit>ms)?", 0),
    (r"(?i)straße|[\u3040-\u30ff]+", 0),
    (r"^ a . b  # a comment", re.VERBOSE | re.DOTALL | re.ASCII),
]
in_a_new_process = cached_re.compile.__wrapped__


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(cached_re, "_FOLDER", str(tmp_path / "patterns"))
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    return tmp_path / "patterns"


@pytest.mark.parametrize(("pattern", "flags"), PATTERNS)
def test_a_later_process_gets_the_same_pattern_without_compiling(pattern, flags, monkeypatch):
    expected = in_a_new_process(pattern, flags)
    with monkeypatch.context() as patch:
        patch.delattr(re, "compile")
        restored = in_a_new_process(pattern, flags)
    assert restored == expected == re.compile(pattern, flags)
    assert restored.groupindex == expected.groupindex


def test_flags_tell_patterns_apart():
    assert not in_a_new_process("a").match("A")
    assert in_a_new_process("a", re.IGNORECASE).match("A")


@pytest.mark.parametrize("kept", [0, 0.5])
def test_a_file_that_was_cut_short_is_written_again(folder, kept):
    in_a_new_process(r"port \d+")
    (file,) = folder.iterdir()
    whole = file.read_bytes()
    file.write_bytes(whole[: int(kept * len(whole))])
    assert in_a_new_process(r"port \d+").match("port 80")
    assert len(file.read_bytes()) == len(whole)


def test_patterns_work_where_nothing_can_be_saved(folder):
    folder.touch()
    assert in_a_new_process(r"port \d+").match("port 80")
