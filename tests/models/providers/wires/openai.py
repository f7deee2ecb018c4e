"""OpenAI's Chat Completions and Responses APIs, Azure's deployments, and a compatible server."""

import json
from uuid import uuid4

from langchain_openai import AzureChatOpenAI, ChatOpenAI

from .base import (
    TOOL_NAME,
    WAIT,
    Raw,
    Refused,
    Request,
    Wire,
    halves,
    objects_in,
    server_events,
    text_in,
)
from provider import refuses

MESSAGE_FIELDS = {"role", "content", "name", "tool_calls", "tool_call_id", "refusal"}


class _OpenAI(Wire):
    package = "langchain-openai"
    key_variable = "OPENAI_API_KEY"
    rates = (0.25, 2, 0.025, None)

    def environment(self):
        return {"OPENAI_BASE_URL": self.url, "OPENAI_API_KEY": self.key}

    def chat(self, **fields):
        return ChatOpenAI(
            model=self.model, base_url=self.url, api_key=self.key, max_retries=0, **fields
        )

    def invalid(self, message, **about):
        return refuses(400, message, type="invalid_request_error", **about)

    def bad_key(self):
        return refuses(401, f"Incorrect API key provided: {self.key}.", code="invalid_api_key")

    def rate_limit(self):
        headers = {"x-ratelimit-remaining-requests": 99, "x-ratelimit-reset-requests": "6m0s"}
        headers |= {"x-ratelimit-remaining-tokens": 0, "x-ratelimit-reset-tokens": f"{WAIT}s"}
        message = "Rate limit reached on tokens per min (TPM)."
        return refuses(429, message, headers, type="tokens", code="rate_limit_exceeded")

    def busy(self):
        return refuses(503, "The engine is currently overloaded.", type="server_error")

    def too_long(self, tokens):
        message = f"Input tokens exceed the configured limit of {self.window} tokens."
        return self.invalid(message, param="messages", code="context_length_exceeded")

    def check_options(self, body, tools, schema):
        self.require(
            (temperature := body.get("temperature") or 0) <= self.hottest,
            f"Invalid 'temperature': decimal above maximum value. Expected a value <= 2, but got "
            f"{temperature} instead.",
            param="temperature",
            code="decimal_above_max_value",
        )
        self.require(all(map(TOOL_NAME.fullmatch, tools)), "Invalid 'tools[0].function.name'.")
        self.require("cache_control" not in json.dumps(body), "Unknown parameter: cache_control.")
        for one in objects_in(schema["schema"]) if schema and schema.get("strict") else ():
            is_closed = one.get("additionalProperties") is False
            is_strict = is_closed and one.get("required") == [*one["properties"]]
            self.require(is_strict, f"Invalid schema for response_format '{schema['name']}'.")


class ChatCompletions(_OpenAI):
    title = "OpenAI, Chat Completions"
    name = "openai:gpt-5-mini"
    path = "/v1/chat/completions"
    limit_name = "max_completion_tokens"
    message_fields = MESSAGE_FIELDS

    def read(self, path, body):
        if path.partition("?")[0] != self.path:
            raise Refused(refuses(404, "Invalid URL."))
        self.check_limit(body)
        tools = [tool["function"]["name"] for tool in body.get("tools", ())]
        schema = body.get("response_format", {}).get("json_schema")
        self.check_options(body, tools, schema)
        self.require(body.get("stream") or "stream_options" not in body, "stream_options?")
        waiting = []
        for message in body["messages"]:
            self.require(message.keys() <= self.message_fields, f"Unknown parameter in {message}.")
            if message["role"] == "tool":
                self.require(message["tool_call_id"] in waiting, "Invalid 'tool_call_id'.")
                waiting.remove(message["tool_call_id"])
            else:
                self.require(not waiting, "An assistant message's 'tool_calls' need responses.")
                waiting = [call["id"] for call in message.get("tool_calls", ())]
        results = [text_in(m["content"]) for m in body["messages"] if m["role"] == "tool"]
        return Request(
            body,
            body.get("stream", False),
            body.get(self.limit_name),
            body.get("temperature"),
            schema and schema["schema"],
            tools,
            results,
            body["messages"],
        )

    def check_limit(self, body):
        self.require(
            "max_tokens" not in body,
            "Unsupported parameter: 'max_tokens' is not supported with this model. "
            "Use 'max_completion_tokens' instead.",
            param="max_tokens",
            code="unsupported_parameter",
        )

    def whole(self, reply, request):
        message = {"role": "assistant", "content": reply.text or None, **self.reasoning(reply)}
        if reply.calls:
            message["tool_calls"] = [
                {"id": id, "type": "function", "function": {"name": n, "arguments": json.dumps(a)}}
                for id, n, a in reply.calls_with_ids("call_")
            ]
        choice = {"index": 0, "message": message, "finish_reason": self.reason(reply)}
        return Raw(self.head("chat.completion") | {"choices": [choice], "usage": self.usage(reply)})

    def stream(self, reply, request):
        deltas = [{"role": "assistant", "content": "", **self.reasoning(reply)}]
        deltas += [{"content": piece} for piece in reply.pieces]
        for at, (id, name, given) in enumerate(reply.calls_with_ids("call_")):
            opening = {"id": id, "type": "function", "function": {"name": name, "arguments": ""}}
            parts = [opening, *({"function": {"arguments": half}} for half in halves(given))]
            deltas += [{"tool_calls": [{"index": at, **part}]} for part in parts]
        events = [{"choices": [{"index": 0, "delta": delta}]} for delta in deltas]
        if reply.end:
            last = {"index": 0, "delta": {}, "finish_reason": self.reason(reply)}
            events.append({"choices": [last]})
            if request.body.get("stream_options", {}).get("include_usage"):
                events.append({"choices": [], "usage": self.usage(reply)})
        head = self.head("chat.completion.chunk")
        return server_events([head | event for event in events], done=bool(reply.end))

    def head(self, kind):
        return {"id": f"chatcmpl-{uuid4().hex}", "object": kind, "created": 0, "model": self.model}

    def reasoning(self, reply):
        return {}

    def reason(self, reply):
        ends = {"stop": "tool_calls" if reply.calls else "stop", "filtered": "content_filter"}
        return ends.get(reply.end, reply.end)

    def usage(self, reply):
        return {
            "prompt_tokens": reply.read,
            "completion_tokens": reply.written,
            "total_tokens": reply.read + reply.written,
            "prompt_tokens_details": {"cached_tokens": reply.cached},
        }


class Azure(ChatCompletions):
    title = "Azure OpenAI"
    name = "azure_openai:gpt-5-mini"
    key_variable = "AZURE_OPENAI_API_KEY"
    version = "2025-04-01-preview"

    @property
    def path(self):
        return f"/openai/deployments/{self.model}/chat/completions"

    def environment(self):
        address = {"AZURE_OPENAI_ENDPOINT": self.root, "OPENAI_API_VERSION": self.version}
        return address | {"AZURE_OPENAI_API_KEY": self.key}

    def chat(self, **fields):
        return AzureChatOpenAI(
            azure_deployment=self.model,
            azure_endpoint=self.root,
            api_version=self.version,
            api_key=self.key,
            max_retries=0,
            **fields,
        )

    def bad_key(self):
        return refuses(401, "Access denied due to invalid subscription key.", code="401")

    def rate_limit(self):
        message = (
            "Requests have exceeded token rate limit of your current pricing tier. Please retry "
            f"after {WAIT} seconds. Please go here: https://aka.ms/oai/quotaincrease."
        )
        return refuses(429, message, {"Retry-After": WAIT}, code="429")


class Compatible(ChatCompletions):
    """As DeepSeek, which wants its reasoning back, and does not know the limit's new name."""

    title = "OpenAI-compatible servers"
    name = "deepseek-reasoner"
    package = ""
    limit_name = "max_tokens"
    message_fields = MESSAGE_FIELDS | {"reasoning_content"}
    rates = None
    chat = None

    def check_limit(self, body):
        for message in body["messages"]:
            is_whole = "tool_calls" not in message or "reasoning_content" in message
            self.require(is_whole, "Missing `reasoning_content` field in the assistant message.")

    def reasoning(self, reply):
        return {"reasoning_content": reply.thought or "Hm."}


class Responses(_OpenAI):
    title = "OpenAI, Responses"
    name = "openai:gpt-5-codex"
    rates = (1.25, 10, 0.125, None)

    def read(self, path, body):
        if path != "/v1/responses":
            return self.read_other(path, body)
        for name in body.keys() & {"max_tokens", "max_completion_tokens", "stream_options"}:
            self.require(False, f"Unknown parameter: '{name}'.", param=name)
        tools = [tool["name"] for tool in body.get("tools", ())]
        schema = body.get("text", {}).get("format")
        self.check_options(body, tools, schema)
        items = body["input"]
        kinds = [item.get("type") for item in items]
        if "function_call" in kinds:
            message = "Item of type 'function_call' was provided without its 'reasoning' item."
            self.require("reasoning" in kinds[: kinds.index("function_call")], message)
        outputs = [item for item in items if item.get("type") == "function_call_output"]
        called = [item["call_id"] for item in items if item.get("type") == "function_call"]
        self.require([o["call_id"] for o in outputs] == called, "No tool output found for a call.")
        return Request(
            body,
            body.get("stream", False),
            body.get("max_output_tokens"),
            body.get("temperature"),
            schema and schema["schema"],
            tools,
            [text_in(output["output"]) for output in outputs],
            items,
        )

    def read_other(self, path, body):
        message = "This model is only supported in v1/responses and not in v1/chat/completions."
        raise Refused(refuses(404, message, type="invalid_request_error", param="model"))

    def whole(self, reply, request):
        return Raw(self.response(reply))

    def stream(self, reply, request):
        response = self.response(reply)
        started = response | {"status": "in_progress", "incomplete_details": None}
        events = [{"type": "response.created", "response": started | {"output": [], "usage": None}}]
        for at, item in enumerate(response["output"]):
            where = {"output_index": at, "item_id": item["id"]}
            empty = {"message": {"content": []}, "function_call": {"arguments": ""}}
            opened = item | empty.get(item["type"], {})
            events.append({"type": "response.output_item.added", "item": opened, **where})
            if item["type"] == "message":
                delta = {"type": "response.output_text.delta", "content_index": 0, **where}
                events += [delta | {"delta": piece} for piece in reply.pieces]
            elif item["type"] == "function_call":
                delta = {"type": "response.function_call_arguments.delta", **where}
                events += [delta | {"delta": h} for h in halves(json.loads(item["arguments"]))]
            if reply.end:
                events.append({"type": "response.output_item.done", "item": item, **where})
        if reply.end:
            events.append({"type": f"response.{response['status']}", "response": response})
        numbered = [event | {"sequence_number": at} for at, event in enumerate(events)]
        return server_events(numbered, named=True)

    def response(self, reply):
        output = [{"type": "reasoning", "id": f"rs_{uuid4().hex}", "summary": []}]
        if reply.text:
            content = [{"type": "output_text", "text": reply.text, "annotations": []}]
            said = {"role": "assistant", "status": "completed", "content": content}
            output.append({"type": "message", "id": f"msg_{uuid4().hex}", **said})
        for id, name, given in reply.calls_with_ids("call_"):
            call = {"call_id": id, "name": name, "arguments": json.dumps(given)}
            output.append({"type": "function_call", "id": f"fc_{id}", **call})
        cause = {"length": "max_output_tokens", "filtered": "content_filter"}.get(reply.end)
        return {
            "id": f"resp_{uuid4().hex}",
            "object": "response",
            "created_at": 0,
            "model": self.model,
            "status": "incomplete" if cause else "completed",
            "incomplete_details": cause and {"reason": cause},
            "output": output,
            "parallel_tool_calls": True,
            "tool_choice": "auto",
            "tools": [],
            "usage": {
                "input_tokens": reply.read,
                "input_tokens_details": {"cached_tokens": reply.cached},
                "output_tokens": reply.written,
                "output_tokens_details": {"reasoning_tokens": reply.written // 2},
                "total_tokens": reply.read + reply.written,
            },
        }
