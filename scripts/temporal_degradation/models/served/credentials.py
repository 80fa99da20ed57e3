"""Which key a server gets. OpenAI's goes to no other host unless the config says so."""

import os
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from temporal_degradation.core.errors import StudyError

OPENAI_KEY = "OPENAI_API_KEY"
SHORTEST_SECRET = 8  # local servers take any key, and "x" must not be cut out of answers


def is_openai(base_url: str) -> bool:
    """Its own host, or a regional one such as eu.api.openai.com, over an encrypted connection."""
    parts = urlsplit(base_url)
    return parts.scheme == "https" and f".{parts.hostname}".endswith(".api.openai.com")


@dataclass(frozen=True)
class Credentials:
    variable: str | None
    key: str = field(repr=False)

    def hide(self, text: str) -> str:
        return text.replace(self.key, "[key]") if len(self.key) >= SHORTEST_SECRET else text

    def advice(self) -> str:
        """For a server that turned us away."""
        if self.variable:
            return f"Set the environment variable {self.variable} to a key that this server takes."
        return (
            "No key was sent. Put this server's key in an environment variable, and name that in "
            f"the model's settings, as in `api_key_env: MY_SERVER_KEY`. {OPENAI_KEY} goes only to "
            "api.openai.com, unless you name it there."
        )


def claim_credentials(base_url: str, named: str | None) -> Credentials:
    """Also takes from this job's environment what the server must not get.

    The client reads the organisation, the project and further headers from OPENAI_* variables,
    and has no option against that.
    """
    variable = named or (OPENAI_KEY if is_openai(base_url) else None)
    key = os.environ.get(variable, "").strip() if variable else ""
    if variable and not key:
        raise StudyError(f"The environment variable {variable} is not set. It must hold the key.")
    if not is_openai(base_url) and variable != OPENAI_KEY:
        for name in [name for name in os.environ if name.startswith("OPENAI_")]:
            del os.environ[name]
    return Credentials(variable, key)
