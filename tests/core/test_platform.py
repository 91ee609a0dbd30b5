"""Windows behavior, with its faults simulated so that the tests run on Linux."""

import errno
import json
import os
import shutil
import threading
import time
from collections import Counter
from importlib import import_module
from pathlib import Path

import pytest
from filelock import FileLock

from glyphtron.core import platform
from glyphtron.core.data.datasets.directories import read_directory_dataset
from glyphtron.core.data.samples import save_glyph_sample, save_numbered_image
from glyphtron.core.errors import InputError, wrap_errors
from glyphtron.core.files import expand_wildcards, read_text, write_bytes
from glyphtron.core.runs import worker
from glyphtron.core.runs.run import Control, Run
from glyphtron.core.runs.session import Session
from glyphtron.core.training.job import plan_job
from glyphtron.tui.cli import main
from support import generate_shapes, render_text, run_command, save_shapes


@pytest.fixture
def simulate_windows(monkeypatch):
    monkeypatch.setattr(platform, "IS_WINDOWS", True)


def create_files(*names):
    for name in names:
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).touch()


def create_run():
    return Run.from_job(plan_job(save_shapes(), overrides={"stop.epochs": 2}, output="output.npz"))


def inject_permission_errors(monkeypatch, method_name, pattern, failure_count):
    """Make `Path.<method_name>` fail `failure_count` times in a row for each path that matches `pattern`."""
    original_method, failures = getattr(Path, method_name), Counter()

    def call_or_fail(path, *arguments, **options):
        if path.match(pattern) and failures[path] < failure_count:
            failures[path] += 1
            raise PermissionError(errno.EACCES, "Permission denied", str(path))
        failures[path] = 0
        return original_method(path, *arguments, **options)

    monkeypatch.setattr(Path, method_name, call_or_fail)
    return failures


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("r*.png", ["r1.png", "r2.png", "r10.png", "r[1].png"]),
        ("r?.png", ["r1.png", "r2.png"]),
        ("r[1]*", ["r[1].png"]),
        ("r[12].png", ["r[12].png"]),
        ("d*/*", [Path("d2/b"), Path("d10/a")]),
        ("missing*", ["missing*"]),
    ],
)
def test_wildcards_expand_in_natural_order(simulate_windows, pattern, expected):
    create_files("r10.png", "r2.png", "r1.png", "r[1].png", "d10/a", "d2/b")
    assert expand_wildcards(pattern) == list(map(str, expected))


@pytest.mark.skipif(os.name == "nt", reason="requires a POSIX file system")
def test_wildcards_stay_literal_on_posix_and_in_existing_names(monkeypatch):
    create_files("a1", "a*")
    assert expand_wildcards("a?") == ["a?"]
    monkeypatch.setattr(platform, "IS_WINDOWS", True)
    assert expand_wildcards("a*") == ["a*"]


def test_an_unmatched_wildcard_is_reported(simulate_windows):
    with pytest.raises(InputError, match="no file matches"), wrap_errors("r*"):
        raise OSError(errno.EINVAL, "Invalid argument", "r*")


@pytest.mark.parametrize(
    ("command", "expected_keys"),
    [
        ("read * --model * --allow *", {"images", "model"}),
        ("art * --palette * --font * --model * --glyphs *", {"image", "palette", "font", "model"}),
        ("show * --palette *", {"paths", "palette"}),
        ("open *", {"file"}),
        ("eval * *", {"model", "data"}),
        ("train * --preset * --font * --from * --resume * --alphabet *", {"data", "preset", "font", "base", "resume"}),
        ("sweep * --font * --alphabet *", {"data", "font"}),
    ],
)
def test_only_path_arguments_expand(simulate_windows, monkeypatch, command, expected_keys):
    create_files("match.png")
    parsed = {}
    module = import_module(f"glyphtron.tui.cli.{command.split()[0]}")
    monkeypatch.setattr(module, "run_command", lambda arguments: parsed.update(vars(arguments)))
    main(command.split())
    assert {key for key, value in parsed.items() if "match.png" in str(value)} == expected_keys


def test_a_single_path_argument_rejects_multiple_matches(simulate_windows, capsys):
    create_files("a.png", "b.png")
    with pytest.raises(SystemExit, match="2"):
        main(["art", "*.png"])
    assert "*.png matches 2 paths" in capsys.readouterr().err


@pytest.mark.parametrize(("name", "flags"), [("a.txt", []), ("a.JSON", ["--json"]), ("a.hocr", ["--hocr"])])
def test_read_output_file_equals_standard_output(name, flags):
    render_text("Привет, мир").save("a.png")
    result = run_command("read", "a.png", "-o", name)
    assert (result.returncode, result.stdout) == (0, "")
    assert Path(name).read_text("utf-8") == run_command("read", "a.png", *flags, encoding="utf-8").stdout


@pytest.mark.parametrize(("arguments", "expected_status"), [("a.png -o a.doc", 2), ("b.png -o a.txt", 1)])
def test_a_failed_read_preserves_the_output_file(arguments, expected_status):
    render_text("text").save("a.png")
    Path("a.txt").write_text("old")
    assert run_command("read", *arguments.split()).returncode == expected_status
    assert Path("a.txt").read_text() == "old"


def test_eval_writes_an_output_file():
    data_path = save_shapes(count=30)
    assert run_command("eval", "digits", data_path, "--json", "-o", "report.json").stdout == ""
    assert json.loads(Path("report.json").read_bytes())["samples"] == 30
    assert "also an input" in run_command("eval", "digits", data_path, "-o", data_path).stderr


@pytest.mark.parametrize("method_name", ["replace", "unlink", "open"])
def test_a_run_survives_transient_locks(simulate_windows, monkeypatch, method_name):
    failures = inject_permission_errors(monkeypatch, method_name, f"{Path.cwd()}/home/runs/*/*", 2)
    run = create_run()
    run.update_control(detached=True)
    assert run.read_control() == Control(detached=True)
    assert list(Session(Run(run.directory)).iter_events())[-1].outcome == "done"
    assert failures
    assert Path("output.npz").exists()
    assert not list(run.directory.glob("*.part"))


def test_a_locked_snapshot_does_not_fail_a_run(simulate_windows, monkeypatch):
    failures = inject_permission_errors(monkeypatch, "replace", ".snapshot.*", float("inf"))
    assert list(Session(create_run()).iter_events())[-1].outcome == "done"
    assert failures


def test_a_run_waits_for_its_lock_file(simulate_windows):
    run = create_run()
    lock = FileLock(run.create_lock().lock_file, thread_local=False)
    lock.acquire()
    threading.Timer(1.3, lock.release).start()
    assert list(Session(run).iter_events())[-1].outcome == "done"


def test_deleting_a_run_is_retried(simulate_windows, monkeypatch):
    run, remove_tree = create_run(), shutil.rmtree
    errors = [OSError(errno.ENOTEMPTY, "Directory not empty"), PermissionError()]

    def remove_or_fail(path):
        if errors:
            raise errors.pop()
        remove_tree(path)

    monkeypatch.setattr(shutil, "rmtree", remove_or_fail)
    run.delete_directory()
    assert not run.directory.exists()


def test_a_permanent_lock_times_out_and_preserves_the_file(simulate_windows, monkeypatch):
    monkeypatch.setattr(platform, "RETRY_TIMEOUT_SECONDS", 0.05)
    Path("a").write_bytes(b"old")
    inject_permission_errors(monkeypatch, "replace", "*", float("inf"))
    with pytest.raises(InputError, match="a: permission denied"):
        write_bytes(Path("a"), b"new")
    assert [(path.name, path.read_bytes()) for path in Path().iterdir()] == [("a", b"old")]


@pytest.mark.parametrize(("is_windows", "name"), [(False, "file"), (True, ".")])
def test_permanent_errors_are_not_retried(monkeypatch, is_windows, name):
    monkeypatch.setattr(platform, "IS_WINDOWS", is_windows)
    monkeypatch.setattr(time, "sleep", lambda _: pytest.fail("unexpected retry"))
    inject_permission_errors(monkeypatch, "open", "*", 1)
    with pytest.raises(InputError, match="permission denied"):
        read_text(Path(name).absolute())


def test_a_worker_detaches_with_creation_flags(simulate_windows, monkeypatch):
    run = create_run()
    monkeypatch.setattr(worker.subprocess, "Popen", lambda _, **options: options)
    options = worker.launch_worker(run, "entry_module")
    assert options["creationflags"] == 0x8000200
    assert "start_new_session" not in options


def test_labels_get_portable_directory_names():
    labels = ["con", "CON", "nul", "COM1", "lpt¹", "con.txt", "aux .c", "CONIN$", "a.", "a", "A", "%63on", "console"]
    names = {save_glyph_sample(Path("samples"), generate_shapes(1)[0][0], label).parent.name for label in labels * 2}
    assert {"%63on", "%6Eul", "%43OM1", "%63on.txt", "a%2E", "console"} <= names
    assert len({name.casefold() for name in names}) == len(names) == len(labels)
    assert not any(map(platform.is_reserved_name, names))
    assert sorted(read_directory_dataset(Path("samples")).names) == sorted(labels)


@pytest.mark.skipif(os.name == "nt", reason="requires a POSIX file system")
def test_existing_label_directories_keep_their_labels():
    image = generate_shapes(1)[0][0]
    for name, label in {"con": "con", "%41": "A", "a%2E": "a."}.items():
        (directory := Path("samples", name)).mkdir(parents=True)
        save_numbered_image(directory, image)
        assert save_glyph_sample(Path("samples"), image, label).parent == directory
    assert sorted(read_directory_dataset(Path("samples")).names) == ["A", "a.", "con"]


@pytest.mark.parametrize(
    ("argument", "expected"),
    [
        (r"C:\scans\čaj.png", r"C:\scans\čaj.png"),
        ("--size", "--size"),
        (r"C:\my scans\it's.png", '"C:\\my scans\\it\'s.png"'),
        ("a&b", '"a&b"'),
        ("300,100", '"300,100"'),
        ("#fff", '"#fff"'),
        ("--initial=-0.1,0.1", '"--initial=-0.1,0.1"'),
        ("a b\\", r'"a b\\"'),
        ('a"b', '"a""b"'),
        ("", '""'),
        (r"C:\$a b", r'C:"\$"a" "b'),
        ("a%OS%", 'a"%"OS"%"'),
    ],
)
def test_windows_quoting(simulate_windows, argument, expected):
    assert platform.join_command(["glyphtron", argument]) == f"glyphtron {expected}"


def test_posix_quoting(monkeypatch):
    monkeypatch.setattr(platform, "IS_WINDOWS", False)
    assert platform.join_command(["art", "a b"]) == "art 'a b'"
