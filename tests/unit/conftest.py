import os
import secrets

import pytest


@pytest.fixture
def scratch_controller(tmp_path, monkeypatch):
    """Campaigns on fake hosts keep their cache and output in `tmp_path`, and do not wait for the disk.

    One without a seed, such as `tune` writes, gets the same order of trials each time.
    """
    monkeypatch.setenv("PATCHCOST_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(os, "fsync", lambda _: None)
    monkeypatch.setattr(secrets, "randbelow", lambda _: 1)
    monkeypatch.chdir(tmp_path)
