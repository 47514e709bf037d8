"""Count the real prompts and replies that the credential filter or quarantine would flag.

python bench/false_flags.py PROMPTS.jsonl [--show]

The file's credentials were removed before it was shared, so nearly every flag is a false one.
"""

import argparse

from harness import real_prompts
from harness.product import print_table
from memokeep.rules import turns
from memokeep.rules.credentials import find_credential
from memokeep.rules.quarantine import suspicion

GREETING = "Hey Claude, "
SHOWN_CHARS = 60


def show(text):
    """Print what was flagged in a text, and why."""
    if found := find_credential(text):
        print(f"{found.kind}: {text[max(0, found.start - SHOWN_CHARS) : found.end]!r}")
    if reason := suspicion(text):
        print(f"{reason}: {text[:SHOWN_CHARS]!r}")


def loses_reply(prompt):
    """Tell whether the journal leaves out the reply to a prompt that has a credential."""
    filtered = turns.filter_prompt(prompt, turns.PrivacyState.NONE)
    return bool(filtered.privacy) and not filtered.is_off_record


def row(name, texts, *, are_prompts=True):
    """Return the table's row for some texts."""
    flagged = list(filter(find_credential, texts))
    lost = sum(map(loses_reply, flagged)) if are_prompts else 0
    held = sum(bool(suspicion(text)) for text in texts)
    return [name, *(f"{count:,}" for count in (len(texts), len(flagged), lost, held))]


def main():
    """Print the counts."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("path")
    parser.add_argument("--show", action="store_true", help="print each flag")
    options = parser.parse_args()
    talk = [each for project in real_prompts.projects(options.path).values() for each in project]
    prompts = [each.text for each in talk]
    replies = [each.reply for each in talk if each.reply]
    print_table(
        ["Texts", "Count", "Credential", "Reply lost", "Quarantined"],
        [
            row("Prompts", prompts),
            row(f'Prompts after "{GREETING}"', [GREETING + each for each in prompts]),
            row("Replies", replies, are_prompts=False),
        ],
    )
    for text in prompts + replies if options.show else []:
        show(text)


if __name__ == "__main__":
    main()
