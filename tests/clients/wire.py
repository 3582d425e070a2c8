"""The four model APIs, as far as the mock needs them: reading a request's prompts, and the events of one reply."""

import json
import uuid


def dialect(path):
    path = path.partition("?")[0]
    if path.endswith(":streamGenerateContent"):
        return Contents
    return {"/v1/messages": Messages, "/v1/responses": Responses, "/v1/chat/completions": Completions}.get(path)


def frame(event):
    """One server-sent event. Only two of the APIs name theirs."""
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n"


def _id(prefix):
    return f"{prefix}_{uuid.uuid4().hex}"


def _user_texts(items):
    texts = []
    for item in items:
        if item.get("role") == "user":
            content = item["content"]
            texts += [content] if isinstance(content, str) else [part.get("text", "") for part in content]
    return texts


class Messages:
    """Anthropic's API, which Claude Code speaks."""

    @staticmethod
    def user_texts(body):
        return _user_texts(body["messages"])

    @classmethod
    def say(cls, text):
        return cls._events({"type": "text", "text": ""}, {"type": "text_delta", "text": text}, "end_turn")

    @classmethod
    def call(cls, tool, arguments):
        block = {"type": "tool_use", "id": _id("toolu"), "name": tool, "input": {}}
        return cls._events(block, {"type": "input_json_delta", "partial_json": json.dumps(arguments)}, "tool_use")

    @staticmethod
    def _events(block, delta, stop_reason):
        usage = {"input_tokens": 1, "output_tokens": 1}
        message = {"id": _id("msg"), "type": "message", "role": "assistant", "model": "mock-model", "content": []}
        return [
            {"type": "message_start", "message": message | {"usage": usage}},
            {"type": "content_block_start", "index": 0, "content_block": block},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": {"stop_reason": stop_reason}, "usage": usage},
            {"type": "message_stop"},
        ]


class Responses:
    """OpenAI's API, which Codex speaks."""

    @staticmethod
    def user_texts(body):
        return _user_texts(body["input"])

    @classmethod
    def say(cls, text):
        content = [{"type": "output_text", "text": text}]
        return cls._events({"type": "message", "id": _id("msg"), "role": "assistant", "content": content})

    @classmethod
    def call(cls, tool, arguments):
        item = {"type": "function_call", "call_id": _id("call"), "name": tool, "arguments": json.dumps(arguments)}
        return cls._events(item)

    @staticmethod
    def _events(item):
        response = {"id": _id("resp")}
        usage = {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}
        return [
            {"type": "response.created", "response": response},
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": response | {"usage": usage}},
        ]


class Completions:
    """OpenAI's chat API, which Copilot CLI speaks."""

    user_texts = Messages.user_texts

    @classmethod
    def say(cls, text):
        return cls._events({"content": text}, "stop")

    @classmethod
    def call(cls, tool, arguments):
        function = {"name": tool, "arguments": json.dumps(arguments)}
        call = {"index": 0, "id": _id("call"), "type": "function", "function": function}
        return cls._events({"tool_calls": [call]}, "tool_calls")

    @staticmethod
    def _events(delta, finish_reason):
        chunk = {"id": _id("chat"), "object": "chat.completion.chunk", "created": 0, "model": "mock"}
        return [
            chunk | {"choices": [{"index": 0, "delta": {"role": "assistant"} | delta}]},
            chunk | {"choices": [{"index": 0, "delta": {}, "finish_reason": finish_reason}]},
        ]


class Contents:
    """Google's API, which Gemini CLI speaks."""

    @staticmethod
    def user_texts(body):
        return _user_texts({"role": item["role"], "content": item["parts"]} for item in body["contents"])

    @classmethod
    def say(cls, text):
        return cls._events({"text": text})

    @classmethod
    def call(cls, tool, arguments):
        return cls._events({"functionCall": {"name": tool, "args": arguments}})

    @staticmethod
    def _events(part):
        return [{"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}]
