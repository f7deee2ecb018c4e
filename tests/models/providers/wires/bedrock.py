"""Bedrock's Converse and InvokeModel APIs, whose streams are in AWS's binary event format."""

import json
import struct
from base64 import b64encode
from zlib import crc32

from langchain_aws import ChatBedrock, ChatBedrockConverse

from .anthropic import Messages
from .base import SIGNATURE, TOOL_NAME, Raw, Request, Wire, halves, text_in

MODEL = "us.anthropic.claude-haiku-4-5-20251001-v1:0"


def event_stream(events):
    """Frame each pair of a kind and a payload, with the two checksums that the SDK verifies."""
    frames = []
    for kind, payload in events:
        is_error = kind.endswith("Exception")
        named = {":exception-type" if is_error else ":event-type": kind}
        named |= {":message-type": "exception" if is_error else "event"}
        headers = b"".join(
            struct.pack("B", len(name)) + name.encode() + struct.pack(">BH", 7, len(v)) + v.encode()
            for name, v in (named | {":content-type": "application/json"}).items()
        )
        body = json.dumps(payload).encode()
        prelude = struct.pack(">II", 16 + len(headers) + len(body), len(headers))
        frame = prelude + struct.pack(">I", crc32(prelude)) + headers + body
        frames.append(frame + struct.pack(">I", crc32(frame)))
    return Raw(b"".join(frames), headers={"Content-Type": "application/vnd.amazon.eventstream"})


class _Bedrock(Wire):
    package = "langchain-aws"
    key_variable = "AWS_ACCESS_KEY_ID"
    rates = (1.1, 5.5, 0.11, 1.375)
    says_wait = False
    needs_marks = True
    hottest = 1

    def __init__(self):
        super().__init__()
        self.clients = {}

    def environment(self):
        keys = {"AWS_ACCESS_KEY_ID": self.key, "AWS_SECRET_ACCESS_KEY": "not-a-real-secret"}
        return keys | {"AWS_ENDPOINT_URL": self.root, "AWS_REGION": "us-east-1"}

    def chat(self, **fields):
        chat = self.chat_class(
            model=self.model,
            endpoint_url=self.root,
            region_name="us-east-1",
            aws_access_key_id=self.key,
            aws_secret_access_key="not-a-real-secret",
            max_retries=0,
            **self.clients | fields,
        )
        # The SDK takes a quarter of a second to make these.
        self.clients = {"client": chat.client, "bedrock_client": chat.bedrock_client}
        return chat

    def error(self, status, kind, message):
        return Raw({"message": message}, status, {"x-amzn-ErrorType": kind})

    def invalid(self, message):
        return self.error(400, "ValidationException", message)

    def bad_key(self):
        message = "The security token included in the request is invalid."
        return self.error(403, "UnrecognizedClientException", message)

    def rate_limit(self):
        message = "Too many tokens, please wait before trying again."
        return self.error(429, "ThrottlingException", message)

    def busy(self):
        message = "Bedrock is unable to process your request."
        return self.error(503, "ServiceUnavailableException", message)

    def too_long(self, tokens):
        return self.invalid("Input is too long for requested model.")


class BedrockConverse(_Bedrock):
    title = "Bedrock, Converse"
    name = f"bedrock_converse:{MODEL}"
    chat_class = ChatBedrockConverse
    thinks = {  # noqa: RUF012
        "additional_model_request_fields": {"thinking": {"type": "enabled", "budget_tokens": 8_000}}
    }

    def read(self, path, body):
        self.require(path.endswith(("/converse", "/converse-stream")), "Unknown operation.")
        config = body.get("inferenceConfig", {})
        self.require(
            config.get("temperature", 0) <= 1,
            "Value at 'inferenceConfig.temperature' failed to satisfy constraint: Member must "
            "have value less than or equal to 1",
        )
        thinking = body.get("additionalModelRequestFields", {}).get("thinking")
        has_room = not thinking or config["maxTokens"] > thinking["budget_tokens"]
        self.require(has_room, "`max_tokens` must be greater than `thinking.budget_tokens`.")
        tools = [tool["toolSpec"]["name"] for tool in body.get("toolConfig", {}).get("tools", ())]
        self.require(all(map(TOOL_NAME.fullmatch, tools)), "toolSpec.name failed a constraint.")
        results, waiting = [], []
        for at, message in enumerate(body["messages"]):
            told = "A conversation must alternate between user and assistant roles."
            self.require(message["role"] == ("user", "assistant")[at % 2], told)
            blocks = message["content"]
            answers = [block["toolResult"] for block in blocks if "toolResult" in block]
            self.require(
                [a["toolUseId"] for a in answers] == waiting, "Expected toolResult blocks."
            )
            results += [text_in(answer["content"]) for answer in answers]
            waiting = [block["toolUse"]["toolUseId"] for block in blocks if "toolUse" in block]
            thought = blocks[0].get("reasoningContent", {}).get("reasoningText", {})
            is_signed = not (waiting and thinking) or thought.get("signature") == SIGNATURE
            self.require(is_signed, "Expected `thinking` or `redacted_thinking`.")
        form = body.get("outputConfig", {}).get("textFormat")
        request = Request(
            body,
            path.endswith("-stream"),
            config.get("maxTokens"),
            config.get("temperature"),
            form and json.loads(form["structure"]["jsonSchema"]["schema"]),
            tools,
            results,
            [body.get("system"), body["messages"]],
        )
        told = "You invoked an unsupported model or your request did not allow prompt caching."
        self.require("claude" in path or not request.marks, told)
        return request

    def whole(self, reply, request):
        message = {"role": "assistant", "content": self.blocks(reply, request)}
        ending = {"stopReason": self.reason(reply), **self.totals(reply)}
        return Raw({"output": {"message": message}, **ending})

    def stream(self, reply, request):
        events = [("messageStart", {"role": "assistant"})]
        for at, block in enumerate(self.blocks(reply, request)):
            where = {"contentBlockIndex": at}
            if call := block.get("toolUse"):
                start = {"toolUse": {"toolUseId": call["toolUseId"], "name": call["name"]}}
                events.append(("contentBlockStart", {"start": start, **where}))
                deltas = [{"toolUse": {"input": half}} for half in halves(call["input"])]
            elif "text" in block:
                deltas = [{"text": piece} for piece in reply.pieces]
            else:
                thought = block["reasoningContent"]["reasoningText"]
                deltas = [{"reasoningContent": {key: value}} for key, value in thought.items()]
            events += [("contentBlockDelta", {"delta": delta, **where}) for delta in deltas]
            events.append(("contentBlockStop", where))
        if reply.end:
            events.append(("messageStop", {"stopReason": self.reason(reply)}))
            events.append(("metadata", self.totals(reply)))
        return event_stream(events)

    def blocks(self, reply, request):
        blocks = []
        if reply.thought and "additionalModelRequestFields" in request.body:
            thought = {"text": reply.thought, "signature": SIGNATURE}
            blocks.append({"reasoningContent": {"reasoningText": thought}})
        blocks += [{"text": reply.text}] if reply.text else []
        for id, name, given in reply.calls_with_ids("tooluse_"):
            blocks.append({"toolUse": {"toolUseId": id, "name": name, "input": given}})
        return blocks

    def reason(self, reply):
        ends = {"length": "max_tokens", "filtered": "guardrail_intervened"}
        return ends.get(reply.end, "tool_use" if reply.calls else "end_turn")

    def totals(self, reply):
        usage = {
            "inputTokens": reply.read - reply.cached - reply.stored,
            "outputTokens": reply.written,
            "totalTokens": reply.read + reply.written,
            "cacheReadInputTokens": reply.cached,
            "cacheWriteInputTokens": reply.stored,
        }
        return {"usage": usage, "metrics": {"latencyMs": 1}}


class BedrockInvoke(_Bedrock, Messages):
    title = "Bedrock, InvokeModel"
    name = f"bedrock:{MODEL}"
    chat_class = ChatBedrock
    enforces_schema = False
    thinks = {"model_kwargs": {"thinking": {"type": "enabled", "budget_tokens": 8_000}}}  # noqa: RUF012

    def read(self, path, body):
        self.require(path.endswith(("/invoke", "/invoke-with-response-stream")), "Unknown path.")
        self.require("stream" not in body, "stream: Extra inputs are not permitted")
        return self.read_message(body, path.endswith("-stream"))

    def whole(self, reply, request):
        message = self.message(reply, request)
        counts = {"input": message["usage"]["input_tokens"], "output": reply.written}
        counts |= {"cache-read-input": reply.cached, "cache-write-input": reply.stored}
        return Raw(message, 200, {f"x-amzn-bedrock-{n}-token-count": c for n, c in counts.items()})

    def stream(self, reply, request):
        events = [*self.events(reply, request)]
        if reply.end:
            events[-1]["amazon-bedrock-invocationMetrics"] = {
                "inputTokenCount": reply.read - reply.cached - reply.stored,
                "outputTokenCount": reply.written,
                "cacheReadInputTokenCount": reply.cached,
                "cacheWriteInputTokenCount": reply.stored,
            }
        encoded = (b64encode(json.dumps(event).encode()).decode() for event in events)
        return event_stream(("chunk", {"bytes": one}) for one in encoded)
