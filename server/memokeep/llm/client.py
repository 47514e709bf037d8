"""Asks a model for a JSON object over HTTP, with retries."""

import json
import os
import re
from time import sleep
from typing import Any
from urllib.parse import urlsplit

from memokeep.errors import ModelUnavailable, UnusableAnswer
from memokeep.llm.apis import APIS, Reply
from memokeep.llm.failures import Failure, classify, rejects_json_mode
from memokeep.llm.json_answer import find_json_object
from memokeep.rules.credentials import mask_credentials
from memokeep.settings import Settings
from memokeep.system.http import LOOPBACK, Response, Service, origin, post

# A local model may have to load first, and then write on a CPU.
_SERVICE = Service("llm", seconds=300, most_bytes=2_000_000)
_BACK_OFF = (1.0, 4.0, 16.0)  # Seconds before each retry, unless the server names its own.
_LONGEST_WAIT = 60  # Seconds in all. Rate limits are counted by the minute.
_PRINTABLE_WORD = r"[!-~]*"


class Llm:
    """A client of one model.

    Every failure is a `ModelUnavailable`, and nothing is sent before `ask`.
    """

    def __init__(self, api: str, model: str, url: str = "", key: str = "") -> None:
        if api not in APIS:
            advice = f"Choose one of {', '.join(APIS)} with `memokeep config llm_api`."
            raise ModelUnavailable(f"The model's API is not known. {advice}")
        if not model:
            raise ModelUnavailable("No model is named. Name one with `memokeep config llm_model`.")
        if not re.fullmatch(_PRINTABLE_WORD, key.strip()):
            raise ModelUnavailable("MEMOKEEP_LLM_KEY holds more than a key. Set it again.")
        self.name = model
        self._api = APIS[api]
        self._url = _endpoint(api, url.strip() or self._api.default_url)
        self._headers = self._api.headers(key.strip())
        self._json_mode = True

    def ask(self, instructions: str, data: str) -> dict[str, Any]:
        """Send instructions and data with credentials masked, and return the JSON answer."""
        system = mask_credentials(instructions)
        if "json" not in system.lower():  # OpenAI's JSON mode demands the word.
            system += "\n\nAnswer with one JSON object."
        reply = self._reply(self._send(self._api.body(self.name, system, mask_credentials(data))))
        if reply.refused:
            cause = "declined to answer"
        elif reply.cut_off:
            cause = "ran out of room before it finished"
        elif (answer := find_json_object(reply.text)) is None:
            cause = "did not answer with a JSON object"
        else:
            return answer
        advice = "Try again, or choose another model with `memokeep config llm_model`."
        raise UnusableAnswer(f"{self.name} {cause}. {advice}")

    def _send(self, body: dict[str, Any]) -> Response:
        """Post a request, and retry while the failure is one that may pass."""
        pauses, waited = list(_BACK_OFF), 0.0
        while (response := self._post(body)).status != 200:
            failure = classify(response)
            if not (failure.is_transient and pauses):
                raise self._unavailable(failure, response.status)
            back_off = pauses.pop(0)
            pause = back_off if response.retry_after is None else response.retry_after
            waited += pause
            if waited > _LONGEST_WAIT:
                raise self._unavailable(failure, response.status)
            sleep(pause)
        return response

    def _post(self, body: dict[str, Any]) -> Response:
        """Post a request once, or twice if the server rejects JSON mode.

        Some OpenAI-compatible servers have no such mode, and are not offered it again.
        """
        plain = {name: value for name, value in body.items() if name != "response_format"}
        if self._json_mode and plain != body:
            response = post(_SERVICE, self._url, self._headers, body)
            if not rejects_json_mode(response):
                return response
            self._json_mode = False
        return post(_SERVICE, self._url, self._headers, plain)

    def _reply(self, response: Response) -> Reply:
        try:
            return self._api.reply(json.loads(response.body))
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            cause = f"{origin(self._url)} did not answer as that API does"
            advice = "Check `memokeep config llm_api` and `memokeep config llm_url`."
            raise ModelUnavailable(f"{cause}. {advice}") from None

    def _unavailable(self, failure: Failure, status: int) -> ModelUnavailable:
        cause, advice = failure.value
        kind = UnusableAnswer if failure is Failure.TOO_LONG else ModelUnavailable
        return kind(f"{origin(self._url)} {cause} ({status} for {self.name}). {advice}")


def _endpoint(api: str, url: str) -> str:
    """Return the URL to post to, from an address that may lack its scheme or its path."""
    try:
        if "://" not in url:
            plain = api == "ollama" or urlsplit(f"//{url}").hostname in LOOPBACK
            url = f"http://{url}" if plain else f"https://{url}"
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        if usable and "@" not in parts.netloc and re.fullmatch(_PRINTABLE_WORD, url):
            return parts._replace(path=APIS[api].path(parts.path.rstrip("/"))).geturl()
    except ValueError:
        pass
    advice = "Give one like https://host/v1, without a login, to `memokeep config llm_url`."
    raise ModelUnavailable(f"The model's address cannot be used. {advice}")


def configured_llm(settings: Settings) -> Llm | None:
    """Return a client of the model that the settings name, or None if they name none."""
    choices = settings.choices
    if not choices.llm_api:
        return None
    key = os.environ.get("MEMOKEEP_LLM_KEY", "")
    return Llm(choices.llm_api, choices.llm_model, choices.llm_url, key)
