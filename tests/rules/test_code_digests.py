"""A definition's digest changes with its meaning, and not with its comments or layout."""

import pytest

from memokeep.text import code_digests

PYTHON = """\
@retry(
    times=3,
)
async def the_name(urls, sep=', '):
    "Fetch them."
    query = '''
SELECT a
'''
    for url in urls:
        pair = (url,)
        get(f'{url} x', query)
    return (a + b) * 2

def other():
    def the_name():
        return 7
"""
JAVASCRIPT = """\
export const the_name = async url => {
  const text = `
a ${url}`
  if (url) skip()
  for (;more;) log('it\\'s', [1])
  return value
}
function other() { const the_name = 7 }
"""
TYPESCRIPT = """\
class Api {
  the_name(a: string): void;
  @Get('/a')
  the_name(a: string | number) { send(a, 1); }
  other() { return 7; }
}
"""
TSX = "const the_name = () => <p id='a'>Hello there {name}</p>;\nconst other = 7;\n"
GO = """\
package a

func (s *Store) the_name() string {
\tquery := `
SELECT a
`
again:
\treturn join(query, ", ")
}

func other() { var the_name = 7 }
"""
RUST = """\
impl Store {
    #[cfg(unix)]
    pub fn the_name(&self) -> u8 {
        let text = r#"
a b"#;
        match text { "a" => one('a'), _ => 2 }
    }
    fn other() -> u8 { 7 }
}
"""
JAVA = """\
class Api {
    @Retry(times = 3)
    int the_name(int a) { if (a > 0) stop(); return 1; }
    String the_name(String a) { return a + 'x' + " y"; }
    int other() { return 7; }
}
"""
RUBY = """\
class Api
  def the_name?(a)
    text = <<SQL
SELECT a
SQL
    log 'x y'
    return a
  end

  def other; 7; end
end
"""
C = """\
static int
the_name(int a)
{
#ifdef FAST
    a++;
#endif
    if (a) stop(" ");
out:
    return 1;
}
int other(void) { return 7; }
"""
# Each branch opens a brace, which no grammar of C can follow.
BRANCHES = """\
int the_name(int a)
{
#ifdef FAST
    if (a) {
#else
    if (!a) {
#endif
        stop("}");
    }
    return 1;
}

int other(void) { return 7; }
"""
WITH_MACROS = """\
API_EXPORT int CALLBACK the_name(struct list *all UNUSED)
{
    list_for_each(each, all) {
        stop(each);
    }
#if DEBUG
    log();
#endif
    return 1;
}
int other(void) { return 7; }
"""
MACRO = """\
#define the_name(a) do { \\
    stop(a); /* why */ \\
    next(1); \\
} while (0) // note
#define other 7
"""
CPP = """\
namespace net {
template <class T>
T Api<T>::the_name(int a) const { return R"(a // ")" + one; }
int the_name(char a) { return 1'000; }
int other() { return 7; }
}
"""
C_SHARP = """\
class Api {
    [Retry(3)]
    public string the_name(int a) {
#if DEBUG
        Log(@"c:\\", "a b");
#endif
        return $"{a} x";
    }
    public int the_name() => 1;
    int other = 7;
}
"""
SOURCES = {
    "a.py": PYTHON,
    "constant.py": "class A:\n    the_name = '''\nSELECT 1\n'''\n    other = 7\n",
    "a.js": JAVASCRIPT,
    "field.js": "class A {\n  the_name = () => `\n1`\n  other = 7\n}",
    "key.js": "export default {\n  the_name: function () { return `\n1` },\n  other: 7,\n}",
    "export.js": "exports.the_name = () => {\n  return 1\n}\nexports.other = 7",
    "private.js": "class A {\n  #the_name() { return 1 }\n  other = 7\n}",
    "a.ts": TYPESCRIPT,
    "a.tsx": TSX,
    "a.go": GO,
    "a.rs": RUST,
    "macro.rs": "macro_rules! the_name {\n    ($a:expr) => { $a + 1 };\n}\nconst OTHER: u8 = 7;",
    "a.java": JAVA,
    "a.rb": RUBY,
    "a.c": C,
    "branches.c": BRANCHES,
    "branches.cpp": BRANCHES,
    "branches.cs": f"class A {{\n{BRANCHES.replace('ifdef', 'if').replace('(void)', '()')}}}",
    "macros.c": WITH_MACROS,
    "macro.h": MACRO,
    "pointer.h": "typedef int (*the_name)(char a[1]);\nint other = 7;",
    "a.cpp": CPP,
    "a.cs": C_SHARP,
}


def is_changed_by(path, old, new):
    source = SOURCES[path]
    assert old in source
    stored = code_digests.of_definition(path, source, "the_name", loosely=True)
    assert stored
    return code_digests.recompute(stored, path, source.replace(old, new), "the_name") != stored


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("a.py", "times=3", "times=4"),
        ("a.py", "async def", "def"),
        ("a.py", "', '", "','"),
        ("a.py", "SELECT a", "SELECT a;"),
        ("a.py", "* 2", "* 3"),
        ("a.py", "    return (a", "        return (a"),
        ("a.py", "        get(", "    get("),
        ("a.py", "(url,)", "(url)"),
        ("a.py", "(a + b)", "a + b"),
        ("a.py", "} x", "}x"),
        ("constant.py", "1", "2"),
        ("a.js", "a ${", "a${"),
        ("a.js", "(url) skip", "(url); skip"),
        ("a.js", "(;more;)", "(more;;)"),
        ("a.js", "return value", "return\n  value"),
        ("field.js", "1", "2"),
        ("key.js", "1", "2"),
        ("export.js", "1", "2"),
        ("private.js", "1", "2"),
        ("a.ts", "string): void", "number): void"),
        ("a.ts", "/a", "/b"),
        ("a.ts", "1", "2"),
        ("a.tsx", "Hello there", "Hellothere"),
        ("a.go", "SELECT a", "SELECT b"),
        ("a.go", '", "', '","'),
        ("a.go", "*Store", "Store"),
        ("a.rs", "unix", "windows"),
        ("a.rs", "a b", "ab"),
        ("a.rs", "2 }", "2 };"),
        ("a.rs", "'a'", '"a"'),
        ("macro.rs", "1", "2"),
        ("a.java", "3", "4"),
        ("a.java", "0) stop", "0); stop"),
        ("a.java", "'x'", '"x"'),
        ("a.java", '" y"', '"y"'),
        ("a.rb", "SELECT a", "SELECT b"),
        ("a.rb", "x y", "xy"),
        ("a.rb", "return a", "return\n    a"),
        ("a.c", "return 1", "return 2"),
        ("a.c", "ifdef", "ifndef"),
        ("a.c", "static int", "static long"),
        ("a.c", '" "', '""'),
        ("a.c", "(a) stop", "(a); stop"),
        ("branches.c", "return 1", "return 2"),
        ("branches.c", "!a", "a > 1"),
        ("branches.cpp", "return 1", "return 2"),
        ("branches.cs", "return 1", "return 2"),
        ("macros.c", "return 1", "return 2"),
        ("macro.h", "next(1)", "next(2)"),
        ("macro.h", "the_name(a)", "the_name (a)"),
        ("pointer.h", "1", "2"),
        ("a.cpp", "one", "two"),
        ("a.cpp", "1'000", "1'001"),
        ("a.cpp", "class T", "class T, int N"),
        ("a.cs", "Retry(3)", "Retry(4)"),
        ("a.cs", "a b", "ab"),
        ("a.cs", "} x", "} y"),
        ("a.cs", "=> 1", "=> 2"),
    ],
)
def test_an_edit_that_changes_the_meaning_changes_the_digest(path, old, new):
    assert is_changed_by(path, old, new)


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("a.py", "Fetch them.", "Fetch each of them."),
        ("a.py", '    "Fetch them."\n', ""),
        ("a.py", "    return (a", "# why\n\n        # and why\n    return (a"),
        ("a.py", "    ", "\t"),
        ("a.py", "(\n    times=3,\n)", "(times=3)"),
        ("a.py", "', '", '", "'),
        ("a.py", "'''", '"""'),
        ("a.py", "(a + b) * 2", "(\n        (a + b)\n        * 2\n    )"),
        ("a.py", "(a + b) * 2", "(a + b) \\\n        * 2"),
        ("a.py", "(url,)\n        get", "(url,); get"),
        ("a.js", "url =>", "(url) =>"),
        ("a.js", "'it\\'s', [1])", '\n"it\'s", // why\n[1,],\n);'),
        ("a.js", "return value\n}", "return (\n value\n);\n};"),
        ("a.js", "skip()", "skip();"),
        ("a.js", "${url}", "${ url }"),
        ("a.ts", "  @Get('/a')\n", '  /** Why. */\n  @Get("/a") // why\n'),
        ("a.ts", "string | number", "\n    | string\n    | number\n"),
        ("a.ts", ";", ""),
        (
            "a.tsx",
            "<p id='a'>Hello there {name}</p>",
            '(\n<p id="a">\n Hello\n there {name}\n</p>)',
        ),
        ("a.tsx", "{name}", "{name}{/* why */}"),
        ("a.go", '(query, ", ")', '(\n\t\tquery, // why\n\t\t", ",\n\t)'),
        ("a.rs", "    pub fn", "    /// Why.\n    pub fn"),
        ("a.rs", "_ => 2 }", "\n _ => 2, // why\n }"),
        ("a.java", "{ if", "\n    {\n        /* why */ if"),
        ("a.rb", "'x y'", '"x y" # why'),
        ("a.rb", "\n    return a", "; return a"),
        ("a.c", "int\nthe_name(int a)\n{", "int the_name( int a ) { // why"),
        ("a.c", "#ifdef FAST", "#  ifdef FAST /* why */"),
        ("branches.c", "return 1;", "return 1; /* } */"),
        ("macros.c", "return 1;", "/* why */ return  1;"),
        ("macro.h", "why", "because"),
        ("macro.h", "note", "remark"),
        ("macro.h", "\\\n    next", "next"),
        ("a.cpp", "1'000;", "1'000; // isn't more\n"),
        ("a.cs", '"a b");', '"a b"); // why'),
        ("a.cs", "        return", "#region Why\n#endregion\n        return"),
    ],
)
def test_comments_and_layout_leave_the_digest_alone(path, old, new):
    assert not is_changed_by(path, old, new)


@pytest.mark.parametrize("path", SOURCES)
def test_an_edit_to_other_code_leaves_the_digest_alone(path):
    assert not is_changed_by(path, "7", "8")


def test_digests_stay_as_they_are_stored():
    """A new grammar or a change to the reading must not make every stored anchor stale."""
    names = ("py", "js", "ts", "tsx", "go", "rs", "java", "rb", "c", "cpp", "cs")
    made = [code_digests.of_definition(f"a.{n}", SOURCES[f"a.{n}"], "the_name") for n in names]
    assert " ".join(digest.removeprefix("ts2:")[:6] for digest in made) == (
        "bd7708 19b7d6 3737ed 93689a 4cd86b 0a70bb 0e1540 cfde24 3e4d13 dd9967 6cf152"
    )


def test_the_order_of_overloads_does_not_count():
    first, second = JAVA.splitlines(keepends=True)[1:3], JAVA.splitlines(keepends=True)[3:4]
    assert not is_changed_by("a.java", "".join(first + second), "".join(second + first))


@pytest.mark.parametrize(
    ("extension", "template"),
    [
        ("py", "class OWNER:\n    def the_name(self):\n        return VALUE\n"),
        ("js", "class OWNER { the_name() { return VALUE } }\n"),
        ("js", "OWNER.prototype.the_name = function () { return VALUE }\n"),
        ("ts", "const OWNER = { the_name: () => VALUE }\n"),
        ("go", "func (a *OWNER) the_name() int { return VALUE }\n"),
        ("rs", "impl<T> Get for OWNER<T> { fn the_name() -> u8 { VALUE } }\n"),
        ("java", "class OWNER { Cache the_name() { return VALUE; } }\n"),
        ("rb", "module OWNER\n  def self.the_name\n    VALUE\n  end\nend\n"),
        ("cpp", "int OWNER::the_name(Cache a) { return VALUE; }\n"),
        ("cs", "class OWNER { Cache the_name() => VALUE; }\n"),
    ],
)
def test_a_method_named_with_its_class_is_apart_from_others_of_that_name(extension, template):
    path = f"a.{extension}"
    named = template.replace("OWNER", "Cache").replace("VALUE", "1")
    other = template.replace("OWNER", "Queue").replace("VALUE", "7")
    stored = code_digests.of_definition(path, named + other, "the_name", owner="Cache")

    def holds_in(source):
        return code_digests.recompute(stored, path, source, "the_name") == stored

    assert holds_in(named + other.replace("7", "8"))
    assert not holds_in(named.replace("1", "2") + other)
    assert not holds_in(other.replace("7", "1"))


@pytest.mark.parametrize(
    ("path", "source"),
    [
        ("a.py", "def outer():\n    def the_name():\n        return 1\n    return 7\n"),
        ("a.js", "function outer() {\n  const the_name = () => 1\n  return 7\n}"),
        ("a.rs", "fn outer() -> u8 {\n    fn the_name() -> u8 { 1 }\n    7\n}"),
        ("a.cs", "class A { int Outer() { int the_name() => 1; return 7; } }"),
    ],
)
def test_a_nested_function_counts_where_nothing_else_has_its_name(path, source):
    stored = code_digests.of_definition(path, source, "the_name")
    assert code_digests.recompute(stored, path, source.replace("7", "8"), "the_name") == stored
    assert code_digests.recompute(stored, path, source.replace("1", "2"), "the_name") != stored
