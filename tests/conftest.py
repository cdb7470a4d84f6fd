import pytest
from hypothesis import HealthCheck, settings

# The same examples on every run, however slow the machine is.
settings.register_profile(
    "repeatable", derandomize=True, database=None, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("repeatable")

# Seconds that a test may take, by its marks. The others have the default in pyproject.toml.
TIMEOUTS = {"slow": 2 * 3600, "lab": 1800, "lengthy": 900}


def pytest_collection_modifyitems(items):
    for item in items:
        seconds = [limit for mark, limit in TIMEOUTS.items() if item.get_closest_marker(mark)]
        if seconds and not item.get_closest_marker("timeout"):
            item.add_marker(pytest.mark.timeout(max(seconds)))
