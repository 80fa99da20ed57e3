"""What a server's reply holds: an answer, the start of one, a refusal, or nothing to keep."""

import re
from typing import Any, NamedTuple

from temporal_degradation.core.errors import StudyError

CUT_OFF = " …"  # ends an answer that ran out of tokens
FILTERED, SAMPLED = "filtered", "sampled"

# Finish reasons. OpenAI has stop, length, content_filter and the two calls; Ollama and llama.cpp
# have stop, length and tool_calls; SGLang adds abort; vLLM adds abort, error and repetition. The
# other names come through gateways. Any reason that is not listed here fails the request.
_COMPLETE = {"stop", "tool_calls", "function_call", "eos", "eos_token", "stop_sequence", "end_turn"}
_OUT_OF_TOKENS = {"length", "repetition", "model_length", "max_tokens"}
_REFUSED = {"content_filter", "refusal", "safety"}

# Azure's code, OpenAI's for a flagged prompt, and what gateways make of them.
_FILTER_ERROR = re.compile(
    r'"content_filter"|ResponsibleAIPolicy|content_?policy_?violation|'
    r"content management policy|flagged as potentially violating",
    re.IGNORECASE,
)
_THINKING_MARKS = {
    "<think>": "</think>",
    "<thinking>": "</thinking>",
    "<thought>": "</thought>",
    "<seed:think>": "</seed:think>",
    "[THINK]": "[/THINK]",
    "◁think▷": "◁/think▷",
    "<|channel|>analysis": "<|channel|>final<|message|>",
}
# A chat template may open the thinking itself, and the tokens may run out before it closes.
_THINKING = re.compile(
    r"\A.*(?:{1})|(?:{0}).*\Z".format(
        *("|".join(map(re.escape, marks)) for marks in (_THINKING_MARKS, _THINKING_MARKS.values()))
    ),
    re.DOTALL | re.IGNORECASE,
)


class Reply(NamedTuple):
    text: str
    remarks: tuple[str, ...] = ()

    @property
    def answer(self) -> str:
        return _THINKING.sub("", self.text).strip()


REFUSAL = Reply("", (FILTERED,))


def is_filter_objection(objection: str) -> bool:
    """`objection` is the body of a reply with the status 400."""
    return bool(_FILTER_ERROR.search(objection))


def _text(content: Any) -> str:
    if isinstance(content, list):  # Mistral sends thinking and text as parts
        return "".join(part["text"] for part in content if part.get("type") == "text")
    return str(content or "")


def read_reply(completion: Any) -> Reply:
    """Raises a StudyError if the model did not get to give its answer."""
    if not getattr(completion, "choices", None):
        raise StudyError(f"the reply has no answer: {completion}")
    choice = completion.choices[0]
    reason = (choice.finish_reason or "").partition(":")[0].lower()
    if reason in _REFUSED:  # any text is only what came before the filter stepped in
        return REFUSAL
    reply = Reply(_text(choice.message.content).strip())
    if reason in _OUT_OF_TOKENS:
        if not reply.answer:
            raise StudyError("the tokens ran out before the answer began. Raise `max_tokens`.")
        return Reply(reply.text + CUT_OFF)
    # Small servers give no reason at all, and nor does Ollama when it stops a repeating model.
    if reason in _COMPLETE or (not reason and reply.answer):
        return reply
    raise StudyError(f"the reply broke off, with the finish reason {choice.finish_reason!r}.")
