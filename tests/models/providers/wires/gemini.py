"""The Gemini API's generateContent."""

import json

from langchain_google_genai import ChatGoogleGenerativeAI

from .base import SIGNATURE, WAIT, Raw, Request, Wire, server_events

RPC = "type.googleapis.com/google.rpc"
OVER_QUOTA = "You exceeded your current quota, please check your plan and billing details."


def error(code, status, message, *details):
    return {"error": {"code": code, "message": message, "status": status, "details": details}}


def over_quota(period):
    violation = {"quotaId": f"GenerateRequests{period}PerProjectPerModel-FreeTier"}
    quota = {"@type": f"{RPC}.QuotaFailure", "violations": [violation]}
    retry = {"@type": f"{RPC}.RetryInfo", "retryDelay": f"{WAIT}s"}
    return error(429, "RESOURCE_EXHAUSTED", OVER_QUOTA, quota, retry)


class Gemini(Wire):
    title = "Gemini"
    name = "google_genai:gemini-3-flash-preview"
    package = "langchain-google-genai"
    key_variable = "GOOGLE_API_KEY"
    rates = (0.5, 3, 0.05, None)

    def environment(self):
        return {"GOOGLE_GEMINI_BASE_URL": self.root, "GOOGLE_API_KEY": self.key}

    def chat(self, **fields):
        return ChatGoogleGenerativeAI(
            model=self.model, base_url=self.root, api_key=self.key, max_retries=1, **fields
        )

    def invalid(self, message, *details):
        return Raw(error(400, "INVALID_ARGUMENT", message, *details), 400)

    def bad_key(self):
        about = {"@type": f"{RPC}.ErrorInfo", "reason": "API_KEY_INVALID"}
        return self.invalid("API key expired. Please renew the API key.", about)

    def rate_limit(self):
        return Raw(over_quota("PerMinute"), 429)

    def busy(self):
        return Raw(error(503, "UNAVAILABLE", "The model is overloaded."), 503)

    def too_long(self, tokens):
        return self.invalid(
            f"The input token count ({tokens}) exceeds the maximum number of tokens allowed "
            f"({self.window})."
        )

    def read(self, path, body):
        self.require(path.startswith(f"/v1beta/models/{self.model}:"), "Not found.")
        self.require("cache_control" not in json.dumps(body), 'Unknown name "cache_control".')
        config = body.get("generationConfig", {})
        message = "* GenerateContentRequest.generation_config.temperature: temperature must be in "
        self.require(config.get("temperature", 0) <= 2, f"{message}the range [0.0, 2.0].")
        results, waiting = [], 0
        for content in body["contents"]:
            parts = content["parts"]
            answers = [part["functionResponse"] for part in parts if "functionResponse" in part]
            told = "The number of function response parts must equal that of function call parts."
            self.require(len(answers) == waiting, told)
            results += [str(a["response"].get("output", a["response"])) for a in answers]
            calls = [part for part in parts if "functionCall" in part]
            waiting = len(calls)
            is_signed = not calls or calls[0].get("thoughtSignature") == SIGNATURE
            self.require(is_signed, "Function call is missing a thought_signature.")
        declared = [one for tool in body.get("tools", ()) for one in tool["functionDeclarations"]]
        schema = config.get("responseJsonSchema")
        is_json = config.get("responseMimeType") == "application/json"
        self.require(is_json or not schema, "A response schema needs a response mime type.")
        return Request(
            body,
            ":streamGenerateContent" in path,
            config.get("maxOutputTokens"),
            config.get("temperature"),
            schema,
            [one["name"] for one in declared],
            results,
            [body.get("systemInstruction"), body["contents"]],
        )

    def whole(self, reply, request):
        texts = [{"text": reply.text}] if reply.text else []
        return Raw(self.response(reply, [*texts, *self.calls(reply)], reply.end))

    def stream(self, reply, request):
        events = [self.response(reply, [{"text": piece}], None) for piece in reply.pieces]
        events += [self.response(reply, [call], None) for call in self.calls(reply)]
        events += [self.response(reply, [{"text": ""}], reply.end)] if reply.end else []
        return server_events(events)

    def calls(self, reply):
        calls = [{"functionCall": {"name": name, "args": given}} for name, given in reply.calls]
        return [calls[0] | {"thoughtSignature": SIGNATURE}, *calls[1:]] if calls else []

    def response(self, reply, parts, end):
        candidate = {"content": {"role": "model", "parts": parts}, "index": 0}
        usage = {"promptTokenCount": reply.read, "totalTokenCount": reply.read}
        if end:
            reasons = {"stop": "STOP", "length": "MAX_TOKENS", "filtered": "SAFETY"}
            candidate["finishReason"] = reasons[end]
            usage |= {
                "candidatesTokenCount": reply.written - reply.written // 2,
                "thoughtsTokenCount": reply.written // 2,
                "cachedContentTokenCount": reply.cached,
                "totalTokenCount": reply.read + reply.written,
            }
        return {"candidates": [candidate], "usageMetadata": usage, "modelVersion": self.model}
