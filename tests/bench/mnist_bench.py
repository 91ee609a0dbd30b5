import json
import sys
from pathlib import Path

from measure import Measurement, measure_command
from peers import TRAINING_SAMPLE_COUNT
from train_bench import MODEL_PATH, measure_training

from glyphtron.core.runs.history import History
from glyphtron.core.runs.run import list_runs
from support import run_command

PEERS_SCRIPT = Path(__file__).with_name("peers.py")


def evaluate_accuracy(directory):
    report = json.loads(run_command("eval", MODEL_PATH, directory, "--json", check=True).stdout)
    return f"{report['accuracy']:.2%}"


def benchmark_fast_preset(selection, directory, input_name, threads):
    def measure_peer(name):
        return measure_command(sys.executable, PEERS_SCRIPT, name, directory, repeats=1, threads=threads)

    total_row = selection.select_row("train fast", "command", input_name)
    epoch_row = selection.select_row("train fast, an epoch", "command", input_name)
    if not (total_row or epoch_row):
        return
    result = measure_training(directory, threads=threads)
    if total_row:
        accuracy, peer_names = evaluate_accuracy(directory), list(filter(selection.has_peer, ("sklearn", "torch")))
        for name in peer_names:
            peer = measure_peer(name)
            total_row.print_result(result, name, peer, f"{accuracy}; the peer {peer.stdout}")
        if not peer_names:
            total_row.print_result(result, note=accuracy)
    if epoch_row:
        durations = sorted(TRAINING_SAMPLE_COUNT / epoch.speed for epoch in History(list_runs()[0].log_path).epochs)
        peer = Measurement(float(measure_peer("torch-epoch").stdout)) if selection.has_peer("torch") else None
        epoch_row.print_result(Measurement(durations[1]), "torch", peer)


def run_benchmarks(selection, directory):
    for threads, input_name in ((1, "MNIST, 1 thread"), (2, "MNIST, 2 threads")):
        benchmark_fast_preset(selection, directory, input_name, threads)
        if row := selection.select_row("train best", "command", input_name):
            result = measure_training(directory, "--preset", "best", repeats=1, threads=threads)
            row.print_result(result, note=evaluate_accuracy(directory))
    if row := selection.select_row("train fast, seeds 0 to 4", "command", "MNIST"):
        accuracies = []
        for seed in range(5):
            measure_training(directory, "--seed", seed, repeats=1)
            accuracies.append(evaluate_accuracy(directory))
        row.print_result(None, note=" ".join(accuracies))
    for flags in ("textbook --hidden 300 --epochs 2", "counting"):
        if row := selection.select_row(f"train {flags}", "command", "MNIST"):
            result = measure_training(directory, "--preset", *flags.split(), repeats=1)
            row.print_result(result, note=evaluate_accuracy(directory))
