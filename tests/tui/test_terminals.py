"""The app in a real pty, and over an SSH connection on loopback."""

import getpass
import os
import re
import shutil
import signal
import socket
import subprocess
from pathlib import Path

import pytest

from app_support import stop_runs
from glyphtron.core.files import get_data_directory
from glyphtron.core.runs.history import History
from glyphtron.core.runs.run import list_runs
from glyphtron.tui.preferences import Preferences, load_preferences, save_preferences
from support import COMMAND, PAGE, PHOTO, Terminal, run_command, wait_until

SSHD = shutil.which("sshd") or shutil.which("sshd", path="/usr/sbin")


@pytest.fixture(autouse=True)
def configure_long_runs(isolate_environment):
    save_preferences(Preferences(train={"stop.epochs": 9999}))
    yield
    stop_runs()


def visit_screens(terminal):
    """Visit all three screens, then start a run."""
    terminal.wait_until("Press space")
    terminal.press_keys("3", then="error ")
    terminal.press_keys("p", then="--palette vintage")
    terminal.press_keys("2", then="eading by machine")
    terminal.press_keys("1", then="Press space")
    terminal.press_keys(" ", then="%*")


def is_process_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except FileNotFoundError, ProcessLookupError:
        return False


def assert_resumable():
    (run,) = list_runs()
    assert wait_until(lambda: History(run.log_path).finished).outcome == "stopped"
    wait_until(lambda: not run.is_running())
    previous_epochs = History(run.log_path).epochs
    assert run_command("train", "--resume", "--epochs", len(previous_epochs) + 1).returncode == 0
    assert History(run.log_path).epochs[:-1] == previous_epochs


@pytest.mark.parametrize(
    ("environment", "forbidden_pattern"),
    [
        ({"TERM": "xterm"}, r"[34]8;[25];"),
        ({}, r"[34]8;2;"),
        ({"NO_COLOR": "1"}, r"[\[;]([349][0-8]|10[0-7])[;m](?![0-9;]*H)"),
    ],
    ids=["16", "256", "none"],
)
def test_output_respects_the_color_depth(environment, forbidden_pattern):
    with Terminal(**environment) as terminal:
        visit_screens(terminal)
        terminal.press_keys("\x03")
        assert terminal.wait_for_exit() == 0
    assert not re.search(forbidden_pattern, "".join(re.findall(r"\x1b\[[0-9;]*m", terminal.raw)))
    assert wait_until(lambda: History(list_runs()[0].log_path).finished).outcome == "stopped"


def test_detached_run_can_be_reopened_and_stopped_on_quit():
    with Terminal() as terminal:
        terminal.wait_until("Press space")
        terminal.press_keys(" ", then="%*")
        terminal.press_keys("q", then="leave it running")
        terminal.press_keys("d")
        assert terminal.wait_for_exit() == 0
    (run,) = list_runs()
    with Terminal("open", run.name) as terminal:
        terminal.wait_until("running")
        run.update_control(stop=True)
        terminal.wait_until("space resumes")
        terminal.press_keys(" ", then="running")
        terminal.press_keys("q", then="Quit?")
        terminal.press_keys("q")
        assert terminal.wait_for_exit() == 0
    assert_resumable()


def test_app_exits_on_hangup_without_sighup():
    with Terminal("-c", f"trap '' HUP; exec {COMMAND}", command="sh") as terminal:
        terminal.wait_until("Press space")
        terminal.child.ptyproc.fileobj.close()
        wait_until(lambda: not is_process_alive(terminal.child.pid))


def test_invalid_utf8_input_is_replaced():
    with Terminal("open", PHOTO) as terminal:
        terminal.wait_until("error ")
        terminal.press_keys("o", then="esc cancels")
        os.write(terminal.child.child_fd, b"a\xffb")
        terminal.wait_until("a\ufffdb")
        terminal.press_keys("\x11")  # Ctrl+Q
        assert terminal.wait_for_exit() == 0


def test_repeated_enter_in_the_command_palette_runs_the_command_once():
    with Terminal("open", PHOTO) as terminal:
        terminal.wait_until("error ")
        terminal.press_keys(":", then="Search")
        terminal.press_keys("palette", then=lambda: "Palette  (p)" in terminal.text and "(q)" not in terminal.text)
        terminal.press_keys("\r\r\r", then="--palette vintage")
        terminal.press_keys("\x11")  # Ctrl+Q
        assert terminal.wait_for_exit() == 0
    assert load_preferences().art["palette"] == "vintage"


@pytest.mark.parametrize(("term", "shows_progress"), [("dumb", False), ("xterm", True)])
def test_status_line_writes_no_escape_sequences(term, shows_progress):
    with Terminal("read", PAGE, PAGE, TERM=term) as terminal:
        assert terminal.wait_for_exit() == 0
    assert "\x1b" not in terminal.raw
    assert ("1 of 2" in terminal.raw) == shows_progress


@pytest.mark.skipif(not (SSHD and shutil.which("ssh")), reason="OpenSSH's server and client are not installed")
def test_ssh_disconnect_exits_the_app_and_leaves_the_run_resumable(tmp_path):
    if os.geteuid() == 0 and not Path("/run/sshd").is_dir():
        pytest.skip("sshd run by root needs the directory /run/sshd")
    for key in ("host", "user"):
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key], check=True)
    with socket.create_server(("127.0.0.1", 0)) as probe_socket:
        port = probe_socket.getsockname()[1]
    Path("known").write_text(f"[127.0.0.1]:{port} {Path('host.pub').read_text()}")
    Path("sshd_config").write_text(
        f"ListenAddress 127.0.0.1:{port}\nHostKey {tmp_path}/host\nAuthorizedKeysFile {tmp_path}/user.pub\n"
        "PidFile none\nStrictModes no\nPasswordAuthentication no\nKbdInteractiveAuthentication no\nUsePAM yes\n"
    )
    with subprocess.Popen(
        [SSHD, "-D", "-e", "-f", tmp_path / "sshd_config"], stderr=subprocess.PIPE, text=True
    ) as server:
        try:
            assert any("listening" in line for line in server.stderr)
            options = [
                "-F",
                "none",
                "-i",
                "user",
                "-o",
                "UserKnownHostsFile=known",
                "-o",
                "IdentitiesOnly=yes",
                "-p",
                port,
            ]
            remote = f"echo $$ > {tmp_path}/pid; GLYPHTRON_HOME={get_data_directory()} exec {COMMAND}"
            with Terminal("-t", *options, f"{getpass.getuser()}@127.0.0.1", remote, command="ssh") as terminal:
                visit_screens(terminal)
                app_pid = int(Path("pid").read_text())
                assert is_process_alive(app_pid)
                terminal.child.kill(signal.SIGKILL)
                wait_until(lambda: not is_process_alive(app_pid))
        finally:
            server.terminate()
    assert_resumable()
