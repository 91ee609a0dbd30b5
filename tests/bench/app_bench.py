import json
import os
import statistics
import time
from pathlib import Path

import inputs
import pexpect
from measure import Measurement
from report import Row

from glyphtron.core.runs.history import History
from glyphtron.core.runs.run import list_runs
from support import COMMAND, run_command

EPOCH_COUNT = 100
START_MARKER, EPOCH_MARKER = "Press space", "%*"  # output that identifies the first frame and a completed epoch
VIEW_TITLES = ("Confusion", "Worst predictions", "weights")
COMPACT_VIEW_TITLES = ("Curves", "Stop rules", *VIEW_TITLES, "Predictions")  # the view order in a 24-row terminal


class AppProcess:
    """The app in a pseudo-terminal. Output is read as raw bytes, because emulation is slower than the app."""

    def __init__(self, size, *arguments, epoch_count=EPOCH_COUNT):
        settings = {"train": {"stop.epochs": epoch_count}}
        Path(os.environ["GLYPHTRON_HOME"], "settings.json").write_text(json.dumps(settings))
        environment = os.environ | {"TERM": "xterm-256color", "COLORTERM": "truecolor"}
        self.start_time = time.perf_counter()
        self.child = pexpect.spawn(
            COMMAND, ["open", *map(str, arguments)], env=environment, dimensions=size[::-1], maxread=1 << 20
        )
        self.child.delaybeforesend = self.child.delayafterread = None

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.child.close(force=True)

    def send_keys(self, keys, expected_output):
        """Return the latency in seconds from sending `keys` to receiving `expected_output`."""
        start = time.perf_counter()
        self.child.send(keys)
        buffer = b""
        while expected_output.encode() not in buffer:
            if time.perf_counter() - start > 120:
                raise TimeoutError(f"{keys!r} did not produce {expected_output!r}")
            buffer = buffer[-100:] + self.child.read_nonblocking(1 << 20, 60)
        return time.perf_counter() - start

    def drain_output(self, seconds):
        """Discard output for `seconds`, and return its size in bytes."""
        byte_count, deadline = 0, time.perf_counter() + seconds
        while (remaining_seconds := deadline - time.perf_counter()) > 0:
            try:
                byte_count += len(self.child.read_nonblocking(1 << 20, remaining_seconds))
            except pexpect.TIMEOUT:
                break
        return byte_count

    def get_cpu_seconds(self):
        user_ticks, system_ticks = Path(f"/proc/{self.child.pid}/stat").read_text().split()[13:15]
        return (int(user_ticks) + int(system_ticks)) / os.sysconf("SC_CLK_TCK")

    def summarize_latencies(self, latencies):
        peak_kilobytes = Path(f"/proc/{self.child.pid}/status").read_text().partition("VmHWM:")[2].split()[0]
        return Measurement(statistics.median(latencies), int(peak_kilobytes) / 1024)


def get_last_training_time():
    return Measurement(History(list_runs()[0].log_path).epochs[-1].seconds)


def benchmark_startup(row, size):
    durations = []
    for _ in range(5):
        with AppProcess(size) as app:
            app.send_keys("", START_MARKER)
            durations.append(time.perf_counter() - app.start_time)
    row.print_result(Measurement(statistics.median(durations)))


def benchmark_training(first_epoch_row, idle_row, overhead_row, size):
    with AppProcess(size) as app:
        app.drain_output(2)
        first_epoch_row.print_result(app.summarize_latencies([app.send_keys(" ", EPOCH_MARKER)]))
        kilobytes_per_second = app.drain_output(4) / 4000
        app.send_keys("", f"reached {EPOCH_COUNT} epochs")
        app_time = get_last_training_time()
        app.drain_output(3)
        cpu_seconds, byte_count = app.get_cpu_seconds(), app.drain_output(5)
        idle_row.print_result(None, note=f"{byte_count} bytes, {app.get_cpu_seconds() - cpu_seconds:.2f} s of CPU")
    run_command("train", "--epochs", EPOCH_COUNT, env=os.environ | {"OPENBLAS_NUM_THREADS": "1"}, check=True)
    note = f"writes {kilobytes_per_second:.1f} kB/s"
    overhead_row.print_result(app_time, "the command", get_last_training_time(), note)


def benchmark_key_latency(row, size):
    with AppProcess(size, epoch_count=9999) as app:
        app.drain_output(1.5)
        app.send_keys(" ", EPOCH_MARKER)
        latencies = []
        for title in 4 * (VIEW_TITLES if size[1] > 24 else COMPACT_VIEW_TITLES):
            app.drain_output(0.13)
            latencies.append(app.send_keys("v", title))
        row.print_result(app.summarize_latencies(latencies), note=f"slowest {max(latencies) * 1000:.0f} ms")


def benchmark_art(palette_row, ascii_row, cp437_row, quadrants_row, size):
    with AppProcess(size, inputs.ROCKET) as app:
        app.drain_output(2)
        latencies = []
        for expected_output in 3 * ["--palette vintage", "--palette vga", "--size"]:
            app.drain_output(0.6)
            latencies.append(app.send_keys("p", expected_output))
        palette_row.print_result(app.summarize_latencies(latencies))
        for glyphs, row in {"ascii": ascii_row, "cp437": cp437_row, "quadrants": quadrants_row}.items():
            app.drain_output(2)
            row.print_result(app.summarize_latencies([app.send_keys("g", f"--glyphs {glyphs}")]))


def benchmark_reading(row, image_path):
    with AppProcess((160, 50)) as app:
        app.drain_output(1.5)
        app.send_keys("2", "machine")
        app.drain_output(0.5)
        words = image_path.with_suffix(".gt.txt").read_text().partition("\n")[0].split()[1:]
        bracketed_paste = f"\x1b[200~{image_path.absolute()}\x1b[201~"
        row.print_result(app.summarize_latencies([app.send_keys(bracketed_paste, max(words, key=len))]))


SCENARIOS = {
    benchmark_startup: ["first frame"],
    benchmark_training: ["first epoch shown", "idle for 5 s", "training, watched"],
    benchmark_key_latency: ["a key while training"],
    benchmark_art: ["an art option", "art glyphs to ascii", "art glyphs to cp437", "art glyphs to quadrants"],
}


def run_benchmarks(selection):
    for size in ((80, 24), (200, 60)):
        for run_scenario, features in SCENARIOS.items():
            rows = [Row(feature, "app", "{}x{}".format(*size)) for feature in features]
            if any(selection.select_row(*row) for row in rows):  # the rows of a scenario share one app process
                run_scenario(*rows, size)
    if row := selection.select_row("read", "app", "a line"):
        benchmark_reading(row, inputs.create_lines(1)[0])
    if row := selection.select_row("read", "app", "A4 at 300 dpi"):
        benchmark_reading(row, inputs.create_pages(1)[0])
