"""The base class of tasks that assign one label to one bitmap."""

import numpy as np

from glyphtron.core.arrays import Array
from glyphtron.core.nn.calibration import compute_confidences
from glyphtron.core.nn.classification import compute_outputs
from glyphtron.core.nn.layers import Layer
from glyphtron.core.nn.losses import compute_cross_entropy, compute_squared_error
from glyphtron.core.training.tasks.base import Example, Task, Validation

MAX_EXAMPLES = 24
MAX_CONFUSION_LABELS = 200


class ClassifierTask(Task):
    def set_validation_data(self, bitmaps: Array, labels: Array) -> None:
        self.validation_bitmaps, self.validation_labels = bitmaps, labels
        self.validation_sample_count = len(labels)

    def encode_targets(self, labels: Array) -> Array:
        """Return one-hot rows with the recipe's label smoothing."""
        label_count, smoothing = len(self.model.labels), self.recipe.learning.smoothing
        targets = np.full((len(labels), label_count), smoothing / label_count, np.float32)
        targets[np.arange(len(labels)), labels] += 1 - smoothing
        return targets

    def compute_loss(self, outputs: Array, targets: Array) -> tuple[float, Array]:
        if self.recipe.network.activation == "relu":
            return compute_cross_entropy(outputs, targets)
        return compute_squared_error(outputs, targets)

    def validate_network(self, network: Layer) -> Validation:
        labels, label_count = self.validation_labels, len(self.model.labels)
        outputs = compute_outputs(network, self.validation_bitmaps)
        predictions = outputs.argmax(axis=1)
        errors = np.flatnonzero(predictions != labels)
        margins = outputs[errors, labels[errors]] - outputs[errors, predictions[errors]]
        worst = errors[np.argsort(margins)][:MAX_EXAMPLES]
        confusion = None
        if label_count <= MAX_CONFUSION_LABELS:
            confusion = compute_confusion_matrix(labels, predictions, label_count)
        return Validation(
            error=self.compute_loss(outputs, self.encode_targets(labels))[0] / len(labels),
            accuracy=1 - len(errors) / len(labels),
            worst=self._build_examples(worst, outputs[worst]),
            confusion=confusion,
        )

    def predict_examples(self, network: Layer) -> list[Example]:
        outputs = compute_outputs(network, self.validation_bitmaps[:MAX_EXAMPLES])
        return self._build_examples(np.arange(len(outputs)), outputs)

    def _build_examples(self, indices: Array, outputs: Array) -> list[Example]:
        names = self.model.labels
        confidences = compute_confidences(outputs, self.model.header.architecture)
        return [
            Example(
                self.validation_bitmaps[index],
                names[self.validation_labels[index]],
                names[row.argmax()],
                float(row.max()),
            )
            for index, row in zip(indices, confidences, strict=True)
        ]


def compute_confusion_matrix(labels: Array, predictions: Array, label_count: int) -> Array:
    """Return (label_count, label_count) counts, with a row for each label and a column for each prediction."""
    counts = np.bincount(labels * label_count + predictions, minlength=label_count**2)
    return counts.reshape(label_count, label_count)
