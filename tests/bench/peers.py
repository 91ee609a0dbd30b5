"""MNIST training with other libraries, timed per process. Usage: python peers.py NAME MNIST_DIRECTORY."""

import gzip
import statistics
import sys
import time
from pathlib import Path

import numpy as np
lazy import torch
lazy from sklearn.neural_network import MLPClassifier

TARGET_ACCURACY = 0.98
MAX_EPOCHS = 60
TRAINING_SAMPLE_COUNT = 54_000  # the number of training samples after glyphtron's validation split


def load_mnist(directory, split):
    def read_idx(name, header_bytes):
        content = gzip.decompress(next(Path(directory).glob(f"{split}-{name}*.gz")).read_bytes())
        return np.frombuffer(content, np.uint8, offset=header_bytes)

    return read_idx("images", 16).reshape(-1, 784) / np.float32(255), read_idx("labels", 8).astype(int)


def train_to_target(train_epoch, compute_accuracy):
    """Stop at the first epoch that reaches TARGET_ACCURACY on the test split, which favors the peer."""
    for epoch in range(1, MAX_EPOCHS + 1):
        train_epoch()
        if (accuracy := compute_accuracy()) >= TARGET_ACCURACY or epoch == MAX_EPOCHS:
            print(f"{accuracy:.2%} after {epoch} epochs")
            return


def train_sklearn(directory):
    (x, y), test_split = load_mnist(directory, "train"), load_mnist(directory, "t10k")
    model = MLPClassifier((256,), random_state=0)
    train_to_target(lambda: model.partial_fit(x, y, classes=range(10)), lambda: model.score(*test_split))


def train_torch_epoch(model, optimizer, x, y, label_smoothing=0.0):
    for indices in torch.randperm(len(x)).split(128):
        optimizer.zero_grad()
        torch.nn.functional.cross_entropy(model(x[indices]), y[indices], label_smoothing=label_smoothing).backward()
        optimizer.step()


def build_torch_network(input_count, hidden_count):
    torch.manual_seed(0)
    layers = torch.nn.Linear(input_count, hidden_count), torch.nn.ReLU(), torch.nn.Linear(hidden_count, 10)
    return torch.nn.Sequential(*layers)


def train_torch(directory):
    (x, y), (test_x, test_y) = (map(torch.from_numpy, load_mnist(directory, split)) for split in ("train", "t10k"))
    model = build_torch_network(784, 256)
    optimizer = torch.optim.Adam(model.parameters())
    train_to_target(
        lambda: train_torch_epoch(model, optimizer, x, y),
        lambda: (model(test_x).argmax(1) == test_y).float().mean().item(),
    )


def measure_torch_epoch(directory):
    """Print the seconds per epoch with the network and optimizer of the `fast` preset."""
    x, y = (torch.from_numpy(array[:TRAINING_SAMPLE_COUNT]) for array in load_mnist(directory, "train"))
    x = torch.nn.functional.avg_pool2d(x.reshape(-1, 1, 28, 28), 2).flatten(1)
    model, durations = build_torch_network(196, 512), []
    optimizer = torch.optim.SGD(model.parameters(), 0.2, momentum=0.9)
    for _ in range(3):
        start = time.perf_counter()
        train_torch_epoch(model, optimizer, x, y, label_smoothing=0.1)
        durations.append(time.perf_counter() - start)
    print(statistics.median(durations))


if __name__ == "__main__":
    name, mnist_directory = sys.argv[1:]
    {"sklearn": train_sklearn, "torch": train_torch, "torch-epoch": measure_torch_epoch}[name](mnist_directory)
