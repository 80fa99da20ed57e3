"""OpenAI's key, and the headers that go with it, reach no other server unasked."""

import os

import pytest

from support import SCORES

pytest.importorskip("openai")
OPENAI = {
    "OPENAI_API_KEY": "sk-private-key",
    "OPENAI_ADMIN_KEY": "sk-private-admin",
    "OPENAI_ORG_ID": "org-private",
    "OPENAI_PROJECT_ID": "proj-private",
    "OPENAI_CUSTOM_HEADERS": "X-Team: private-team",
}


@pytest.mark.parametrize(
    ("settings", "sent"), [({}, "none"), ({"api_key_env": "THEIR_KEY"}, "their-own-key")]
)
def test_another_server_gets_nothing_of_openais(study, mock, settings, sent):
    study.config["models"]["api"] |= settings
    study.run(SCORES, env=OPENAI | {"THEIR_KEY": "their-own-key"})
    assert mock.keys == {f"Bearer {sent}"} and "private" not in "".join(mock.headers)


def test_a_server_that_wants_a_key_is_told_apart_from_a_wrong_key(study, mock):
    mock.reply = lambda *_: (401, {"error": "Unauthorized"})
    output = study.run(SCORES, fails=True, env=OPENAI).output
    assert "No key was sent" in output and "api_key_env" in output


@pytest.mark.parametrize(
    ("url", "is_trusted"),
    [
        ("https://api.openai.com/v1", True),
        ("https://API.openai.com:443/v1", True),
        ("https://eu.api.openai.com/v1", True),
        ("http://api.openai.com/v1", False),
        ("https://api.openai.com.example.org/v1", False),
        ("https://myapi.openai.com/v1", False),
        ("https://example.org/.api.openai.com", False),
        ("https://mine.openai.azure.com/openai/v1", False),
    ],
)
def test_only_openais_own_host_gets_its_key_by_default(monkeypatch, url, is_trusted):
    from temporal_degradation.models.served.credentials import claim_credentials

    monkeypatch.setattr(os, "environ", dict(OPENAI))
    assert claim_credentials(url, None).key == ("sk-private-key" if is_trusted else "")
    assert os.environ == (OPENAI if is_trusted else {})
