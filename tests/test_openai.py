"""The back end `openai`, against a mock server on loopback."""

import pytest

from mock_chat import correct, says
from support import SCORES
from temporal_degradation.models.registry import build_backend

pytest.importorskip("openai")
KEY = "sk-a-secret-for-this-test"


def test_zero_shot_retries_and_stays_within_its_concurrency(study, mock):
    mock.reply = lambda n, prompt: ({2: 429, 5: 503}[n], {}) if n in (2, 5) else correct(n, prompt)
    assert study.run(SCORES, cores=8).work() == (0, 2, 2)
    assert list(study.accuracy("api")) == [1, 1]
    assert (len(mock.requests), mock.busiest) == (42, 3)


def test_a_failure_is_never_scored_nothing_is_bought_twice_and_the_key_stays_secret(study, mock):
    study.config["models"]["api"]["api_key_env"] = "OPENAI_API_KEY"
    mock.reply = lambda n, p: correct(n, p) if n <= 12 else (401, {"error": f"bad key {KEY}"})
    run = study.run(SCORES, "--verbose", fails=True, env={"OPENAI_API_KEY": KEY})
    assert "12 of 20 answers are saved" in run.output and not run.made
    assert "Set the environment variable OPENAI_API_KEY" in run.output
    mock.reply, mock.requests[:] = correct, []
    output = run.output + study.run(env={"OPENAI_API_KEY": KEY}).output
    assert len(mock.requests) == 40 - 12 and mock.keys == {f"Bearer {KEY}"}
    files = [path for path in study.folder.rglob("*") if path.is_file()]
    assert KEY not in output and not any(KEY.encode() in path.read_bytes() for path in files)


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ((200, {"error": "overloaded"}), "the reply has no answer"),
        (says(None, "length"), "Raise `max_tokens`"),
        ((500, {}), "InternalServerError"),
    ],
)
def test_a_reply_without_an_answer_fails_the_cell(study, mock, reply, message):
    mock.reply = lambda *_: reply
    run = study.run(SCORES, fails=True)
    assert message in run.output and not run.made


def test_an_unmatched_answer_is_wrong_and_reported(study, mock):
    mock.reply = lambda n, prompt: says("left or right") if n <= 5 else correct(n, prompt)
    assert "t/api: 5 answers were empty or matched no label" in study.run().output
    assert sorted(study.accuracy("api")) == [0.75, 1]
    assert "5 of its answers" in (study / "results/report.html").read_text()


def test_examples_come_from_the_training_period(study, mock):
    study.config["models"]["api"] |= {"shots": 4, "prompt": '{"q": {text}} {labels}'}
    study.run("results/cells/t/api/pretrain=none/train=2015/seed=0/eval=2016/score.json")
    *examples, question = (message["content"] for message in mock.requests[0]["messages"])
    assert question.startswith('{"q": Item 2016') and question.endswith("} left, right")
    assert all(text.startswith('{"q": Item 2015') for text in examples[::2])
    assert sorted(examples[1::2]) == ["left", "left", "right", "right"]


@pytest.mark.parametrize(
    ("answer", "meant"),
    [
        ("'spam'.", "spam"),
        ("It is Not Spam", "Not Spam"),
        ("It isn't spam", "It isn't spam"),
        ("spam or A", "spam or A"),
        ("a spam", "spam"),
        ("Spam. It has …", "Spam"),
        ("It looks like spam, but …", "It looks like spam, but …"),
    ],
)
def test_what_an_answer_means(answer, meant):
    model = build_backend({"backend": "openai", "base_url": "http://localhost", "model": "m"})
    assert model.interpret(answer, ["spam", "not spam", "A"]) == meant
