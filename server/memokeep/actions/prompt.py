"""The steps that a prompt goes through, in order: privacy, capture, recall, hint, history, journal.

The hooks and the Hermes provider both call `handle_prompt`, and word its result themselves.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from memokeep.actions import spool, typed_commands
from memokeep.actions.caller import Caller
from memokeep.actions.inject import hint, prompt_history
from memokeep.actions.inject.hint import Hint
from memokeep.actions.inject.prompt_history import History
from memokeep.actions.inject.prompt_recall import Recall
from memokeep.actions.journal import record, session_state
from memokeep.actions.write.build import WITHHELD_TRUST
from memokeep.actions.write.validation import validate
from memokeep.errors import Refused, StoreUnavailable
from memokeep.memo import PASTED, Action, Draft, MemoType, Origin, Source, as_id, id_for
from memokeep.rules import turns
from memokeep.rules.authorship import Author, Message, replace_pastes
from memokeep.rules.capture import capture, is_too_long
from memokeep.rules.prompt import typed_text
from memokeep.rules.turns import FilteredPrompt, PrivacyState
from memokeep.settings import Settings
from memokeep.text.private import has_private

if TYPE_CHECKING:
    from memokeep.actions.write.remember import Receipt

_BARE_WISH_CHARS = 30  # A wish for privacy that is this short holds no secret of its own.
_HINT_CHARS = 200


class Prompt(NamedTuple):
    """One prompt, as a client delivered it."""

    message: Message
    at: int  # The same again if a hook gave up on the worker, and repeats its work.
    origin: Origin
    home: str
    folder: str  # Where the client was launched.
    working_folder: str = ""  # Where the work has moved to, if it has.

    @property
    def text(self) -> str:
        """Return what its author wrote, without attachments."""
        return self.message.text

    @property
    def is_by_person(self) -> bool:
        """Tell whether the person wrote it, and not a script, an agent or someone on a channel."""
        return self.message.author is Author.PERSON

    @property
    def may_request(self) -> bool:
        """Tell whether its author may ask for anything to be kept. A script acts for the person."""
        return self.message.author in (Author.PERSON, Author.SCRIPT) and not self.message.is_chosen

    @property
    def turn_id(self) -> str:
        """Return the id that the prompt gets in the journal."""
        return id_for("turn", self.origin.conversation, str(self.at))


class Client(NamedTuple):
    """What differs between the callers of `handle_prompt`."""

    settings: Callable[[], Settings]  # Both are called only when needed, and should cache.
    caller: Callable[[], Caller]
    # Takes the typed text and the ids to leave out. It is None once the agent has answered.
    recall: Callable[[Caller, str, Sequence[str]], Recall] | None
    writes: bool = True  # Hermes asks what to tell its agent first, and stores after the turn.
    # Hermes stores everything globally, through the spool, and also captures personal facts.
    is_assistant: bool = False
    # Gives the caller whose project keeps the conversation's turns, if that is not `caller`.
    journal_caller: Callable[[], Caller] | None = None


class Capture(NamedTuple):
    """What became of a request to remember."""

    draft: Draft
    receipt: "Receipt | None" = None
    error: Exception | None = None
    is_spooled: bool = False


class Result:
    """What each step did. It is filled in as they run, so that a late failure loses no receipt."""

    def __init__(self) -> None:
        self.filtered = FilteredPrompt("", PrivacyState.NONE)
        self.privacy_before = PrivacyState.NONE
        self.captures: list[Capture] = []
        self.offered: dict[str, str] = {}  # The line that shows each recalled memo, by its id.
        self.hint: Hint | None = None
        self.history: History | None = None
        self.is_too_long = False  # It opens with a request that the rules would not read.

    @property
    def stored(self) -> list[str]:
        """List the ids of the memos that the receipts name."""
        ids = []
        for receipt in filter(None, (each.receipt for each in self.captures)):
            others = [*receipt.replaced, *receipt.conflicts]  # A receipt names the first.
            ids += [memo.id for memo in (receipt.memo, *others[:1])]
        return ids


def handle_prompt(prompt: Prompt, client: Client, result: Result) -> None:
    """Run every step for one prompt, and note in `result` what each did."""
    _apply_privacy(prompt, client, result)
    try:
        if typed := typed_text(prompt.text):
            _capture_and_recall(prompt, typed, client, result)
        elif client.writes and prompt.may_request and not client.is_assistant:
            _vouch_for_command(prompt, client)
        if client.writes and prompt.may_request and result.filtered.is_off_record:
            _withhold_earlier(prompt, client, result)
    finally:
        if client.writes and result.filtered.text:  # Last, or the prompt would find itself.
            # A turn is not worth troubling the person for, and the transcript still has it.
            with suppress(StoreUnavailable, Refused, OSError):
                _journal(prompt, client, result.filtered.text)


def _apply_privacy(prompt: Prompt, client: Client, result: Result) -> None:
    """Note a wish for privacy. It needs neither the settings nor the store, which may fail."""
    if not (conversation := prompt.origin.conversation):
        return
    if not client.writes:
        result.filtered = turns.filter_message(
            prompt.message, session_state.privacy_state(prompt.home, conversation)
        )
        return
    with suppress(OSError):
        result.filtered, result.privacy_before = record.apply_privacy(
            prompt.home, prompt.folder, conversation, prompt.message, prompt.at
        )


def _capture_and_recall(prompt: Prompt, typed: str, client: Client, result: Result) -> None:
    drafts: list[Draft] = []
    is_unsure = False
    if prompt.may_request and not result.filtered.is_off_record:
        drafts, is_unsure = _requests(prompt, typed, client)
    if client.writes:
        result.captures += filter(None, (_capture(prompt, client, draft) for draft in drafts))
        if client.is_assistant:
            return  # Its turn is over, and all that is left goes to the spool.
    choices = client.settings().choices
    caller = client.caller() if client.settings().has_store else None
    if caller and not caller.project.enabled:
        return
    if caller and not drafts:
        with suppress(StoreUnavailable):  # The person has been told, and will be at the next start.
            spool.drain(caller, spool.HOOK_SECONDS)
    may_store = (
        choices.capture and prompt.is_by_person and not (drafts or result.filtered.is_off_record)
    )
    result.is_too_long = may_store and not is_unsure and is_too_long(prompt.text)
    if not client.recall:
        return
    searcher = caller if choices.recall else None
    recalled = client.recall(searcher, typed, result.stored) if searcher else Recall({})
    result.offered = recalled.lines
    # The agent sees a private part, and must not be urged to store from that prompt.
    if may_store and choices.hints and not (result.is_too_long or has_private(prompt.text)):
        result.hint = hint.find_hint(searcher, replace_pastes(typed), is_request=is_unsure)
    # Hermes keeps nothing between turns, and would be given the same history at each.
    if searcher and choices.history and not (drafts or client.is_assistant):
        taken = sum(map(len, result.offered.values())) + _HINT_CHARS * bool(result.hint)
        searcher = record.with_journal_switches(searcher, choices)
        result.history = prompt_history.offer(searcher, typed, recalled.relevant_ids, taken)


def _requests(prompt: Prompt, typed: str, client: Client) -> tuple[list[Draft], bool]:
    """Draft what the rules are sure of, and tell whether they saw a request and are not."""
    # The rest of a script's prompt is instructions for that run, or the data that it works on.
    own_words = replace_pastes(typed) if prompt.is_by_person else typed.partition("\n")[0]
    may_remind = prompt.is_by_person or own_words.lower().startswith("remind ")
    if may_remind and not client.is_assistant and (reminder := _reminder(own_words, prompt.at)):
        return [reminder], False
    request, drafts = capture(prompt.text, opening_only=not prompt.is_by_person), []
    is_unsure = bool(request and not request.is_plain)
    if request and request.is_plain:
        from memokeep.rules.capture import expiry

        end = expiry.end_of(request.text, prompt.at)
        draft = Draft(request.text, request.type, everywhere=request.everywhere)
        if request.is_pasted:
            draft = draft._replace(metadata={PASTED: True}, may_replace=False)
        drafts = [draft._replace(ttl=end - prompt.at if end else None)]
    if client.is_assistant:
        drafts = _as_personal(drafts, typed)
    return [draft._replace(turn=prompt.turn_id) for draft in drafts], is_unsure


def _reminder(typed: str, now: int) -> Draft | None:
    lowered = typed.lower()
    if not any(cue in lowered for cue in ("remind me", "remind us", "a reminder")):
        return None
    from memokeep.rules.reminders import reminder_in

    found = reminder_in(typed, now)
    return Draft(found.text, MemoType.REMINDER, due=found.due) if found else None


def _as_personal(requested: list[Draft], typed: str) -> list[Draft]:
    """Make global drafts of a request, or else of what the person says about themselves."""
    from memokeep.rules import personal

    if not requested:
        found = personal.statements(typed)
    elif shaped := personal.shaped(requested[0].content.rstrip(".!")):
        found = [shaped]
    else:
        return [requested[0]._replace(everywhere=True)]
    return [Draft(said.text, said.type, key=said.key, everywhere=True) for said in found]


def _capture(prompt: Prompt, client: Client, draft: Draft) -> Capture | None:
    """Store a request, or spool it. Returns None where capture is switched off."""
    try:
        if not client.settings().choices.capture:
            return None
        if client.is_assistant:
            return _spool(prompt, client, draft, None)
        try:
            caller = client.caller()
            return Capture(draft, _store(prompt, caller, draft)) if caller.project.enabled else None
        except StoreUnavailable as error:
            return _spool(prompt, client, draft, error)
    except Exception as error:
        return Capture(draft, error=error)


def _store(prompt: Prompt, caller: Caller, draft: Draft) -> "Receipt":
    from memokeep.actions.write.remember import Outcome, receipt_for, remember

    spool.drain(caller, spool.HOOK_SECONDS)  # What was said earlier goes in first.
    origin = _origin_of(prompt, draft)
    receipt = remember(caller._replace(origin=origin), draft)
    is_ours = receipt.memo.origin == origin and receipt.memo.said_at >= prompt.at
    if is_ours and receipt.outcome is Outcome.UNCHANGED:  # The worker stored it, but answered late.
        return receipt_for(caller, receipt.memo)
    return receipt


def _origin_of(prompt: Prompt, draft: Draft) -> Origin:
    """Return whose words a request holds. A paste could be anyone's, like an imported file."""
    return (
        prompt.origin._replace(source=Source.IMPORT) if PASTED in draft.metadata else prompt.origin
    )


def _spool(prompt: Prompt, client: Client, draft: Draft, cause: Exception | None) -> Capture:
    namespace, folder = client.settings().namespace, prompt.working_folder or prompt.folder
    try:
        spool.put(prompt.home, folder, namespace, _origin_of(prompt, draft), validate(draft))
    except OSError as error:
        return Capture(draft, error=cause or error)
    return Capture(draft, error=cause, is_spooled=True)


def _vouch_for_command(prompt: Prompt, client: Client) -> None:
    """Note what the person typed after one of our commands, which the agent is about to run."""
    command, *rest = prompt.text.split(maxsplit=1) or [""]
    command, argument = command.replace("/memokeep:", "/"), "".join(rest)
    if command in ("/forget", "/revert") and (memo_id := as_id(argument)):
        typed_commands.note_named(prompt.home, memo_id)
    elif command == "/memos" and argument:
        from memokeep.actions.write.remember import note_typed

        with suppress(StoreUnavailable):
            note_typed(client.caller(), argument)


def _withhold_earlier(prompt: Prompt, client: Client, result: Result) -> None:
    """Keep from the reader and from history what a wish for privacy may point back to.

    That is the conversation so far, or after a bare "don't remember that" the last exchange.
    """
    if result.privacy_before is PrivacyState.CONVERSATION:
        return
    is_pause = result.filtered.privacy is PrivacyState.CONVERSATION
    if not (is_pause or len(prompt.text) <= _BARE_WISH_CHARS) or not client.settings().has_store:
        return
    with suppress(StoreUnavailable):
        caller = client.caller()
        earlier = caller.store.turns.of(prompt.origin.conversation, caller.here, prompt.at)
        withheld = earlier if is_pause else earlier[-2:]
        caller.store.readings.mark_read([turn.id for turn in withheld])
        distrusted = [(turn.id, turn.state._replace(trust=WITHHELD_TRUST)) for turn in withheld]
        if distrusted:
            with caller.store.writing():
                caller.record(caller.change(Action.KEEP), distrusted)


def _journal(prompt: Prompt, client: Client, text: str) -> None:
    """Record the prompt as a turn, or note that the journal was off for it."""
    settings, conversation = client.settings(), prompt.origin.conversation
    kept = record.journaled_speakers(settings.choices)
    if not client.is_assistant and kept:
        caller, message = (client.journal_caller or client.caller)(), prompt.message
        record.record_prompt(caller, settings.choices, message._replace(text=text), prompt.turn_id)
    elif turns.PERSON in kept:
        turn = turns.turn(text, turns.PERSON, conversation, prompt.at, {})
        turn = validate(turn._replace(id=prompt.turn_id, everywhere=True))
        spool.put(prompt.home, prompt.folder, settings.namespace, prompt.origin, turn)
    else:
        session_state.note_journal_off(prompt.home, conversation, turns.PERSON)
