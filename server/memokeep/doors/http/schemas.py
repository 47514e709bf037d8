"""The JSON API's requests and replies. Within /v1, fields may be added and never taken away."""

from typing import Any, Literal

from pydantic import BaseModel, Field

from memokeep import limits
from memokeep.memo import MemoType
from memokeep.sources.fields import Kind, Kinds, Tags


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


class Receipt(BaseModel):
    id: str
    status: Literal["stored", "unchanged", "replaced", "quarantined"]
    replaced: list[str]
    conflicts: list[str]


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


class Standing(BaseModel):
    id: str
    status: str
    trust: float


class Erased(BaseModel):
    erased: list[str]
    twins: list[str] = Field(description="Other memos, still in use, that say the same.")
    scrubbed: bool = Field(description="If not, the text is in unused bytes until a later try.")


class History(BaseModel):
    versions: list[Memo]
    changes: list[dict[str, Any]]


class Health(BaseModel):
    status: Literal["ok"]
