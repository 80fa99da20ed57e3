"""Catch a server that cuts a prompt to fit its context, as Ollama does without a word.

Only its count of tokens gives it away. One prompt of filler, longer than any real one, shows
whether it cuts and at what count. A request that comes near that count is then sent again with
padding, and was read whole only if the count grows by as much.
"""

import threading
from collections.abc import Callable, Sequence
from math import inf
from typing import Any

import openai

from temporal_degradation.core.errors import StudyError
from temporal_degradation.models.served.dialect import Request

FILLER = "note "  # one token, in any common vocabulary
SMALLEST_CONTEXT = 256  # tokens
TOKENS_AROUND_MESSAGE = 16
MERGED_TOKENS = 4  # that the word after the padding may save by the space before it


def _most_tokens(messages: Sequence[dict[str, str]]) -> list[int]:
    """A token has at least one byte."""
    return [len(message["content"].encode()) + TOKENS_AROUND_MESSAGE for message in messages]


class ContextGuard:
    def __init__(self, requests: Sequence[Request], count: Callable[[Request], int | None]) -> None:
        """`count` gives the tokens that the server read; None if it refused so long a prompt."""
        self._longest = max((sum(_most_tokens(r["messages"])) for r in requests), default=0)
        self._count, self._lock = count, threading.Lock()
        self._fits: float = SMALLEST_CONTEXT
        self._cuts_at = inf

    def _count_filler(self, like: Request, tokens: int) -> int | None:
        return self._count(like | {"messages": [{"role": "user", "content": FILLER * tokens}]})

    def _try_length(self, like: Request, tokens: int) -> None:
        try:
            read = self._count_filler(like, tokens)
        except openai.APIError:  # such as a time-out: then every prompt is checked by itself
            self._fits, self._cuts_at = inf, 0
            return
        if read is not None and read >= tokens:
            self._fits = tokens
            return
        self._fits = inf  # there is no more to learn
        # A count that is the same for one word is made up.
        if read is not None and read != self._count_filler(like, 1):
            self._cuts_at = read

    def require_whole(self, request: Request, usage: Any) -> None:
        """An answer that outgrows the context also pushes the prompt's start out of it."""
        read = getattr(usage, "prompt_tokens", None)
        if not read:
            return
        messages, written = list(request["messages"]), usage.completion_tokens or 0
        with self._lock:
            if (most := max(self._longest, read + written)) > self._fits:
                self._try_length(request, most + most // 8)
        # Ollama first drops whole messages, oldest first, and so can end well below its limit.
        if read + written + max(_most_tokens(messages[:-1]), default=0) < self._cuts_at:
            return
        first = next(i for i, message in enumerate(messages) if message["role"] == "user")
        padding = FILLER * (written + MERGED_TOKENS + 1)
        messages[first] = {"role": "user", "content": padding + messages[first]["content"]}
        padded = self._count(request | {"messages": messages})
        if padded is not None and padded <= read + written:
            raise StudyError(
                f"the server read only {read:,} tokens of a longer prompt, or had no room left "
                "for the answer, and did not say so. Give it a longer context (for Ollama, start "
                "it with OLLAMA_CONTEXT_LENGTH=16384), or lower `max_characters` or `shots`."
            )
