"""Replies that are no plain answer: broken off, filtered, thinking, or to a prompt that was cut."""

import json
import re

import pytest

from mock_chat import correct, says
from support import SCORES, drifting_rows, write_csv

pytest.importorskip("openai")
FILTERED = 400, {"error": {"message": "Filtered.", "param": "prompt", "code": "content_filter"}}
FLAGGED = "Invalid prompt: your prompt was flagged as potentially violating our usage policy."


@pytest.fixture
def one_cell(study, mock):
    study.config["tasks"]["t"]["periods"] = [2015]
    return study


def saved_answers(study):
    return "".join(path.read_text() for path in study.folder.glob("results/answers/**/*.jsonl"))


@pytest.mark.parametrize("reason", ["abort", "error", "insufficient_system_resource"])
def test_a_reply_that_broke_off_is_neither_saved_nor_scored(one_cell, mock, reason):
    mock.reply = lambda n, prompt: says("left, unless", reason) if n == 3 else correct(n, prompt)
    run = one_cell.run(SCORES, fails=True)
    assert "broke off" in run.output and not run.made and "unless" not in saved_answers(one_cell)
    one_cell.run(SCORES)
    assert one_cell.accuracy("api").item() == 1 and len(mock.requests) == 21


def test_each_kind_of_reply_gives_its_answer(one_cell, mock):
    parts = [{"type": "thinking", "thinking": "Hm."}, {"type": "text", "text": "In parts"}]
    answers = {
        "Whole": says("Whole"),
        "No reason": says("No reason", None),
        "At the end token": says("At the end token", "eos_token"),
        "Too long …": says("Too long", "length"),
        "Again again …": says("Again again", "repetition"),
        "": says("The start of something", "content_filter"),
        "In parts": says(parts),
        "Mistral": says("[THINK]Hm.[/THINK]Mistral"),
        "Opened by the template": says("Hm.</think>\n\nOpened by the template"),
        "Harmony": says("<|channel|>analysis<|message|>Hm.<|channel|>final<|message|>Harmony"),
    }
    one_cell.config["tasks"]["t"] |= {"type": "summarization", "test_size": len(answers)}
    mock.reply = lambda n, _: list(answers.values())[n - 1]
    one_cell.run(SCORES)
    assert set(one_cell.predictions("api", train="none").prediction) == set(answers)


@pytest.mark.parametrize(
    "refusal", [FILTERED, (400, {"error": {"message": FLAGGED, "code": "invalid_prompt"}})]
)
def test_a_filtered_text_is_unanswered_and_not_sent_again(one_cell, mock, refusal):
    mock.reply = lambda n, prompt: refusal if n == 3 else correct(n, prompt)
    output = one_cell.run("--forceall").output + one_cell.run("--forceall").output
    assert one_cell.accuracy("api").item() == 0.95 and len(mock.requests) == 20
    assert output.count("content filter refused 1 texts") == 2
    assert "content filter refused 1 texts" in (one_cell / "results/report.html").read_text()


def test_a_filter_that_refuses_every_text_gives_no_score_of_zero(one_cell, mock):
    mock.reply = lambda *_: FILTERED
    assert "refused all 20 texts" in one_cell.run(SCORES, fails=True).output
    mock.reply = correct
    one_cell.run(SCORES)
    assert one_cell.accuracy("api").item() == 1


def test_another_bad_request_still_fails_the_cell(one_cell, mock):
    mock.reply = lambda *_: (400, {"error": {"message": "No such field.", "code": "unknown"}})
    assert "No such field." in one_cell.run(SCORES, fails=True).output


def reasoning_model(mock):
    def refuse(field, message):
        return 400, {"error": {"message": message, "param": field, "code": "unsupported_value"}}

    def reply(number, prompt):
        request = mock.requests[-1]
        if "max_tokens" in request:
            message = "'max_tokens' is not supported with this model. Use 'max_completion_tokens'."
            return refuse("max_tokens", message)
        if request.get("temperature", 1) != 1:
            return refuse("temperature", "'temperature' does not support this with this model.")
        has_room = request["max_completion_tokens"] > 1000
        return correct(number, prompt) if has_room else says("", "length")

    return reply


def test_a_reasoning_model_works_with_the_default_settings(one_cell, mock):
    mock.reply = reasoning_model(mock)
    assert "partly random" in one_cell.run().output and one_cell.accuracy("api").item() == 1
    assert len(mock.requests) <= 20 + 2 * 3  # each of the 3 threads is refused twice at most
    mock.requests.clear()
    assert "partly random" in one_cell.run("--forceall").output and not mock.requests


@pytest.mark.parametrize(
    ("settings", "message"),
    [({"max_tokens": 500}, "Raise `max_tokens`"), ({"temperature": 0.3}, "does not support")],
)
def test_a_reasoning_model_is_held_to_the_users_own_settings(one_cell, mock, settings, message):
    mock.reply = reasoning_model(mock)
    one_cell.config["models"]["api"] |= settings
    assert message in one_cell.run(SCORES, fails=True).output


def server_with_context(mock, tokens, cut_to=None, written=1):
    """A word is a token. Like Ollama, it drops the oldest messages and then cuts the last one."""

    def reply(number, prompt):
        lengths = [len(message["content"].split()) for message in mock.requests[-1]["messages"]]
        while sum(lengths) > tokens and len(lengths) > 1:
            del lengths[0]
        read = sum(lengths) if sum(lengths) <= tokens else cut_to or tokens
        status, body = correct(number, prompt)
        return status, body | {"usage": {"prompt_tokens": read, "completion_tokens": written}}

    return reply


def lengthen(study, words):
    rows = drifting_rows()
    write_csv(
        study / "data.csv",
        [row | {"text": row["text"] + " more" * words(i)} for i, row in enumerate(rows)],
    )


@pytest.mark.parametrize(
    ("words", "shots", "server"),
    [
        pytest.param(400, 0, {}, id="the text is cut"),
        pytest.param(400, 0, {"cut_to": 150}, id="the text is cut to half the context"),
        pytest.param(100, 2, {}, id="an example is dropped"),
        pytest.param(100, 0, {"written": 250}, id="the answer pushes the text out"),
    ],
)
def test_an_answer_to_a_cut_prompt_is_neither_saved_nor_scored(
    one_cell, mock, words, shots, server
):
    lengthen(one_cell, lambda _: words)
    one_cell.config["models"]["api"]["shots"] = shots
    mock.reply = server_with_context(mock, 300, **server)
    assert "OLLAMA_CONTEXT_LENGTH" in one_cell.run(SCORES, fails=True).output
    assert not saved_answers(one_cell)


def test_one_long_text_among_short_ones_is_caught(one_cell, mock):
    lengthen(one_cell, lambda row: 400 * (row % 10 == 0))
    mock.reply = server_with_context(mock, 300)
    assert "OLLAMA_CONTEXT_LENGTH" in one_cell.run(SCORES, fails=True).output


def made_up_counts(mock):
    usage = {"usage": {"prompt_tokens": 10, "completion_tokens": 1}}
    return lambda number, prompt: (200, correct(number, prompt)[1] | usage)


def failing_on_long_prompts(mock, status):
    roomy = server_with_context(mock, 300)
    return lambda n, prompt: roomy(n, prompt) if len(prompt.split()) <= 300 else (status, {})


@pytest.mark.parametrize(
    ("server", "extra_requests"),
    [
        (lambda mock: server_with_context(mock, 100_000), 1),
        (lambda mock: server_with_context(mock, 300), 2),
        (lambda mock: failing_on_long_prompts(mock, 400), 1),
        (lambda mock: failing_on_long_prompts(mock, 429), 1),
        (lambda mock: failing_on_long_prompts(mock, 504), 1 + 20),
        (made_up_counts, 2),
    ],
)
def test_prompts_that_fit_raise_no_alarm(one_cell, mock, server, extra_requests):
    lengthen(one_cell, lambda _: 250)
    one_cell.config["models"]["api"]["retries"] = 0
    mock.reply = server(mock)
    one_cell.run(SCORES)
    assert one_cell.accuracy("api").item() == 1 and len(mock.requests) == 20 + extra_requests


def test_texts_cut_to_max_characters_are_counted(study, mock):
    lengthen(study, lambda row: 30 * (row >= 200))
    study.config["models"]["api"] |= {"max_characters": 150, "shots": 2}
    assert "100% of the test texts of 2016, against 0% for 2015" in study.run().output
    assert study.table("truncation")[["split", "period", "rows", "truncated"]].values.tolist() == [
        ["test", "2015", 20, 0],
        ["test", "2016", 20, 20],
        ["train", "2015", 2, 0],
        ["train", "2016", 2, 2],
    ]


def test_answers_are_found_after_periods_are_merged(study, mock):
    study.config["tasks"]["t"]["test_size"] = "all"
    study.run(SCORES)
    mock.requests.clear()
    study.config["tasks"]["t"]["periods"] = ["2015-2016"]
    study.run(SCORES)
    assert study.accuracy("api").item() == 1 and not mock.requests


def test_answers_saved_in_format_1_are_not_bought_again(one_cell, mock):
    """The file's name and lines are spelled out here as version 0.1.0 wrote them."""
    from xxhash import xxh3_128_hexdigest

    def digest(content):
        return xxh3_128_hexdigest(json.dumps(content, sort_keys=True).encode())[:20]

    question = "Label the text as one of: left, right. Answer with the label only.\n\n"
    lines = []
    for row in drifting_rows([2015]):
        request = {
            "model": "m",
            "messages": [{"role": "user", "content": question + row["text"]}],
            "extra_body": {"max_tokens": 128, "temperature": 0},
        }
        lines.append(json.dumps([digest(request), f"[THINK]left? right?[/THINK]{row['label']}"]))
    server = digest([one_cell.config["models"]["api"]["base_url"], "m"])
    path = one_cell / f"results/answers/{server}/t/none,none,0,2015.jsonl"
    path.parent.mkdir(parents=True)
    path.write_text("".join(f"\n{line}" for line in lines) + '\n["cut off by a cra')
    one_cell.run(SCORES)
    assert one_cell.accuracy("api").item() == 1 and not mock.requests

    path.write_text(re.sub(r"\[/THINK]\w+", " …", path.read_text()))  # no answer was ever given
    one_cell.run(SCORES, "--forceall")
    assert one_cell.accuracy("api").item() == 1 and len(mock.requests) == 20
