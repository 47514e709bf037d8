"""Who is speaking to Hermes, and so whose memory it is."""

import os
import re
from collections.abc import Mapping
from contextlib import AbstractContextManager
from typing import Any, NamedTuple

from memokeep import limits
from memokeep.actions.caller import Caller
from memokeep.actions.write.validation import check_text
from memokeep.doors.session import SharedSession
from memokeep.memo import Origin, Source
from memokeep.rules.credentials import find_credential
from memokeep.settings import Settings, load_settings
from memokeep.system import sha256

CLIENT = "hermes"


class Speaker(NamedTuple):
    session: SharedSession
    settings: Settings
    folder: str
    conversation: str

    @classmethod
    def of(cls, session: SharedSession, given: Mapping[str, Any]) -> "Speaker":
        settings = load_settings(os.environ)._replace(namespace=_namespace(given))
        return cls(session, settings, given["folder"], _plain(given["conversation"]))

    def origin(self, source: Source) -> Origin:
        return Origin(source, CLIENT, CLIENT, self.conversation)

    def open_caller(self) -> AbstractContextManager[Caller]:
        return self.session.open_caller(self.settings, self.folder, self.origin(Source.AGENT))


def _namespace(given: Mapping[str, Any]) -> str:
    """Stored with every memo, so the way it is made can never change."""
    # Hermes gives one name to every home outside its usual folder.
    profile = given["profile"] if given["profile"] not in ("", "custom") else given["hermes_home"]
    name: str = given["namespace"] or f"{CLIENT}/{_plain(profile)}"
    if given["person"]:
        name += f"/{_plain(given['platform'])}/{_plain(given['person'])}"
    check_text("namespace", name, limits.NAME_CHARS)
    return name


def _plain(name: str) -> str:
    """A long number can pass for a card's, and a slash would let one person pose as another."""
    is_plain = re.fullmatch(r"[\w.@+-]{1,48}", name, re.ASCII) and not find_credential(name)
    return name if is_plain else f"~{sha256.hexdigest(ascii(name).encode())[:16]}"
