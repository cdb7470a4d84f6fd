import os

import pytest


@pytest.fixture
def scratch_controller(tmp_path, monkeypatch):
    """Campaigns on fake hosts keep their cache and output in `tmp_path`, and do not wait for the disk."""
    monkeypatch.setenv("PATCHCOST_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(os, "fsync", lambda _: None)
    monkeypatch.chdir(tmp_path)
