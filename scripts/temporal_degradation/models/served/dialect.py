"""Requests in the form that a model takes. OpenAI's reasoning models refuse the usual one."""

import re
from typing import Any

Request = dict[str, Any]  # model, messages, and the other fields under extra_body

DEFAULT_MAX_TOKENS = 128
# Such a model's thinking counts against the limit. This is the room that OpenAI advises.
REASONING_MAX_TOKENS = 25_000
_OTHER_LIMIT = re.compile(r"use \W*max_completion_tokens", re.IGNORECASE)
_FIXED_TEMPERATURE = re.compile(r"temperature.*support|support.*temperature", re.IGNORECASE)


class Dialect:
    """Learnt from the server's refusals, which cost nothing: a model's name may be any alias."""

    def __init__(self) -> None:
        self._refused: set[str] = set()

    def learn(self, objection: str, sent: Request) -> bool:
        """Whether the server objects to a field of `sent` that can be put another way."""
        options = sent["extra_body"]
        if "max_tokens" in options and _OTHER_LIMIT.search(objection):
            self._refused.add("max_tokens")
        elif options.get("temperature") == 0 and _FIXED_TEMPERATURE.search(objection):
            self._refused.add("temperature")
        else:
            return False
        return True

    def translate(self, request: Request) -> Request:
        options = dict(request["extra_body"])
        if "temperature" in self._refused:
            del options["temperature"]
        if "max_tokens" in self._refused:
            limit = options.pop("max_tokens")
            options.setdefault(
                "max_completion_tokens",
                REASONING_MAX_TOKENS if limit == DEFAULT_MAX_TOKENS else limit,
            )
        return request | {"extra_body": options}
