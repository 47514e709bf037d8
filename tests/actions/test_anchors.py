"""A memo about the code is checked against the code."""

import sys

import pytest

from memokeep.actions import anchors
from memokeep.actions.edit import review, trust
from memokeep.actions.inject.brief import build_brief
from memokeep.actions.projects import project_of
from memokeep.actions.read import caveats, search
from memokeep.actions.write import attach
from memokeep.actions.write.remember import remember
from memokeep.git import worktree
from memokeep.git.worktree import Worktree
from memokeep.memo import Anchor, CodeSnapshot, Draft
from memokeep.search.query import Query
from memokeep.text import code_digests, syntax_trees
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


# In each, a 1 is part of the definition and a 7 is not.
DEFINITIONS = [
    ("java", "class A {\n  public int the_name(int a)\n  {\n    return 1;\n  }\n  int b = 7;\n}"),
    ("c", "int the_name(char *s,\n    int n)\n{\n  return 1;\n}\nint b = 7;"),
    ("rs", "fn the_name<T>(t: T)\nwhere\n    T: Copy,\n{\n    1\n}\nconst B: u8 = 7;"),
    ("py", "@retry(times=1)\ndef the_name():\n    pass\nb = 7"),
    ("py", 'def the_name():\n# why\n    return """\nSELECT 1\n"""\nb = 7'),
    ("h", "#define the_name 1\n#define b 7"),
    ("js", "export const the_name = () => {\n  return 1\n}\nconst b = 7"),
]
ONLY_WHEN_PARSED = [
    ("c", "int *the_name(void) {\n#ifdef A\n  a(); /* 7 */\n#endif\n  return f(1);\n}\nint b = 7;"),
    ("c", "int the_name(int a[7]);\nstatic int the_name[] = {1};"),
    ("cpp", "template <int N = 1>\nconst T &A::the_name() { return t; } int b = 7;"),
    ("py", "def the_name():\n    a = '''\ntext\n'''  # 7\n    return 1\nb = 7"),
    ("py", "the_name = [\n1]\ndef f():\n    the_name = 7"),
    ("ts", "class A {\n  @Get(1)\n  async the_name(a: T): Promise<void> {}\n  b = 7\n}"),
    ("tsx", "const b = 7, the_name = () => <p>1</p>"),
    ("js", "/* function the_name() { 7 } */\nfunction the_name() { return 1 }"),
    ("go", "package a\nfunc (s *S) the_name() string {\n\treturn `\n1`\n}\nvar b = 7"),
    ("go", "package a\nconst (\n\tthe_name = 1\n\tb = 7\n)"),
    ("rs", "#[repr(align(1))]\n/// 7\npub struct the_name { a: u8 }\nconst B: u8 = 7;"),
    ("java", "class A { static int the_name = 1; void f() { int the_name = 7; } }"),
    ("rb", "class A\n  def self.the_name\n    1\n  end # 7\n  def b; 7; end\nend"),
    ("rb", "the_name = <<~SQL\nSELECT 1\nSQL\nb = 7"),
    ("cs", "class A { [Retry(1)] public int the_name() => 0; int b = 7; }"),
    ("cs", "class A { const int the_name = 1; int b = 7; }"),
]


@pytest.mark.parametrize(
    ("extension", "source"),
    [*DEFINITIONS, *ONLY_WHEN_PARSED, *(("other", source) for _, source in DEFINITIONS)],
)
def test_a_definition_is_found_whole_and_alone(extension, source):
    path = f"a.{extension}"
    stored = code_digests.of_definition(path, source, "the_name")
    assert stored.startswith("ts2:") is (extension != "other")
    assert code_digests.recompute(stored, path, source.replace("7", "8"), "the_name") == stored
    changed = code_digests.recompute(stored, path, source.replace("1", "2"), "the_name")
    assert changed not in (stored, None)


def test_indentation_counts_in_python_only_where_it_changes_the_meaning(coder, code):
    loop = "def fetch_with_retry(urls):\n    for url in urls:\n        get('a')\n    return 1\n"
    write(code / "src/net.py", loop)
    remember(coder, Draft("All calls use fetch_with_retry"))
    write(code / "src/net.py", loop.replace("    ", "\t").replace("'a'", '\n"a",\n'))
    assert labels(coder) == ""
    write(code / "src/net.py", loop.replace("    return", "        return"))
    assert labels(coder) == "stale (fetch_with_retry in src/net.py has changed)"


def statuses(code, digest, path="src/net.py"):
    tree = Worktree(str(code))
    snapshot = CodeSnapshot("", tree.commit(), (Anchor(path, "fetch_with_retry", digest),))
    return [found.status for found in anchors.check(tree, [snapshot])[0]]


# What releases have stored for FETCH.
BY_LINES, FIRST_PARSED, PARSED = "9f454ae278e0", "ts1:4eabbe27e924", "ts2:ded29fd59f64"


@pytest.mark.parametrize("stored", [BY_LINES, FIRST_PARSED, PARSED])
def test_an_anchor_from_any_release_still_holds(code, stored):
    assert statuses(code, stored) == ["unchanged"]
    write(code / "src/net.py", NET.replace("return 1", "return 2"))
    assert statuses(code, stored) == ["unchanged"]
    write(code / "src/net.py", NET.replace("tries=3", "tries=9"))
    assert statuses(code, stored) == ["changed"]
    write(code / "src/net.py", "")
    write(code / "src/http.py", NET)
    assert statuses(code, stored) == ["moved"]


def by_lines(source):
    return code_digests.of_definition("a.other", source, "fetch_with_retry")


@pytest.mark.parametrize("code", ["git"], indirect=True)
@pytest.mark.parametrize("stored", [BY_LINES, FIRST_PARSED])
def test_a_remark_does_not_make_an_older_anchor_stale(code, stored):
    write(code / "src/net.py", NET.replace("(url):", '(url):  # why\n    """Fetch it."""'))
    assert statuses(code, stored) == ["unchanged"]


@pytest.mark.parametrize(
    ("path", "source"),
    [
        ("a.c", "int fetch_with_retry() {\n#ifdef A\n  a();\n#endif\n  return 1;\n}\n"),
        ("a.py", "def fetch_with_retry():\n    a = '''\ntext\n'''\n    return 1\n"),
    ],
)
def test_an_older_anchor_does_not_vouch_for_what_it_missed(code, path, source):
    write(code / path, source)
    if (code / ".git").exists():
        commit(code)
        write(code / path, f"\n{source}")
        assert statuses(code, by_lines(source), path) == ["unchanged"]
    write(code / path, source.replace("1", "2"))
    assert statuses(code, by_lines(source), path) == ["not checked"]


def test_an_older_anchor_of_uncommitted_code_holds(code):
    edited = NET.replace("tries=3", "mode='slow and sure'")
    write(code / "src/net.py", edited)
    assert statuses(code, by_lines(edited)) == ["unchanged"]


def test_an_anchor_from_a_later_release_is_not_checked_until_it_is_confirmed(code):
    assert statuses(code, "ts9:9f454ae278e0") == ["not checked"]
    later = CodeSnapshot("", "", (Anchor("src/net.py", "fetch_with_retry", "ts9:9f454ae278e0"),))
    assert anchors.refresh_snapshot(Worktree(str(code)), later).anchors[0].digest == PARSED


@pytest.mark.parametrize("text", ["def fetch_with_retry(\n", NET + "#" * 1_000_000], ids=len)
def test_a_file_that_is_half_edited_or_too_large_is_not_checked(code, text):
    write(code / "src/net.py", text)
    assert statuses(code, PARSED) == ["not checked"]


@pytest.mark.parametrize("code", ["git"], indirect=True)
def test_a_file_that_a_sparse_checkout_leaves_out_is_not_gone(code):
    git(code, "sparse-checkout", "set", "docs")
    assert statuses(code, PARSED) == ["not checked"]


@pytest.mark.parametrize("code", ["git"], indirect=True)
def test_moved_code_is_found_when_git_fails(code):
    (code / "src/net.py").rename(code / "src/http.py")
    write(code / ".git/index", "damaged")
    assert statuses(code, PARSED) == ["moved"]


@pytest.mark.parametrize("code", ["plain folder"], indirect=True)
def test_a_search_of_part_of_a_folder_does_not_show_that_code_is_gone(code, monkeypatch):
    monkeypatch.setattr(worktree, "_MAX_FILES_WALKED", 1)
    write(code / "first.py", "")
    (code / "src/net.py").rename(code / "src/http.py")
    assert statuses(code, PARSED) == ["not checked"]


def test_a_definition_is_found_among_many_uses(coder, code):
    for number in range(50):
        write(code / f"caller{number}.py", "fetch_with_retry('a')\n")
    remember(coder, Draft("All calls use fetch_with_retry"))
    (code / "src/net.py").rename(code / "src/http.py")
    assert labels(coder) == "fetch_with_retry moved to src/http.py"


def test_a_method_named_with_its_class_follows_that_class_alone(coder, code):
    cache = "class Cache:\n    def load(self):\n        return 1\n"
    queue = cache.replace("Cache", "Queue").replace("1", "7")
    write(code / "src/a.py", queue)
    write(code / "src/b.py", cache + queue)
    memo = remember(coder, Draft("`Cache.load` calls nothing")).memo
    trust.confirm(coder, memo.id)
    write(code / "src/b.py", cache + queue.replace("7", "8"))
    assert labels(coder) == ""
    write(code / "src/b.py", cache.replace("1", "2") + queue)
    assert labels(coder) == "stale (load in src/b.py has changed)"


def test_parsing_that_takes_too_long_gives_way_to_reading_lines(monkeypatch):
    monkeypatch.setattr(syntax_trees, "_MAX_SECONDS", 0)
    source = f"{FETCH}# not parsed before"
    assert code_digests.of_definition("net.py", source, "fetch_with_retry") == BY_LINES


def test_without_the_parser_lines_are_read_and_a_parsed_anchor_is_not_checked(
    coder, code, monkeypatch
):
    parsed = remember(coder, Draft("All calls use fetch_with_retry")).memo
    monkeypatch.setitem(sys.modules, "tree_sitter", None)  # Importing it then fails.
    write(code / "src/net.py", f"# edited while the parser is missing\n{NET}")
    (plain,) = anchors.take_snapshot(Worktree(str(code)), parsed.content, searching=True).anchors
    assert plain.digest == BY_LINES
    assert labels(coder) == (
        "not checked (src/net.py could not be parsed: the parser is not installed)"
    )

    (code / "src/net.py").rename(code / "src/http.py")
    assert labels(coder).startswith("not checked")
    assert trust.confirm(coder, parsed.id).snapshot.anchors == parsed.snapshot.anchors


def test_without_the_parser_c_is_read_to_its_closing_brace(monkeypatch):
    source = "int unparsed(void) {\n#ifdef A\n  a();\n#endif\n  return 1;\n}\nint b = 7;\n"
    with monkeypatch.context() as patch:
        patch.setitem(sys.modules, "tree_sitter", None)
        stored = code_digests.of_definition("a.c", source, "unparsed")
    assert code_digests.recompute(stored, "a.c", source.replace("7", "8"), "unparsed") == stored
    assert code_digests.recompute(stored, "a.c", source.replace("1", "2"), "unparsed") != stored


def test_running_out_of_time_is_not_taken_for_gone(coder, code):
    memo = remember(coder, Draft("All calls use fetch_with_retry")).memo
    (code / "src/net.py").rename(code / "src/http.py")
    found = caveats.for_memos(coder, [memo], coder.here, seconds=0)[memo.id]
    assert found.labels(memo) == ["not checked (searching the project took too long)"]
    assert [each.pattern for each in trust.confirm(coder, memo.id).triggers] == ["src/http.py"]


def test_a_memo_saved_with_no_time_to_search_is_not_checked_until_confirmed(
    coder, code, monkeypatch
):
    with monkeypatch.context() as patch:
        patch.setattr(attach, "Worktree", lambda folder: Worktree(folder, seconds=0))
        memo = remember(coder, Draft("All calls use fetch_with_retry with no_such_name")).memo
    assert labels(coder).startswith("not checked (there was no time to find fetch_with_retry")
    assert memo.triggers == ()
    assert [each.id for each, _ in review.review(coder).unchecked] == [memo.id]
    trust.confirm(coder, memo.id)
    assert labels(coder) == ""
    write(code / "src/net.py", NET.replace("tries=3", "tries=9"))
    assert labels(coder) == "stale (fetch_with_retry in src/net.py has changed)"


def test_six_changed_functions_are_all_stale_with_no_time_to_search(coder, code):
    names = [f"step_{word}" for word in ("one", "two", "three", "four", "five", "six")]
    write(code / "steps.py", "".join(f"def {name}():\n    return 1\n" for name in names))
    said = ["All calls use fetch_with_retry", *(f"{name} returns one" for name in names)]
    memos = [remember(coder, Draft(text)).memo for text in said]
    (code / "src/net.py").unlink()
    write(code / "steps.py", "".join(f"def {name}():\n    return 2\n" for name in names))
    gone, *changed = caveats.for_memos(coder, memos, coder.here, seconds=0).values()
    assert [each.is_stale for each in changed] == [True] * 6
    assert gone.why_not_checked and not gone.is_stale


def test_a_caller_without_the_code_is_told_that_it_was_not_checked(coder):
    remember(coder, Draft("All calls use fetch_with_retry"))
    assert labels(coder._replace(folder="")) == "not checked (its code is not here)"


@pytest.mark.parametrize("code", ["git"], indirect=True)
def test_not_checked_is_said_wherever_stale_would_be(without_model, code):
    person = without_model.at(code)
    memo_id = person.add("All calls go through fetch_with_retry")
    write(code / "src/net.py", "def fetch_with_retry(\n")
    reason = "src/net.py has a syntax error"
    (result,) = person.json("search", "calls")["results"]
    assert result["stale"] is False
    assert (result["not_checked"], result["anchors"][0]["status"]) == (reason, "not checked")
    assert [each["id"] for each in person.json("review")["unchecked"]] == [memo_id]
    assert "1 not checked" in person.run("status")

    edit = {"tool_name": "Edit", "tool_input": {"file_path": str(code / "src/net.py")}}
    shown = [
        person.types("where do all calls go?").agent,
        person.hook("PreToolUse", **edit).agent,
        person.starts().agent,
        person.run("search", "calls"),
        person.run("review"),
    ]
    with person.agent() as agent:
        shown += [agent.call("context_pack", query="calls"), agent.call("retrieve", id=memo_id)]
    assert [text for text in shown if f"not checked ({reason})" not in text] == []


def reworded(code, old, text):
    tree = Worktree(str(code))
    new = anchors.take_snapshot(tree, text, searching=True)
    (checks,) = anchors.check(tree, [anchors.snapshot_after_rewording(old, new, text)])
    return [(found.anchor.symbol or found.anchor.path, found.status) for found in checks]


@pytest.mark.parametrize("said", ["fetch_with_retry", "`fetch_with_retry` in src/net.py"])
def test_fixing_a_typo_keeps_a_memo_stale(code, said):
    old = anchors.take_snapshot(Worktree(str(code)), f"All cals use {said}", searching=True)
    fixed = f"All calls use {said}"
    assert reworded(code, old, fixed) == [("fetch_with_retry", "unchanged")]
    write(code / "src/net.py", NET.replace("tries=3", "tries=9"))
    assert reworded(code, old, fixed) == [("fetch_with_retry", "changed")]
    write(code / "src/net.py", NET.replace(FETCH, ""))
    assert reworded(code, old, fixed) == [("fetch_with_retry", "gone")]
    write(code / "src/http.py", NET.replace("tries=3", "tries=9"))
    assert reworded(code, old, fixed)[0] == ("fetch_with_retry", "changed")


def test_a_new_wording_is_anchored_to_what_it_names(code):
    old = anchors.take_snapshot(Worktree(str(code)), "Use fetch_with_retry", searching=True)
    write(code / "src/net.py", NET.replace(FETCH, ""))
    assert reworded(code, old, "Use `other`") == [("other", "unchanged")]


def test_fixing_a_typo_keeps_the_warning_about_a_file_that_is_gone(code):
    old = anchors.take_snapshot(Worktree(str(code)), "Cals are in net.py", searching=True)
    (code / "src/net.py").unlink()
    assert reworded(code, old, "Calls are in net.py") == [("src/net.py", "gone")]
    assert reworded(code, old, "Calls are in inet.py") == []
