import os

import pytest
from hypothesis import HealthCheck, settings

from clean_table import clean  # noqa: F401
from mock_chat import mock  # noqa: F401
from support import Study

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture
def study(tmp_path):
    return Study(tmp_path / "a study")


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def pytest_sessionfinish(session):
    """In the full suite, a skipped test is one that CI forgot to install something for."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("TDEVAL_FULL_TESTS") and reporter and reporter.stats.get("skipped"):
        reporter.write_line("\nTDEVAL_FULL_TESTS is set, so a skipped test is a failure.")
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
