"""Judges exchanges with a model API by the provider's own SDK. It takes a JSON file of cases.

A case's `request` must fit the SDK's types, with no unknown field. Its `stream` must parse, and
add up to its `answer` or report its `error`. No request leaves the process.
"""

import json
import sys
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

import anthropic
import httpx2
import openai
from anthropic.types import message_create_params
from openai.lib.streaming.chat import ChatCompletionStreamState
from openai.types.chat import ChatCompletion, completion_create_params
from openai.types.responses import Response, response_create_params
from pydantic import BaseModel, ConfigDict, TypeAdapter

# DeepSeek's addition to Chat Completions, which goes back only to a server that sent it.
EXTENSION = "reasoning_content"

PARAMS: dict[tuple[str, bool], type] = {
    ("Chat", True): completion_create_params.CompletionCreateParamsStreaming,
    ("Chat", False): completion_create_params.CompletionCreateParamsNonStreaming,
    ("Responses", True): response_create_params.ResponseCreateParamsStreaming,
    ("Responses", False): response_create_params.ResponseCreateParamsNonStreaming,
    ("Messages", True): message_create_params.MessageCreateParamsStreaming,
    ("Messages", False): message_create_params.MessageCreateParamsNonStreaming,
}


@cache
def adapter(api: str, streamed: bool) -> TypeAdapter[Any]:
    # A TypedDict takes its settings from a type around it.
    around: Any = tuple
    return TypeAdapter(
        around[PARAMS[api, streamed]],
        config=ConfigDict(extra="forbid", arbitrary_types_allowed=True),
    )


def exhaust(value: object) -> object:
    """The SDKs declare lists as `Iterable`, which pydantic checks only as they are read."""
    if isinstance(value, dict):
        return {name: exhaust(field) for name, field in value.items()}
    if isinstance(value, list | tuple | Iterator):
        return [exhaust(item) for item in value]
    return value


def check_request(api: str, request: dict[str, Any]) -> None:
    for message in request.get("messages", []):
        message.pop(EXTENSION, None)
    exhaust(adapter(api, request.get("stream", False)).validate_python((request,)))


def options(stream: str) -> dict[str, Any]:
    response = httpx2.Response(
        200, headers={"content-type": "text/event-stream"}, content=stream.encode()
    )
    return {
        "api_key": "none",
        "base_url": "http://127.0.0.1",
        "http_client": httpx2.Client(transport=httpx2.MockTransport(lambda _: response)),
        "_strict_response_validation": True,
    }


def read_chat(stream: str) -> BaseModel:
    state: ChatCompletionStreamState[Any] = ChatCompletionStreamState()
    for chunk in openai.OpenAI(**options(stream)).chat.completions.create(
        model="m", messages=[], stream=True
    ):
        state.handle_chunk(chunk)
    return state.current_completion_snapshot


def read_responses(stream: str) -> BaseModel:
    with openai.OpenAI(**options(stream)).responses.stream(model="m", input="") as events:
        for event in events:
            if event.type == "error":
                raise openai.OpenAIError(event.message)
            if event.type == "response.failed":
                raise openai.OpenAIError(event.response.error)
            if event.type == "response.completed" or event.type == "response.incomplete":
                return event.response
    raise ValueError("the stream has no end")


def read_messages(stream: str) -> BaseModel:
    with anthropic.Anthropic(**options(stream)).messages.stream(
        model="m", max_tokens=1, messages=[]
    ) as events:
        return events.get_final_message()


READERS: dict[str, tuple[Callable[[str], BaseModel], type[BaseModel]]] = {
    "Chat": (read_chat, ChatCompletion),
    "Responses": (read_responses, Response),
    "Messages": (read_messages, anthropic.types.Message),
}


def holds(found: Any, expected: Any) -> bool:
    """Whether `found` has all of `expected`. The SDKs add fields, and read no text as empty."""
    if isinstance(expected, dict):
        return isinstance(found, dict) and all(
            holds(found.get(name), field) for name, field in expected.items()
        )
    if isinstance(expected, list):
        return (
            isinstance(found, list)
            and len(found) == len(expected)
            and all(map(holds, found, expected))
        )
    return bool(found == expected or (expected is None and found == ""))


def check(case: dict[str, Any]) -> None:
    read, answer_type = READERS[case["api"]]
    try:
        found = read(case["stream"]).model_dump(warnings=False)
    except (openai.OpenAIError, anthropic.AnthropicError) as error:
        if "error" in case and case["error"] in str(error):
            return
        raise
    if "error" in case or not holds(found, case["answer"]):
        raise ValueError(f"the stream gives {found}")
    answer_type.model_validate(case["answer"])
    check_request(case["api"], case["request"])


def main() -> None:
    cases = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))
    for case in cases:
        check(case)
    print(f"{len(cases)} cases pass")


if __name__ == "__main__":
    main()
