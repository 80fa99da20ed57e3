"""A short name for any content that JSON can hold."""

import json

from xxhash import xxh3_128_hexdigest


def digest(content: object) -> str:
    return xxh3_128_hexdigest(json.dumps(content, sort_keys=True).encode())[:20]
