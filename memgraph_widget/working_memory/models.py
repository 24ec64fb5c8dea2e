"""Models for ``Context.turn``: one for OpenAI-compatible servers, and a scripted one for trying things."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

from ..base.errors import MemoryGraphError, OptionError, missing_extra
from .reply import Answer

_UNFINISHED = {
    "length": "The reply was cut off at the limit on tokens (finish_reason: length).",
    "content_filter": "The server's content filter held back the reply (finish_reason: content_filter).",
    "abort": "The server broke off the reply (finish_reason: abort).",
    "error": "The server failed during the reply (finish_reason: error).",
}
"""Servers have many words for a normal end, so it is the bad ends that are listed."""


class ScriptedModel:
    """Gives the replies that you wrote, in order, whatever it is asked. Its turns are labelled as scripted.

    >>> from memgraph_widget.context import ScriptedModel
    >>> ScriptedModel([{"say": "Hello."}])("any prompt")
    {'say': 'Hello.'}
    """

    name = "scripted (not a real model)"

    def __init__(self, replies: Iterable[str | Mapping[str, Any]]) -> None:
        if isinstance(replies, str | Mapping):
            raise OptionError("ScriptedModel takes a list of replies.")
        self._replies = iter(replies)

    def __call__(self, prompt: str) -> str | Mapping[str, Any]:
        try:
            return next(self._replies)
        except StopIteration:
            raise MemoryGraphError("The scripted model has no replies left.") from None


class OpenAIModel:
    """A chat model behind OpenAI's API, or behind any server that speaks it, such as Ollama or vLLM.

    ``timeout`` is in seconds for each try. Further options, such as ``temperature``, go into each request.
    With ``base_url``, no key or header is taken from the environment, since those are meant for OpenAI.

    >>> from memgraph_widget.context import OpenAIModel
    >>> OpenAIModel("llama3.2", base_url="http://localhost:11434/v1", temperature=0)
    <OpenAIModel llama3.2>
    """

    def __init__(
        self,
        name: str,
        *,
        base_url: str | None = None,
        api_key: str | None = None,
        timeout: float = 120,
        retries: int = 2,
        **request: Any,
    ) -> None:
        if taken := request.keys() & {"model", "messages", "stream"}:
            raise OptionError(f"OpenAIModel sets {', '.join(sorted(taken))} itself.")
        self.name, self._request = name, request
        self._settings: dict[str, Any] = {
            "base_url": base_url,
            "api_key": api_key or ("none" if base_url else None),
            "timeout": timeout,
            "max_retries": retries,
        }
        self._client: Any = None

    def __call__(self, prompt: str) -> str:
        try:
            import openai
        except ImportError as error:
            raise missing_extra("OpenAIModel", "openai") from error
        try:
            self._client = self._client or openai.OpenAI(
                **self._settings, default_headers=self._headers(openai.Omit())
            )
            messages = [{"role": "user", "content": prompt}]
            response = self._client.chat.completions.create(
                model=self.name, messages=messages, **self._request
            )
        except openai.APITimeoutError as error:
            raise self._failure(f"gave no answer within {self._settings['timeout']} seconds") from error
        except openai.APIConnectionError as error:
            raise self._failure(f"could not be reached: {error.__cause__ or error}") from error
        except openai.APIStatusError as error:
            raise self._failure(f"answered with status {error.status_code}: {error.body!s:.300}") from error
        except (openai.OpenAIError, ValueError) as error:
            raise self._failure(f"failed: {error}") from error
        try:
            choice = response.choices[0]
            answer = Answer(choice.message.content or choice.message.refusal or "")
            answer.fault = _UNFINISHED.get(choice.finish_reason)
            if choice.message.refusal and not choice.message.content:
                answer.fault = f"The model declined to answer: {choice.message.refusal}"
        except (AttributeError, IndexError, TypeError) as error:
            raise self._failure(f"sent something that is no chat completion: {response!s:.200}") from error
        counts = {
            name: getattr(response.usage, name, None) for name in ("prompt_tokens", "completion_tokens")
        }
        answer.usage = {name: count for name, count in counts.items() if isinstance(count, int)} or None
        return answer

    def _headers(self, omit: object) -> dict[str, Any]:
        """The client has no switch to ignore the environment, so each header from there is overridden."""
        if not self._settings["base_url"]:
            return {}
        lines = os.environ.get("OPENAI_CUSTOM_HEADERS", "").split("\n")
        names = [line.partition(":")[0].strip() for line in lines if ":" in line]
        # Older clients would send a second spelling of this header beside their own.
        names = ["Authorization" if name.lower() == "authorization" else name for name in names]
        own = {"authorization": f"Bearer {self._settings['api_key']}", "content-type": "application/json"}
        return {
            name: own.get(name.lower(), omit) for name in [*names, "OpenAI-Organization", "OpenAI-Project"]
        }

    def _failure(self, cause: str) -> MemoryGraphError:
        return MemoryGraphError(f"The model {self.name} {cause.rstrip('.')}.")

    def __repr__(self) -> str:
        return f"<OpenAIModel {self.name}>"
