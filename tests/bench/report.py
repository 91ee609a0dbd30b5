"""Row selection and the Markdown table of results."""

import re
import shutil
from dataclasses import dataclass
from importlib.util import find_spec
from typing import NamedTuple

COLUMNS = ("feature", "interface", "input", "time", "peak memory", "peer, and its time over ours", "note")


class Row(NamedTuple):
    feature: str
    interface: str
    input_name: str

    def print_result(self, measurement, peer_name="", peer_measurement=None, note=""):
        duration = format_duration(measurement.seconds) if measurement else ""
        memory = f"{measurement.megabytes:.0f} MB" if measurement and measurement.megabytes else ""
        comparison = ""
        if peer_measurement:
            ratio = peer_measurement.seconds / measurement.seconds
            comparison = f"{peer_name} {format_duration(peer_measurement.seconds)} ({ratio:.2f}x)"
        print_cells([*self, duration, memory, comparison, note])


@dataclass(frozen=True)
class Selection:
    row_pattern: str
    include_peers: bool

    def select_row(self, feature, interface, input_name):
        """Return the Row, or None unless `row_pattern` matches `feature | interface | input_name`."""
        row = Row(feature, interface, input_name)
        return row if re.search(self.row_pattern, " | ".join(row)) else None

    def has_peer(self, name):
        """Whether peers are enabled and the program or module `name` is installed."""
        return self.include_peers and bool(shutil.which(name) or find_spec(name))


def format_duration(seconds):
    if seconds > 1:
        return f"{seconds:.2f} s"
    return f"{seconds * 1000:.1f} ms" if seconds < 0.1 else f"{seconds * 1000:.0f} ms"


def print_cells(cells):
    print("|", " | ".join(cells), "|", flush=True)


def print_header():
    print_cells(COLUMNS)
    print("|---" * len(COLUMNS) + "|")
