import pytest

from patchcost.ansible import running
from patchcost.ansible.access import Access
from patchcost_analysis.inputs.errors import InputError


def test_no_secret_is_saved_or_printed_and_resume_asks_for_what_was_withheld(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "sudo.txt").write_text("hunter22\n")
    (tmp_path / "site.yml").touch()
    access = Access(
        limit="web*",
        user="ops",
        become_password_file="sudo.txt",
        extra_vars=["api_token=t0ps3cret region=north", "@site.yml"],
        open_firewall=True,
        answers={"Vault password": 'say "friend"'},
    ).located()

    shown = f"{access.saved} {access.restore_command(['hosts'], ['web1', 'load1'])} {access!r}"
    assert not [secret for secret in ("hunter22", "t0ps3cret", "friend") if secret in shown]
    assert f"--limit=web1,load1 --user=ops --become-password-file={tmp_path}/sudo.txt" in shown
    said = access.scrub(r'hunter22 t0ps3cret "say \"friend\"" north')
    assert said == '******** ******** "********" north'

    with pytest.raises(InputError, match="give them again"):
        Access().over(access.saved)
    again = Access(extra_vars=["a=b"], user="other").over(access.saved)
    assert (again.user, again.limit, again.open_firewall) == ("other", "web*", True)


def test_a_password_file_that_can_be_read_only_once_is_refused():
    with pytest.raises(InputError, match="must be a plain file"):
        Access(become_password_file="/dev/null").located()


def test_a_playbooks_last_output_is_waited_for_however_little_time_ansible_runner_gives_it():
    with running.pexpect.spawn("sh", ["-c", "sleep 0.3; echo last"]) as terminal:
        terminal.expect(running.pexpect.EOF, timeout=0.01)
    assert b"last" in terminal.before
