import contextlib

import pytest

from patchcost.lab import guests
from patchcost.lab.guests import Shape
from support.rig import Rig


@pytest.fixture
def start(tmp_path):
    """Starts a lab for one test. Where the lab cannot run, the test fails with the reason."""
    with contextlib.ExitStack() as stack:

        def start(**shape):
            lab = stack.enter_context(guests.temporary(Shape(**shape), print))
            return stack.enter_context(contextlib.closing(Rig(lab, tmp_path)))

        yield start


@pytest.fixture
def rig(start):
    return start()
