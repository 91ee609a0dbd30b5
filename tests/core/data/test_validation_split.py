"""The training/validation split."""

import numpy as np
import pytest

from glyphtron.core.data.validation_split import split_samples


@pytest.mark.parametrize(
    ("label_counts", "fraction", "expected_counts"),
    [([400, 200, 1], 0.1, [40, 20, 0]), ([25, 5, 4], 0.1, [2, 1, 0]), ([1, 1, 1], 0.1, [0] * 3), ([9] * 3, 0, [0] * 3)],
)
def test_the_split_is_a_stratified_partition(label_counts, fraction, expected_counts):
    labels = np.repeat([0, 1, 2], label_counts)
    training, validation = split_samples(labels, fraction, np.arange(len(labels)), np.ones(len(labels), bool))
    assert np.bincount(labels[validation], minlength=3).tolist() == expected_counts
    assert sorted([*training, *validation]) == list(range(len(labels)))


def test_duplicates_of_validation_samples_are_not_trained_on():
    first_occurrences = np.arange(60) % 20
    training, validation = split_samples(np.arange(60) % 2, 0.1, first_occurrences, np.ones(60, bool))
    assert (len(training), len(validation)) == (54, 2)
    assert not np.isin(first_occurrences[training], validation).any()
