"""The formats of a request and a reply in the Anthropic, OpenAI and Ollama APIs.

None is sent a temperature: recent Anthropic and OpenAI models answer one with a 400.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

_REPLY_TOKENS = 8192  # Thinking counts against it.
_BYTES_PER_TOKEN = 3  # Prose has about four, and code fewer.
_OLLAMA_WINDOWS = (16_384, 32_768, 65_536)  # Few, because each change reloads the model.


@dataclass(frozen=True)
class Reply:
    """What a model wrote, and whether it stopped early."""

    text: str
    cut_off: bool = False
    refused: bool = False


class Api(ABC):
    """The format of one API. It sends nothing itself."""

    default_url: str

    @abstractmethod
    def path(self, given: str) -> str:
        """Return the endpoint's full path, from as much of it as the user gave."""

    @abstractmethod
    def body(self, model: str, system: str, data: str) -> dict[str, Any]:
        """Return the JSON body of a request."""

    @abstractmethod
    def reply(self, body: Any) -> Reply:
        """Read the JSON body of a response."""

    def headers(self, key: str) -> dict[str, str]:
        """Return the headers of a request, with the API key if there is one."""
        return {"Authorization": f"Bearer {key}"} if key else {}


class Anthropic(Api):
    """Anthropic's Messages API."""

    default_url = "https://api.anthropic.com"

    def path(self, given: str) -> str:
        return given.removesuffix("/messages").removesuffix("/v1") + "/v1/messages"

    def headers(self, key: str) -> dict[str, str]:
        headers = {"anthropic-version": "2023-06-01"}
        if key:
            headers["x-api-key"] = key
        return headers

    def body(self, model: str, system: str, data: str) -> dict[str, Any]:
        # Its JSON mode needs a schema, so here only the instructions ask for JSON.
        messages = [{"role": "user", "content": data}]
        return {"model": model, "max_tokens": _REPLY_TOKENS, "system": system, "messages": messages}

    def reply(self, body: Any) -> Reply:
        stop = body.get("stop_reason")
        return Reply(
            _text(body["content"]),
            cut_off=stop in ("max_tokens", "model_context_window_exceeded"),
            refused=stop == "refusal",
        )


class OpenAi(Api):
    """OpenAI's Chat Completions API, which many other servers also speak."""

    default_url = "https://api.openai.com"

    def path(self, given: str) -> str:
        # Compatible servers have roots of their own, like /v1beta/openai.
        return (given or "/v1").removesuffix("/chat/completions") + "/chat/completions"

    def body(self, model: str, system: str, data: str) -> dict[str, Any]:
        # No cap on the reply: reasoning models reject one name for it, and some servers the other.
        return {
            "model": model,
            "messages": _messages(system, data),
            "stream": False,
            "response_format": {"type": "json_object"},
        }

    def reply(self, body: Any) -> Reply:
        choice = body["choices"][0]
        stop, message = choice.get("finish_reason"), choice["message"]
        return Reply(
            _text(message.get("content")),
            cut_off=stop == "length",
            refused=stop == "content_filter" or bool(message.get("refusal")),
        )


class Ollama(Api):
    """Ollama's own chat API."""

    default_url = "http://localhost:11434"

    def path(self, given: str) -> str:
        for ending in ("/chat/completions", "/v1", "/api/chat", "/api/generate", "/api"):
            given = given.removesuffix(ending)
        return given + "/api/chat"

    def body(self, model: str, system: str, data: str) -> dict[str, Any]:
        # Its own window is often 4,096 tokens, and it drops what does not fit without a word.
        needed = len((system + data).encode(errors="replace")) // _BYTES_PER_TOKEN
        fitting = (size for size in _OLLAMA_WINDOWS if size >= needed + _REPLY_TOKENS)
        window = next(fitting, _OLLAMA_WINDOWS[-1])
        return {
            "model": model,
            "messages": _messages(system, data),
            "stream": False,
            "format": "json",
            "options": {"num_ctx": window, "num_predict": _REPLY_TOKENS},
        }

    def reply(self, body: Any) -> Reply:
        return Reply(_text(body["message"]["content"]), cut_off=body.get("done_reason") == "length")


APIS: dict[str, Api] = {"anthropic": Anthropic(), "openai": OpenAi(), "ollama": Ollama()}


def _messages(system: str, data: str) -> list[dict[str, str]]:
    return [{"role": "system", "content": system}, {"role": "user", "content": data}]


def _text(content: Any) -> str:
    """Return the text of a message's content, without the model's thinking.

    Content is a string, null, or a list of blocks.
    """
    if isinstance(content, str):
        return content
    return "".join(block["text"] for block in content or () if block["type"] == "text")
