"""The JSON API's requests and replies. Within /v1, fields may be added and never taken away.

Each class's name is public, as the name of a schema in the OpenAPI document. A docstring would be
published there too, so the classes have comments instead.
"""

from typing import Any, Literal

from pydantic import BaseModel, Field

from memokeep import limits
from memokeep.memo import MemoType
from memokeep.sources.fields import Kind, Kinds, Tags

# Requests.


# What every request may have. Alone, it is the request of an operation that takes nothing else.
class Asked(BaseModel, extra="forbid"):
    namespace: str = Field("", description="If given, it must be the key's.")


class NewMemo(Asked):
    content: str
    type: Kind = MemoType.FACT
    tags: Tags = ()
    context: str = ""
    metadata: dict[str, Any] = {}
    everywhere: bool = Field(False, alias="global")
    pinned: bool | None = None
    ttl: str | float | None = Field(None, description="Seconds, or like 12h or 7d.")
    key: str = Field("", description="A later memo with this key replaces it.")
    replaces: str = Field("", description="The id of the memo that it corrects.")


class Batch(Asked):
    memos: list[NewMemo] = Field(max_length=limits.BATCH)


class Search(Asked):
    query: str
    limit: int = 10
    tags: Tags = ()
    types: Kinds = ()
    as_of: str | None = Field(None, description="What was true at this time.")
    all_projects: bool = False


class Feedback(Asked):
    verdict: Literal["confirm", "reject"]


class Erase(Asked):
    also: list[str] = Field([], max_length=limits.BATCH, description="Ids of paraphrases to erase.")


# Replies.


class Receipt(BaseModel):
    id: str
    status: Literal["stored", "unchanged", "replaced", "quarantined"]
    replaced: list[str]
    conflicts: list[str]


# The reply to any request that fails.
class Problem(BaseModel):
    error: str


class Receipts(BaseModel):
    results: list[Receipt | Problem]


class Memo(BaseModel, extra="allow"):
    id: str
    type: MemoType
    content: str
    status: str
    tags: list[str]
    context: str
    metadata: dict[str, Any]
    said_at: str


class Result(Memo):
    score: float
    conflicts: list[str]


class Results(BaseModel):
    results: list[Result]
    ranking: Literal["hybrid", "keyword"]
    notice: str


# A memo's status and trust, after a change to either.
class Standing(BaseModel):
    id: str
    status: str
    trust: float


class ErasePreview(BaseModel):
    erased: list[Memo]
    paraphrases: list[Memo] = Field(description="They would remain. A long one shows a part.")


class Erased(BaseModel):
    erased: list[str]
    twins: list[str] = Field(description="Other memos, still in use, that say the same.")
    scrubbed: bool = Field(description="If not, the text is in unused bytes until a later try.")


class History(BaseModel):
    versions: list[Memo]
    changes: list[dict[str, Any]]


class Health(BaseModel):
    status: Literal["ok"]
