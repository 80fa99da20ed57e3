"""Chat completions from a server. Every answer is saved as it arrives, and never bought twice."""

import json
import re
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

from temporal_degradation.digests import digest
from temporal_degradation.errors import StudyError
from temporal_degradation.models.served.credentials import claim_credentials
from temporal_degradation.paths import Cell
from temporal_degradation.progress import Progress

CUT_OFF = " …"  # ends an answer that ran out of tokens
_THINKING = re.compile(r"\A.*</think>|<think>.*\Z", re.DOTALL)


def _saved_answers(journal: Path) -> dict[str, str]:
    answers = {}
    for line in journal.read_text().splitlines() if journal.exists() else []:
        with suppress(ValueError):  # a line that a crash cut off
            request, answers[request] = json.loads(line)
    return answers


class Server:
    def __init__(self, base_url: str, key_name: str | None, retries: int, timeout: float) -> None:
        import openai

        self._address, self._credentials = base_url, claim_credentials(base_url, key_name)
        key = self._credentials.key or "none"  # the client insists on one
        # The client retries lost connections and statuses 408, 409, 429 and 5xx, with back-off.
        self._client = openai.OpenAI(
            base_url=base_url, api_key=key, max_retries=retries, timeout=timeout
        )

    def _explain(self, error: Exception) -> str:
        """As text, since a traceback could show the key."""
        cause = self._credentials.hide(f"{type(error).__name__}: {error}")[:1000]
        turned_away = getattr(error, "status_code", None) in (401, 403)
        return f"{cause}\n{self._credentials.advice()}" if turned_away else cause

    def _answer(self, request: dict[str, Any]) -> str:
        reply = self._client.chat.completions.create(**request)
        if not getattr(reply, "choices", None):
            raise ValueError(f"the reply has no answer: {reply}")
        choice = reply.choices[0]
        if choice.finish_reason == "error":
            raise ValueError(f"the reply broke off: {choice}")
        answer = _THINKING.sub("", choice.message.content or "").strip()
        if choice.finish_reason != "length":
            return self._credentials.hide(answer)
        if not answer:
            raise ValueError("the tokens ran out before the answer began. Raise `max_tokens`.")
        return self._credentials.hide(answer) + CUT_OFF

    def answer_all(
        self, requests: list[dict[str, Any]], journal: Path, concurrency: int, cell: Cell
    ) -> list[str]:
        """After a failure, nothing more is sent, and what is on its way is still saved."""
        names, answers = list(map(digest, requests)), _saved_answers(journal)
        unanswered = {
            name: r for name, r in zip(names, requests, strict=True) if name not in answers
        }
        progress, lock, failures = (
            Progress(cell, "answer", len(unanswered)),
            threading.Lock(),
            list[str](),
        )
        journal.parent.mkdir(parents=True, exist_ok=True)
        with open(journal, "a") as file, ThreadPoolExecutor(concurrency) as pool:

            def ask(name: str) -> None:
                if failures:
                    return
                try:
                    answers[name] = self._answer(unanswered[name])
                    with lock:
                        print(
                            f"\n{json.dumps([name, answers[name]])}", end="", file=file, flush=True
                        )
                        progress.advance()
                except Exception as error:
                    failures.append(self._explain(error))

            list(pool.map(ask, unanswered))
        if failures:
            received = sum(name in answers for name in names)
            raise StudyError(
                f"A request to {self._address} failed: {failures[0]}\n"
                f"{received:,} of {len(names):,} answers are saved. Run again to get the rest."
            )
        return [answers[name] for name in names]
