"""A memo about the code is checked against the code."""

import pytest

from memokeep.actions.edit import review, trust
from memokeep.actions.inject.brief import build_brief
from memokeep.actions.projects import project_of
from memokeep.actions.read import caveats, search
from memokeep.actions.write.remember import remember
from memokeep.memo import Draft
from memokeep.search.query import Query
from memokeep.text import code_symbols
from support.git import git

FETCH = "def fetch_with_retry(url):\n    return get(url, tries=3)\n"
NET = f"import os\n\n\n{FETCH}\n\ndef other():\n    return 1\n"


@pytest.fixture(params=["git", "plain folder"])
def code(request, tmp_path):
    folder = tmp_path / "code"
    (folder / "src").mkdir(parents=True)
    write(folder / "src/net.py", NET)
    if request.param == "git":
        git(folder, "init")
        commit(folder)
    return folder


@pytest.fixture
def coder(caller, code):
    return caller._replace(folder=str(code), project=project_of(caller.store, str(code)))


def write(path, text):
    path.write_text(text, encoding="utf-8")


def commit(folder):
    git(folder, "add", "-A")
    git(folder, "commit", "--allow-empty", "-m", "work")


def labels(caller):
    (hit,) = search.search(caller, Query("calls", caller.here, 5)).hits
    return "; ".join(hit.caveats.labels(hit.memo))


@pytest.mark.parametrize(
    "said", ["`fetch_with_retry` in src/net.py", "fetch_with_retry", "fetch_with_retry() in net.py"]
)
def test_an_edit_elsewhere_a_move_a_change_and_a_deletion(coder, code, said):
    remember(coder, Draft(f"All calls go through {said}"))
    write(code / "src/net.py", "# moved down\n" + NET.replace("return 1", "return 2"))
    assert labels(coder) == ""

    (code / "src/net.py").rename(code / "src/http.py")
    assert labels(coder) == "fetch_with_retry moved to src/http.py"
    write(code / "src/http.py", NET.replace("tries=3", "tries=9"))
    assert labels(coder) == "stale (fetch_with_retry in src/http.py has changed)"
    write(code / "src/http.py", NET.replace(FETCH, "") + "fetch_with_retry('left behind')\n")
    assert labels(coder) == "stale (fetch_with_retry is gone from src/net.py)"


def test_a_file_alone_may_be_edited_or_moved_and_is_stale_once_gone(coder, code):
    remember(coder, Draft("Network calls live in src/net.py."))
    write(code / "src/net.py", "rewritten")
    assert labels(coder) == ""
    write(code / "src/net.py", NET)
    (code / "src/net.py").rename(code / "wire.py")
    assert labels(coder) == "src/net.py moved to wire.py"
    (code / "wire.py").unlink()
    assert "stale (src/net.py is gone)" in build_brief(coder, 800).sections["said"][0]


def test_confirming_renews_the_anchor(coder, code):
    memo = remember(coder, Draft("All calls use fetch_with_retry")).memo
    write(code / "src/net.py", NET.replace("tries=3", "tries=9"))
    assert [each.id for each, _ in review.review(coder).stale] == [memo.id]
    trust.confirm(coder, memo.id)
    assert (labels(coder), review.review(coder).stale) == ("", [])


def test_nothing_outside_the_project_is_read(coder, code):
    write(code.parent / "outside.py", FETCH)
    (code / "link.py").symlink_to(code.parent / "outside.py")
    said = f"calls in ../outside.py, link.py, {code.parent}/outside.py and absent.py"
    assert remember(coder, Draft(said)).memo.snapshot.anchors == ()


@pytest.mark.parametrize("code", ["git"], indirect=True)
def test_a_memo_is_labelled_on_a_branch_that_lacks_its_work(coder, code):
    git(code, "checkout", "-b", "feature")
    commit(code)
    remember(coder, Draft("calls are batched"))
    assert labels(coder) == ""
    git(code, "checkout", "main")
    assert "from branch feature" in labels(coder)
    git(code, "merge", "feature")
    assert labels(coder) == ""


@pytest.mark.parametrize("code", ["git"], indirect=True)
def test_the_command_line_and_the_hooks_show_staleness(without_model, code):
    person = without_model.at(code)
    person.add("All calls go through fetch_with_retry")
    assert person.json("search", "calls")["results"][0]["stale"] is False
    write(code / "src/net.py", "")
    assert person.json("search", "calls")["results"][0]["stale"] is True
    edit = {"tool_name": "Edit", "tool_input": {"file_path": str(code / "src/net.py")}}
    for heard in (person.types("where do all calls go?"), person.hook("PreToolUse", **edit)):
        assert "stale (fetch_with_retry is gone" in heard.agent


@pytest.mark.parametrize(
    "source",
    [
        "class A {\n  public int the_name(int a)\n  {\n    return 1;\n  }\n  int b = 7;\n}",
        "int the_name(char *s,\n    int n)\n{\n  return 1;\n}\nint b = 7;",
        "fn the_name<T>(t: T)\nwhere\n    T: Copy,\n{\n    1\n}\nconst B: u8 = 7;",
        "@retry(times=1)\ndef the_name():\n    pass\nb = 7",
        'def the_name():\n# why\n    return """\nSELECT 1\n"""\nb = 7',
        "#define the_name 1\n#define b 7",
        "export const the_name = () => {\n  return 1\n}\nconst b = 7",
    ],
)
def test_a_definition_is_found_whole_and_alone(source):
    was = code_symbols.definition(source, "the_name")
    assert was == code_symbols.definition(source.replace("7", "8"), "the_name")
    assert was != code_symbols.definition(source.replace("1", "2"), "the_name")


def test_running_out_of_time_is_not_taken_for_gone(coder, code):
    memo = remember(coder, Draft("All calls use fetch_with_retry")).memo
    (code / "src/net.py").rename(code / "src/http.py")
    assert caveats.for_memos(coder, [memo], coder.here, seconds=0)[memo.id].anchor_checks == ()
    assert [each.pattern for each in trust.confirm(coder, memo.id).triggers] == ["src/http.py"]
