"""Which label a chat model's answer means."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from temporal_degradation.models.registry import build_backend

MODEL = build_backend({"backend": "openai", "base_url": "http://localhost", "model": "m"})
MEANINGS = {
    ("yes", "no"): {
        "No, it is not": "no",
        "No it isn't": "no",
        "**No** - the text doesn't say yes to anything": "no",
        "yes\n\nThe words don't leave much doubt.": "yes",
        "Yes, no doubt.": "yes",
        "No doubt the answer is yes": "yes",
        "No, because the …": "no",
        "I would say no given the context.": "no",
        "There is no way to tell.": None,
        "Yes and no.": None,
        "yes/no": None,
        "Yes: 10%\nNo: 90%": None,
    },
    ("sport", "politics", "other"): {
        "Sport, because it isn't about politics.": "sport",
        "It is sport because it isn't about the government.": "sport",
        "Label: sport\nReason: it has politics in it, but isn't about that.": "sport",
        "This is not politics. It is sport.": "sport",
        "Not politics but sport": "sport",
        "Sport rather than politics": "sport",
        "Politics is not right here; I would pick sport.": "sport",
        "It is about sports, and no other topic.": "sport",
        "A sport-related text": "sport",
        'The headline "New politics for the old game" is about sport.': "sport",
        "It could be politics or sport. The answer is **sport**.": "sport",
        "Politics. Wait, it names a team. Final answer: sport": "sport",
        "It has politics, so \\boxed{sport}": "sport",
        "<answer>sport</answer>": "sport",
        '```json\n{"reason": "not politics", "label": "sport"}\n```': "sport",
        "sport\n\nText: The vote is today.\nLabel: politics": "sport",
        "It names politics in passing.\n\nSport": "sport",
        "A text about a non-profit club is sport.": "sport",
        "Sport. They had to wait for politics to end.": "sport",
        "Other topics": "other",
        "sport\n\nPolitics plays a small part.": "sport",
        f"Answer:{' ' * 60}maybe sport{' ' * 60}then politics": None,
        "It names politics in passing. It belongs to sport.": None,
        "It is not about sport or politics, so other.": "other",
        "Non-sport": None,
        "non sport": None,
        "non_sport": None,
        "Sport-free": None,
        "Not sport.": None,
        "Das ist nicht Sport.": None,
        "I don't think that it is sport": None,
        "Neither sport nor politics": None,
        "It is not about sport, politics, or other.": None,
        "Sport? I can't tell.": None,
        "sport, politics, other": None,
        "1. Sport\n2. Politics": None,
        "The label is sport or politics.": None,
        "Sport. Wait, it is politics.": None,
        "The text names a sport. However, it is mainly about politics.": None,
        "On the other hand, I cannot say.": None,
        "The text names a sport. Let me see …": None,
        "Transport": None,
    },
    ("spam", "not spam", "A"): {
        "'spam'.": "spam",
        "It is Not Spam": "not spam",
        "not_spam": "not spam",
        "Not spam. It isn't selling anything.": "not spam",
        "a spam": "spam",
        "A spam message": "spam",
        "The answer is A because it rhymes": "A",
        "Spam. It has …": "spam",
        "It isn't spam": None,
        "spam or A": None,
        "It looks like spam, but …": None,
    },
    ("Democrat", "Republican"): {
        "The Democratic Party wrote the headline.": "Democrat",
        "Republicans": "Republican",
        "A Republican who defends democratic values": "Republican",
        "It attacks Democrats. It was written by a Republican.": None,
        "Anti-Republican": None,
    },
    ("-1", "0", "1", "4", "5"): {
        "-1, since it is angry": "-1",
        "Rating: 4/5": "4",
        "I give it 4 out of 5.": "4",
        '{"label": 1}': "1",
        "A 5-star review": "5",
        "It broke after 4 days. Rating: 1.0": "1",
        "About 4.5": None,
        "In 2015": None,
        "-4": None,
    },
    ("toxic", "non-toxic"): {
        "It is not toxic.": "non-toxic",
        "Nontoxic": "non-toxic",
        "It has no insults, threats, or toxic language.": None,
        "It is free of toxic language.": None,
        "Toxic: No": None,
        '{"toxic": false}': None,
    },
    ("negative", "very_negative", "positive"): {
        "Very **negative**": "very_negative",
        "very\\_negative": "very_negative",
        "Despite some positive words, I would say negative.": "negative",
        "Positive: 10%, negative: 90%": None,
        "Far from positive": None,
    },
    ("ja", "nein"): {"Ja, das stimmt.": "ja"},
    ("US", "IT", "C++"): {"Tell us whether it is C++.": "C++", "us": "US"},
}


def meaning(answer, labels):
    meant = MODEL.interpret(answer, labels).casefold()
    return next((label for label in labels if label.casefold() == meant), None)


@pytest.mark.parametrize(
    ("labels", "answer", "label"),
    [(labels, *case) for labels, cases in MEANINGS.items() for case in cases.items()],
)
def test_what_an_answer_means(labels, answer, label):
    assert meaning(answer, labels) == label


words = st.from_regex(r"[b-df-hj-np-tv-z]{3,6}( [b-df-hj-np-tv-z]{3,6})?", fullmatch=True)


@given(st.lists(words, min_size=2, max_size=6, unique=True))
def test_any_labels_are_read_when_affirmed_and_never_when_denied(labels):
    right, wrong = labels[:2]
    for wording in ("{0}.", "**{0}**, since it isn't {1}", "Not {1}. The label is {0}"):
        assert meaning(wording.format(right.title(), wrong), labels) == right
    for wording in ("It isn't {0}", "Not {0} or {1}", "{0} or {1}"):
        assert meaning(wording.format(right, wrong), labels) is None


@given(st.lists(st.text(min_size=1).map(str.strip).filter(bool), min_size=1), st.text())
def test_any_label_is_read_from_json_and_no_answer_raises(labels, answer):
    assert MODEL.interpret(json.dumps({"label": labels[0]}), labels) == labels[0]
    assert isinstance(MODEL.interpret(answer, labels), str)
