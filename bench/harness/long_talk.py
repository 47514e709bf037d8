"""Builds a year of heavy use from real prompts and replies: 30,000 turns in 14 projects.

The published replies are cut to 600 characters. Each is lengthened to between 2,000 and 4,000 with
sentences from the replies around it in time, so that it stays on its subject.
"""

import random
import re
from datetime import datetime, timedelta
from itertools import cycle, groupby

TURNS = 30_000
PROJECTS = 14
REPLY_CHARS = (2000, 3800)  # The last sentence runs over.
_LONGEST_REPLY = 4000
_NEARBY_REPLIES = 60
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n+| ?\[…\] ?")
_TYPES = {"rule": "preference", "fact": "fact", "decision": "decision"}


def turn(text, speaker, conversation, at):
    """Return a turn as a row to import."""
    about = {"speaker": speaker, "sessionId": conversation, "timestamp": at.isoformat()}
    return {"content": text, "type": "turn", "metadata": about}


def as_published(prompts):
    """Return the rows of some prompts and their replies, with nothing added."""
    return [
        turn(text, speaker, each.conversation, datetime.fromisoformat(each.at))
        for each in prompts
        for speaker, text in (("user", each.text), ("assistant", each.reply))
        if text.strip()
    ]


def year(projects):
    """Return the rows of each of 14 projects: turns, and a memo for each labelled quote.

    The real conversations are gone through again and again. Later passes are in other projects,
    and each has other sentences in its replies.
    """
    rng, rows = random.Random(0), [[] for _ in range(PROJECTS)]
    prompts = [each for listed in projects.values() for each in listed]
    sentences = [[s for s in _SENTENCE_END.split(each.reply) if len(s) > 20] for each in prompts]
    origins = {name: number for number, name in enumerate(projects)}
    start = datetime.now().replace(microsecond=0) - timedelta(days=365)
    step = timedelta(days=364) / (TURNS // 2)
    numbered = zip(range(TURNS // 2), cycle(enumerate(prompts)))
    for (lap, conversation), exchanges in groupby(
        numbered, key=lambda each: (each[0] // len(prompts), each[1][1].conversation)
    ):
        for count, (place, prompt) in exchanges:
            at, name = start + count * step, f"{conversation}-{lap}"
            nearby = sentences[max(place - _NEARBY_REPLIES, 0) : place + _NEARBY_REPLIES]
            reply = _lengthened(prompt.reply, [s for each in nearby for s in each], rng)
            project = rows[(origins[prompt.project] + lap // 2 * 7) % PROJECTS]
            project.append(turn(prompt.text, "user", name, at))
            project.append(turn(reply, "assistant", name, at + timedelta(minutes=2)))
            project += [
                {"content": label.quote, "type": _TYPES[label.kind]}
                for label in prompt.labels
                if lap == 0
            ]
    return rows


def _lengthened(reply, sentences, rng):
    length = rng.randint(*REPLY_CHARS)
    for sentence in rng.sample(sentences, len(sentences)):
        if len(reply) >= length:
            break
        reply += rng.choice((" ", " ", "\n", "\n\n")) + sentence
    return reply[:_LONGEST_REPLY]
