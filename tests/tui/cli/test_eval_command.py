"""The eval command."""

import json
from pathlib import Path

from support import render_text, run_command


def test_line_evaluation_reports_the_character_error_rate():
    render_text("quiet harbor").save("a.png")
    Path("a.gt.txt").write_text("quiet harbour\n")
    assert json.loads(run_command("eval", "print", ".", "--json").stdout)["cer"] == 1 / 13


def test_a_dash_writes_the_report_to_stdout():
    render_text("3", 40).save("3.png")
    render_text("2", 40).save("5.png")
    output = run_command("eval", "digits", ".", "-o", "-").stdout
    assert output.startswith("accuracy 50.00% on 2 samples")
    assert "label '5', predicted '2'" in output
    assert not Path("-").exists()


def test_a_binary_file_is_replaced_only_with_force():
    Path("data").mkdir()
    render_text("3", 40).save("data/3.png")
    Path("report.json").write_bytes(b"\0\1")
    arguments = "eval", "digits", "data", "-o", "report.json"
    assert "--force" in run_command(*arguments).stderr
    assert Path("report.json").read_bytes() == b"\0\1"
    assert run_command(*arguments, "--force").returncode == 0
    keys = ["samples", "accuracy", "rejected", "accepted_accuracy", "labels", "confusions", "unknown"]
    assert list(json.loads(Path("report.json").read_text())) == keys
