"""Working out who is speaking to Hermes, and so which namespace holds their memory."""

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
    """The person behind a request, with the settings of their namespace."""

    session: SharedSession
    settings: Settings
    folder: str
    conversation: str

    @classmethod
    def of(cls, session: SharedSession, visitor: Mapping[str, Any]) -> "Speaker":
        """Build a speaker from the "visitor" field of the provider's request."""
        settings = load_settings(os.environ)._replace(namespace=_namespace(visitor))
        return cls(session, settings, visitor["folder"], _safe_name(visitor["conversation"]))

    def origin(self, source: Source) -> Origin:
        """Return the origin of a memo from this conversation."""
        return Origin(source, CLIENT, CLIENT, self.conversation)

    def open_caller(self) -> AbstractContextManager[Caller]:
        """Open a caller for the agent, in the speaker's namespace."""
        return self.session.open_caller(self.settings, self.folder, self.origin(Source.AGENT))


def _namespace(visitor: Mapping[str, Any]) -> str:
    """Return the speaker's namespace. It is stored with every memo, so this must never change."""
    # Hermes gives one name to every home outside its usual folder.
    profile = (
        visitor["profile"] if visitor["profile"] not in ("", "custom") else visitor["hermes_home"]
    )
    name: str = visitor["namespace"] or f"{CLIENT}/{_safe_name(profile)}"
    if visitor["person"]:
        name += f"/{_safe_name(visitor['platform'])}/{_safe_name(visitor['person'])}"
    check_text("namespace", name, limits.NAME_CHARS)
    return name


def _safe_name(name: str) -> str:
    """Return the name if it is safe in a namespace, and otherwise a hash of it.

    A long number can pass for a card's, and a slash would let one person pose as another.
    """
    is_plain = re.fullmatch(r"[\w.@+-]{1,48}", name, re.ASCII) and not find_credential(name)
    return name if is_plain else f"~{sha256.hexdigest(ascii(name).encode())[:16]}"
