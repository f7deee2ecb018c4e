"""Ollama's own chat API, which never refuses a long prompt."""

import json

from langchain_ollama import ChatOllama

from .base import Raw, Request, Wire


class Ollama(Wire):
    title = "Ollama"
    # DeepSeek's API has a model of this name, with a price.
    name = "ollama:deepseek-r1"
    package = "langchain-ollama"
    key_variable = ""
    rates = None
    says_wait = has_keys = has_filter = has_cache = False
    hottest = None
    thinks = {"reasoning": True}  # noqa: RUF012

    def environment(self):
        return {"OLLAMA_HOST": self.root}

    def chat(self, **fields):
        return ChatOllama(model=self.model, base_url=self.root, **fields)

    def invalid(self, message):
        return Raw({"error": message}, 400)

    def rate_limit(self):
        return Raw({"error": "too many concurrent requests"}, 429)

    def busy(self):
        return Raw({"error": "server busy, please try again."}, 503)

    def read(self, path, body):
        self.require(path == "/api/chat", "404 page not found")
        messages, options = body["messages"], body.get("options", {})
        told = "json: cannot unmarshal array into Go struct field ChatRequest.messages.content"
        self.require(all(isinstance(m.get("content", ""), str) for m in messages), told)
        # The oldest messages go first. The system message and the last one are always kept.
        system = [message for message in messages if message["role"] == "system"]
        turns = messages[len(system) :]
        while len(turns) > 1 and self.tokens_in([*system, *turns]) > self.window:
            turns = turns[1:]
        return Request(
            body,
            body.get("stream", True),
            options.get("num_predict"),
            options.get("temperature"),
            body.get("format"),
            [tool["function"]["name"] for tool in body.get("tools", ())],
            [message["content"] for message in turns if message["role"] == "tool"],
            [*system, *turns],
        )

    def tokens_in(self, messages):
        return len(json.dumps(messages)) // 4

    def count(self, request):
        return min(self.tokens_in(request.prompt), self.window)

    def stream(self, reply, request):
        thinks = reply.thought and request.body.get("think")
        said = [{"thinking": reply.thought}] if thinks else []
        said += [{"content": piece} for piece in reply.pieces]
        said += [
            {"tool_calls": [{"function": {"name": n, "arguments": a}}]} for n, a in reply.calls
        ]
        lines = [self.line(one, done=False) for one in said]
        if reply.end:
            counts = {"prompt_eval_count": reply.read, "eval_count": reply.written}
            lines.append(self.line({}, done=True, done_reason=reply.end, **counts))
        return Raw("".join(lines), headers={"Content-Type": "application/x-ndjson"})

    def line(self, said, **about):
        message = {"role": "assistant", "content": "", **said}
        return json.dumps({"model": self.model, "message": message, **about}) + "\n"
