import contextlib

import pytest

from patchcost.lab import namespaces


@pytest.fixture
def start(tmp_path):
    with contextlib.ExitStack() as stack:
        yield lambda *counts: stack.enter_context(namespaces.start(tmp_path / "hosts", *counts))


@pytest.fixture
def fleet(start):
    return start(1)


@pytest.fixture
def host(fleet):
    return fleet.hosts["target-1"]
