"""Classifies a model server's error responses.

A response is never quoted, because servers echo keys and prompts.
"""

import re
from enum import Enum

from memokeep.system.http import Response

_MODEL = "`memokeep config llm_model`"
_ADDRESS = "`memokeep config llm_url` and `memokeep config llm_api`"

# OpenAI and Anthropic report an empty account as a 429 or a 400, and waiting does not fill it.
_NO_CREDIT = rb"insufficient_quota|enforced_spend_limit_reached|credit balance is too low"
_TOO_LONG = rb"(?i)context[_ ](?:length|window|size)|prompt is too long"


class Failure(Enum):
    """A kind of failure. Its value is the cause and the advice that the user is given."""

    REDIRECT = "redirects elsewhere", "Give the final address to `memokeep config llm_url`."
    KEY = "denied access", "Set MEMOKEEP_LLM_KEY to a key that may use this model."
    CREDIT = "says the account is out of credit", "Check its billing and spending limits."
    NOT_FOUND = "has no such model or path", f"Check {_MODEL}, then {_ADDRESS}."
    TOO_LONG = "finds the text too long", f"Choose a model that takes more with {_MODEL}."
    RATE = "is limiting the rate of requests", "Try again later."
    OVERLOADED = "is overloaded or failing", "Try again later."
    REJECTED = "rejected the request", f"Check {_MODEL}, then {_ADDRESS}."

    @property
    def is_transient(self) -> bool:
        """Return whether the same request may succeed later."""
        return self in (Failure.RATE, Failure.OVERLOADED)


_BY_STATUS = {
    401: Failure.KEY,
    402: Failure.CREDIT,
    403: Failure.KEY,
    404: Failure.NOT_FOUND,
    413: Failure.TOO_LONG,
    429: Failure.RATE,
    **dict.fromkeys((301, 302, 303, 307, 308), Failure.REDIRECT),
    **dict.fromkeys((408, 500, 502, 503, 504, 529), Failure.OVERLOADED),
}


def classify(response: Response) -> Failure:
    """Return the kind of failure that an error response reports."""
    if re.search(_NO_CREDIT, response.body):
        return Failure.CREDIT
    if response.status == 400 and re.search(_TOO_LONG, response.body):
        return Failure.TOO_LONG
    return _BY_STATUS.get(response.status, Failure.REJECTED)


def rejects_json_mode(response: Response) -> bool:
    """Return whether a response says that the server has no JSON mode."""
    named = re.search(rb"(?i)response[_ ]format|json[_ ](?:object|mode)", response.body)
    return response.status in (400, 422) and bool(named)
