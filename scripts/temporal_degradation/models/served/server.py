"""Ask a chat server for all the replies of a cell."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import openai

from temporal_degradation.core.digests import digest
from temporal_degradation.core.errors import StudyError
from temporal_degradation.models.progress import Progress
from temporal_degradation.models.served.context import ContextGuard
from temporal_degradation.models.served.credentials import claim_credentials, is_openai
from temporal_degradation.models.served.dialect import Dialect, Request
from temporal_degradation.models.served.journal import Journal
from temporal_degradation.models.served.replies import (
    REFUSAL,
    SAMPLED,
    Reply,
    is_filter_objection,
    read_reply,
)
from temporal_degradation.store.paths import Cell

_TOKEN_LIMITS = ("max_tokens", "max_completion_tokens")


class Server:
    def __init__(self, base_url: str, key_name: str | None, retries: int, timeout: float) -> None:
        self._address, self._credentials = base_url, claim_credentials(base_url, key_name)
        self._dialect, self._timeout = Dialect(), timeout
        key = self._credentials.key or "none"  # the client insists on one
        # The client retries lost connections and statuses 408, 409, 429 and 5xx, with back-off.
        self._client = openai.OpenAI(
            base_url=base_url, api_key=key, max_retries=retries, timeout=timeout
        )

    def _explain(self, error: Exception) -> str:
        """As text, since a traceback could show the key."""
        kind = "" if isinstance(error, StudyError) else f"{type(error).__name__}: "
        cause = self._credentials.hide(f"{kind}{error}")[:1000]
        turned_away = getattr(error, "status_code", None) in (401, 403)
        return f"{cause}\n{self._credentials.advice()}" if turned_away else cause

    def _count_tokens(self, request: Request) -> int | None:
        options = request["extra_body"]
        limits = [name for name in _TOKEN_LIMITS if name in options] or _TOKEN_LIMITS[:1]
        try:
            completion = self._client.chat.completions.create(
                **request | {"extra_body": options | dict.fromkeys(limits, 1)},
                timeout=10 * self._timeout,  # filler is several times as long as a real prompt
            )
        except openai.APIStatusError as error:
            if error.status_code < 500:  # 429 too: it can mean too many tokens for a minute
                return None
            raise
        return getattr(completion.usage, "prompt_tokens", None) or None

    def _complete(self, request: Request) -> tuple[Request, Any]:
        """The request as the server took it, and its completion."""
        while True:
            sent = self._dialect.translate(request)
            try:
                return sent, self._client.chat.completions.create(**sent)
            except openai.BadRequestError as error:
                if not self._dialect.learn(error.response.text, sent):
                    raise

    def _ask(self, request: Request, guard: ContextGuard) -> Reply:
        try:
            sent, completion = self._complete(request)
        except openai.BadRequestError as error:
            if is_filter_objection(error.response.text):
                return REFUSAL
            raise
        reply = read_reply(completion)
        if reply == REFUSAL:
            return reply
        if not is_openai(self._address):  # which refuses a prompt that is too long
            guard.require_whole(sent, completion.usage)
        sampled = "temperature" in request["extra_body"].keys() - sent["extra_body"].keys()
        return Reply(self._credentials.hide(reply.text), (SAMPLED,) if sampled else ())

    def answer_all(self, requests: Sequence[Request], concurrency: int, cell: Cell) -> list[Reply]:
        """After a failure, nothing more is sent, and what is on its way is still saved."""
        journal = Journal(digest([self._address, requests[0]["model"]]), cell)
        names, replies = list(map(digest, requests)), journal.read()

        def all_refused() -> bool:
            return all(replies.get(name) == REFUSAL for name in names)

        if all_refused():  # the last run said so, and the filter may have been changed since
            replies.clear()
        missing = {name: r for name, r in zip(names, requests, strict=True) if name not in replies}
        guard = ContextGuard(list(missing.values()), self._count_tokens)
        progress, failures = Progress(cell, "answer", len(missing)), list[str]()

        def ask(name: str) -> None:
            if failures:
                return
            try:
                replies[name] = self._ask(missing[name], guard)
                journal.save(name, replies[name])
                progress.advance()
            except Exception as error:
                failures.append(self._explain(error))

        with ThreadPoolExecutor(concurrency) as pool:
            list(pool.map(ask, missing))
        if failures:
            received = sum(name in replies for name in names)
            raise StudyError(
                f"A request to {self._address} failed: {failures[0]}\n"
                f"{received:,} of {len(names):,} answers are saved, and are not asked for again."
            )
        if all_refused():
            raise StudyError(
                f"The content filter of {self._address} refused all {len(names):,} texts, so it "
                "probably objects to `prompt`, `system` or an example. Change those, or the filter."
            )
        return [replies[name] for name in names]
