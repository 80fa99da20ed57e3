"""A rule-based sentence splitter, which needs no downloaded model."""

import re

_END = re.compile(r"[.!?…؟।][\"'”’»)\]]*\s+|[。！？][”」』）]*\s*|\n\s*\n\s*")
_ABBREVIATION = re.compile(
    r"(?:^|[\s.(-])(?:[^\W\d]|Mrs?|Ms|Dr|St|Jr|Sr|Sens?|Reps?|Gov|Gen|Prof|No|vs|al|Fig|Inc)\.\s+$"
)


def split_sentences(text: str) -> list[str]:
    sentences, start = [], 0
    for match in _END.finditer(text):
        end = match.end()
        goes_on = text[end : end + 1].islower() and "\n" not in match[0]
        if not goes_on and not _ABBREVIATION.search(text, max(match.start() - 6, 0), end):
            sentences.append(text[start:end].strip())
            start = end
    return [sentence for sentence in (*sentences, text[start:].strip()) if sentence]
