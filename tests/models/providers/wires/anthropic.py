"""Anthropic's Messages API."""

from uuid import uuid4

from langchain_anthropic import ChatAnthropic

from .base import (
    SIGNATURE,
    TOOL_NAME,
    WAIT,
    Raw,
    Request,
    Wire,
    halves,
    objects_in,
    server_events,
    text_in,
)

FIELDS = {"model", "max_tokens", "messages", "system", "temperature", "tools", "tool_choice"}
FIELDS |= {"stream", "thinking", "output_config", "stop_sequences", "anthropic_version"}


class Messages(Wire):
    """The body of a request and of a reply, which Bedrock's InvokeModel shares."""

    needs_marks = True
    hottest = 1

    def read_message(self, body, streamed):
        for name in body.keys() - FIELDS:
            self.require(False, f"{name}: Extra inputs are not permitted")
        self.require("max_tokens" in body, "max_tokens: Field required")
        self.require(body.get("temperature", 0) <= self.hottest, "temperature: range: 0..1")
        if budget := body.get("thinking", {}).get("budget_tokens"):
            message = "`max_tokens` must be greater than `thinking.budget_tokens`."
            self.require(body["max_tokens"] > budget, message)
        tools = [tool["name"] for tool in body.get("tools", ())]
        self.require(all(map(TOOL_NAME.fullmatch, tools)), "tools.0.custom.name: String should")
        schema = body.get("output_config", {}).get("format", {}).get("schema")
        is_closed = all(one.get("additionalProperties") is False for one in objects_in(schema))
        self.require(is_closed, "output_config.format.schema: 'additionalProperties' must be false")
        results, waiting = [], []
        for message in body["messages"]:
            self.require(message["role"] in ("user", "assistant"), "Unexpected role.")
            blocks = message["content"]
            blocks = [{"type": "text", "text": blocks}] if isinstance(blocks, str) else blocks
            answers = [block for block in blocks if block["type"] == "tool_result"]
            told = "`tool_use` ids were found without `tool_result` blocks immediately after."
            self.require([answer["tool_use_id"] for answer in answers] == waiting, told)
            results += [text_in(answer["content"]) for answer in answers]
            waiting = [block["id"] for block in blocks if block["type"] == "tool_use"]
            self.check_blocks(blocks, needs_thought=bool(waiting and budget))
        prompt = [body.get("system"), body["messages"]]
        limit, temperature = body["max_tokens"], body.get("temperature")
        request = Request(body, streamed, limit, temperature, schema, tools, results, prompt)
        self.require(request.marks <= 4, "A maximum of 4 blocks with cache_control is allowed.")
        return request

    def check_blocks(self, blocks, needs_thought):
        told = "Expected `thinking` or `redacted_thinking`, but found `tool_use`."
        self.require(not needs_thought or blocks[0]["type"] == "thinking", told)
        for block in blocks:
            kind = block["type"]
            self.require(kind in ("text", "thinking", "tool_use", "tool_result", "image"), kind)
            self.require("index" not in block, "index: Extra inputs are not permitted")
            self.require(kind != "text" or block["text"].strip(), "text blocks must be non-empty")
            is_signed = kind != "thinking" or block.get("signature") == SIGNATURE
            self.require(is_signed, "Invalid `signature` in `thinking` block")

    def message(self, reply, request):
        blocks = []
        if reply.thought and "thinking" in request.body:
            blocks.append({"type": "thinking", "thinking": reply.thought, "signature": SIGNATURE})
        blocks += [{"type": "text", "text": reply.text}] if reply.text else []
        for id, name, given in reply.calls_with_ids("toolu_"):
            blocks.append({"type": "tool_use", "id": id, "name": name, "input": given})
        ends = {"stop": "tool_use" if reply.calls else "end_turn"}
        ends |= {"length": "max_tokens", "filtered": "refusal"}
        return {
            "id": f"msg_{uuid4().hex}",
            "type": "message",
            "role": "assistant",
            "model": self.model,
            "content": blocks,
            "stop_reason": ends.get(reply.end),
            "stop_sequence": None,
            "usage": {
                "input_tokens": reply.read - reply.cached - reply.stored,
                "cache_read_input_tokens": reply.cached,
                "cache_creation_input_tokens": reply.stored,
                "cache_creation": {
                    "ephemeral_5m_input_tokens": reply.stored,
                    "ephemeral_1h_input_tokens": 0,
                },
                "output_tokens": reply.written,
            },
        }

    def events(self, reply, request):
        message = self.message(reply, request)
        usage = message["usage"]
        opened = {"content": [], "stop_reason": None, "usage": usage | {"output_tokens": 1}}
        yield {"type": "message_start", "message": message | opened}
        for at, block in enumerate(message["content"]):
            if block["type"] == "text":
                empty, deltas = {"text": ""}, [("text_delta", "text", p) for p in reply.pieces]
            elif block["type"] == "thinking":
                empty = {"thinking": "", "signature": ""}
                deltas = [(f"{key}_delta", key, block[key]) for key in empty]
            else:
                empty = {"input": {}}
                deltas = [("input_json_delta", "partial_json", h) for h in halves(block["input"])]
            yield {"type": "content_block_start", "index": at, "content_block": block | empty}
            for kind, key, value in deltas:
                delta = {"type": kind, key: value}
                yield {"type": "content_block_delta", "index": at, "delta": delta}
            yield {"type": "content_block_stop", "index": at}
        if reply.end:
            ending = {"stop_reason": message["stop_reason"], "stop_sequence": None}
            totals = {name: count for name, count in usage.items() if name != "cache_creation"}
            yield {"type": "message_delta", "delta": ending, "usage": totals}
            yield {"type": "message_stop"}


class Anthropic(Messages):
    title = "Anthropic"
    name = "anthropic:claude-haiku-4-5"
    package = "langchain-anthropic"
    key_variable = "ANTHROPIC_API_KEY"
    rates = (1, 5, 0.1, 1.25)
    thinks = {"thinking": {"type": "enabled", "budget_tokens": 8_000}}  # noqa: RUF012

    def environment(self):
        return {"ANTHROPIC_BASE_URL": self.root, "ANTHROPIC_API_KEY": self.key}

    def chat(self, **fields):
        return ChatAnthropic(
            model=self.model, base_url=self.root, api_key=self.key, max_retries=0, **fields
        )

    def error(self, status, kind, message, headers=None):
        body = {"type": "error", "error": {"type": kind, "message": message}}
        return Raw(body, status, headers or {})

    def invalid(self, message):
        return self.error(400, "invalid_request_error", message)

    def bad_key(self):
        return self.error(401, "authentication_error", "invalid x-api-key")

    def rate_limit(self):
        message = (
            "This request would exceed the rate limit for your organization of 50,000 input "
            "tokens per minute. Please reduce the prompt length, or try again later."
        )
        return self.error(429, "rate_limit_error", message, {"retry-after": WAIT})

    def busy(self):
        return self.error(529, "overloaded_error", "Overloaded")

    def too_long(self, tokens):
        return self.invalid(f"prompt is too long: {tokens} tokens > {self.window} maximum")

    def read(self, path, body):
        self.require(path.partition("?")[0] == "/v1/messages", "Not found")
        return self.read_message(body, body.get("stream", False))

    def whole(self, reply, request):
        return Raw(self.message(reply, request))

    def stream(self, reply, request):
        return server_events(self.events(reply, request), named=True)
