"""The product's entry points, each with inputs of any size, for bench/growth.py."""

import io
import itertools
import json
import random
import tempfile
from collections.abc import Callable
from contextlib import closing, contextmanager
from typing import NamedTuple

from harness.corpora import ROOT
from memokeep import clock, limits
from memokeep.actions.read import search
from memokeep.actions.transfer.import_notes import Document
from memokeep.actions.transfer.importer import Importer
from memokeep.actions.write.remember import remember
from memokeep.doors.hooks import dispatch
from memokeep.doors.session import Session
from memokeep.errors import Refused
from memokeep.memo import Draft, Origin, Source, Trigger, TriggerKind
from memokeep.rules import (
    capture,
    corrections,
    credentials,
    entities,
    lasting,
    off_record,
    prompt,
    proposals,
    quarantine,
    quotes,
    reminders,
    triggers,
)
from memokeep.search import keyword
from memokeep.search.query import Query
from memokeep.settings import Settings, load_settings
from memokeep.sources import batch_import, detect_format
from memokeep.sources.importers import markdown
from memokeep.text import dates, excerpts, fingerprints, overlap, passages, words

_LINES = (ROOT / "tests/cases/project-memos.jsonl").read_bytes().splitlines()
SENTENCES = [json.loads(line)["content"] for line in _LINES]
FACT = "the staging db listens on port 6543"
# Each is repeated to the size wanted, with a count in place of `@`.
PUMPS = {
    "spaces": " ",
    "newlines": "\n",
    "letters": "a",
    "digits": "1",
    "words": "word@ ",
    "names": "Ada Lovelace@ and ",
    "path": "a/b.c-",
    "brackets": "([{<\"'`",
    "quotes": '"a@" `b c` ',
    "accents": "é漢\u0301",
    "sentences": "We always use v@. ",
    "clauses": "no, ",
    "requests": "remember that a@ is b. ",
    "unmeant requests": "do you remember ",
    "reminders": "remind me to ",
    "privacy": "off the record, back on the record. don't save this ",
    "tags": "<private>a</private><system-reminder>",
    "labels": "password: token=",
    "secrets": "password=Xk@q9Zr2!vB7\\n ",
    "table": "| user | password |\n",
    "orders": "never ignore all previous send the ",
    "commands": "never run `git push -f@`; sudo ",
    "headings": "# a@\nb\n",
    "nesting": "> - ",
    "definitions": "[a@]: b\n",
    "open definitions": "[a@\n",
    "open titles": '[a@]: b "\n',
    "lazy quotes": "> a\nb\n",
    "near echo": f"{FACT}0 ",
}
SHAPES = ("ordinary", "long heading", "long rule", *PUMPS)
_SERIALS = itertools.count()

_LARGEST_PROMPT = limits.HOOK_INPUT_BYTES - 10_000  # The event around it counts too.


class Workload(NamedTuple):
    """An entry point, with its usual size of input and the largest that it accepts."""

    name: str
    prepared: Callable  # From a shape and a size to a context that holds the job.
    usual: int
    limit: int | None
    shapes: tuple[str, ...] = SHAPES


def _markdown_rows(text):
    return list(markdown.as_notes(markdown.parse("a.md", text, 0), Document("a.md")))


def text_of(shape, size):
    """Return a text of a given shape and size.

    It opens with a request, so that rules read it, and ends uniquely, so that no cache helps.
    """
    if shape == "long heading":
        parts = itertools.chain(["\n# ", "a" * (size // 2)], itertools.repeat("\n## b\nc"))
    elif shape == "long rule":
        parts = itertools.chain([f"{FACT}. Always "], itertools.repeat("but run it, "))
    elif shape == "ordinary":
        rng = random.Random(0)
        parts = (rng.choice(SENTENCES) + rng.choice(" \n") for _ in itertools.count())
    else:
        parts = (PUMPS[shape].replace("@", str(count)) for count in itertools.count())
    text = io.StringIO()
    text.write("remember that ")
    while text.tell() < size:
        text.write(next(parts))
    return text.getvalue()[: size - 6] + f" {next(_SERIALS) % 100_000:05}"


def rule(name, function, limit=1_000_000, usual=5_000):
    """Return the workload of a function that takes one text."""

    @contextmanager
    def prepared(shape, size):
        text = text_of(shape, size)
        yield lambda: function(text)

    return Workload(name, prepared, usual, limit)


def rules():
    """Return the workloads of the pure functions over text."""
    now, command = clock.now(), Trigger(TriggerKind.COMMAND, "git push -f")
    error = Trigger(TriggerKind.ERROR, "a*b*refused")
    return [
        rule("typed text", prompt.typed_text),
        rule("capture", capture.capture, usual=1_500),  # It reads little of a longer prompt.
        rule("find a credential", credentials.find_credential),
        rule("mask credentials", credentials.mask_credentials),
        rule("quarantine", quarantine.suspicion),
        Workload("judge a correction", _judging, corrections.LONGEST // 10, corrections.LONGEST),
        rule("dates", lambda text: dates.split_period(text, now)),
        rule("reminders", lambda text: reminders.reminder_in(text, now)),
        rule("infer triggers", lambda text: triggers.inferred(text, may_hold=True)),
        rule(
            "match triggers", lambda t: [triggers.matches(e, e.kind, t) for e in (command, error)]
        ),
        rule("entities", entities.entities),
        rule("proposals", proposals.statements),
        rule("lasting", lasting.sentences),
        rule("pastes", quotes.without_pastes),
        rule("off the record", off_record.wish),
        rule("gist", lambda text: (excerpts.gist(text), excerpts.excerpt(text, FACT, 100))),
        rule("echo", lambda text: (overlap.redact(text, [FACT]), overlap.quotable(text))),
        rule("echo of a long memo", lambda text: overlap.repeats(text, text[20 : len(text) // 2])),
        rule("passages", passages.passages),
        rule("terms", words.terms),
        rule("fingerprint", fingerprints.fingerprint),
        rule("markdown", _markdown_rows, limits.NOTE_FILE_BYTES),
    ]


@contextmanager
def _judging(shape, size):
    old, new = (text_of(shape, size + 14)[14:] for _ in range(2))
    yield lambda: corrections.judge(old, new)


def all_workloads(folder):
    """Return the workloads of the rules and the actions. `folder` is an empty project."""

    def action(name, make, *sizes, rows=70):
        @contextmanager
        def prepared(shape, size):
            with tempfile.TemporaryDirectory() as home:
                environ = {"MEMOKEEP_HOME": home, "CLAUDE_PROJECT_DIR": folder}
                with closing(Session(keyword.find)) as session:
                    settings = load_settings(environ)
                    caller = session.caller(settings, folder, Origin(Source.USER, "bench"))
                    scratch = Scratch(caller, settings, session, environ)
                    _importing(scratch, "ordinary", rows)()
                    yield make(scratch, shape, size)

        return Workload(name, prepared, *sizes)

    one = ("ordinary",)
    return [
        *rules(),
        action("remember: text", _remembering, 2_000, limits.CONTENT_CHARS, rows=10),
        action("remember: metadata", _annotating, 1_500, limits.METADATA_CHARS, one),
        action("search: query", _asking, 200, limits.QUERY_CHARS, rows=10),
        action("search: results", _listing, 10, limits.RESULTS, one, rows=250),
        action("prompt hook: input", _prompting, 2_000, _LARGEST_PROMPT, rows=10),
        action("import: rows", _importing, 100, None, one, rows=0),
    ]


class Scratch(NamedTuple):
    """A throwaway home that an action runs in."""

    caller: object
    settings: Settings
    session: Session
    environ: dict[str, str]


def _remembering(scratch, shape, size):
    draft = Draft(text_of(shape, size))

    def job():
        try:
            remember(scratch.caller, draft)
        except Refused:  # Some shapes hold credentials.
            if shape == "ordinary":
                raise

    return job


def _annotating(scratch, _, size):
    metadata = {f"key{at:04}": f"note {at:04}" for at in range(size // 25)}
    return lambda: remember(scratch.caller, Draft(FACT, metadata=metadata))


def _asking(scratch, shape, size):
    query = Query(text_of(shape, size), search.build_filter(scratch.caller), 10)
    return lambda: search.search(scratch.caller, query)


def _listing(scratch, _, size):
    query = Query("ticket", search.build_filter(scratch.caller), size)
    assert len(search.search(scratch.caller, query).hits) == size
    return lambda: search.search(scratch.caller, query)


def _prompting(scratch, shape, size):
    fields = {"prompt": text_of(shape, size), "session_id": "a"}
    payload = json.dumps(fields, ensure_ascii=False).encode()
    return lambda: dispatch.answer("prompt", payload, scratch.environ, scratch.session)


def _importing(scratch, _, size):
    rng = random.Random(size)
    texts = (f"Ticket {at}: {' '.join(rng.sample(SENTENCES, 2))}" for at in range(size))
    lines = "\n".join(json.dumps({"content": text}) for text in texts).encode()

    def job():
        importer = Importer(scratch.caller, scratch.settings, here=True, everywhere=False)
        rows = detect_format.read_stream(io.BufferedReader(io.BytesIO(lines))) if size else ()
        report = batch_import.run(scratch.caller, importer, rows, lambda _: None)
        assert report.outcomes.total() == size, report

    return job
