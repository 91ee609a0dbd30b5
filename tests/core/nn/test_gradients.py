"""The gradient of every layer and loss, checked against finite differences."""

from itertools import groupby, product

import numpy as np
import pytest

from glyphtron.core.nn import convolution
from glyphtron.core.nn.activations import ReLU, Sigmoid, softmax
from glyphtron.core.nn.architecture import Architecture, ConvolutionShape, build_network
from glyphtron.core.nn.convolution import ChunkedConvolution, Convolution
from glyphtron.core.nn.ctc import compute_ctc_loss, compute_single_label_probabilities, decode_best_path
from glyphtron.core.nn.detection import compute_detection_loss
from glyphtron.core.nn.layers import Dense, Flatten, FlattenColumns, Residual, Sequential
from glyphtron.core.nn.losses import compute_cross_entropy, compute_squared_error
from glyphtron.core.nn.normalization import BatchNorm, fold_batch_norm
from glyphtron.core.nn.resampling import PixelShuffle, Upsample

rng = np.random.default_rng(0)


def estimate_gradient(function, array, epsilon=1e-6):
    """Return the central difference of `function()` with respect to each element of `array`."""
    gradient = np.zeros(array.shape)
    for index in np.ndindex(array.shape):
        array[index] += epsilon
        upper_value = function()
        array[index] -= 2 * epsilon
        gradient[index] = (upper_value - function()) / (2 * epsilon)
        array[index] += epsilon
    return gradient


def sample_weights(fan_in, fan_out):
    return rng.normal(size=(fan_in, fan_out)), rng.normal(size=fan_out)


def make_batch_norm(channels):
    layer = BatchNorm(channels)
    layer.gamma.value, layer.beta.value = rng.normal(size=(2, channels))
    return layer


LAYERS = {
    "dense": (Dense(*sample_weights(4, 3)), (5, 4)),
    "dense without bias": (Dense(sample_weights(4, 3)[0], None), (2, 1, 3, 4)),
    "sigmoid": (Sigmoid(1.7), (3, 4)),
    "relu": (ReLU(), (3, 4)),
    "flatten": (Flatten(), (2, 3, 2, 2)),
    "flatten columns": (FlattenColumns(), (2, 3, 4, 2)),
    "convolution": (Convolution(*sample_weights(18, 3), (3, 3)), (2, 4, 5, 2)),
    "strided, even kernel, one channel": (Convolution(*sample_weights(16, 2), (4, 4), (2, 2)), (2, 6, 7, 1)),
    "vertical stride": (Convolution(*sample_weights(18, 2), (3, 3), (2, 1)), (1, 5, 4, 2)),
    "dilated": (Convolution(*sample_weights(6, 2), (1, 3), dilation=2), (2, 1, 7, 2)),
    "chunked": (ChunkedConvolution(*sample_weights(18, 3), (3, 3)), (2, 4, 5, 2)),
    "chunked, dilated, not square": (ChunkedConvolution(*sample_weights(30, 3), (3, 5), dilation=2), (2, 4, 6, 2)),
    "chunked, strided": (ChunkedConvolution(*sample_weights(18, 3), (3, 3), (2, 2)), (2, 4, 5, 2)),
    "chunked, even kernel": (ChunkedConvolution(*sample_weights(12, 3), (2, 3)), (2, 4, 5, 2)),
    "upsample": (Upsample((2, 3)), (2, 3, 2, 2)),
    "pixel shuffle": (PixelShuffle(2), (2, 2, 3, 12)),
    "batch norm of vectors": (make_batch_norm(3), (6, 3)),
    "batch norm of images": (make_batch_norm(2), (2, 3, 4, 2)),
    "residual": (Residual([Convolution(*sample_weights(6, 2), (1, 3)), make_batch_norm(2), ReLU()]), (2, 1, 5, 2)),
    "sequential": (
        Sequential([Dense(*sample_weights(4, 5)), Sigmoid(), Dense(*sample_weights(5, 2)), Sigmoid()]),
        (3, 4),
    ),
}


@pytest.mark.parametrize("name", LAYERS)
def test_layer_gradient_matches_finite_differences(name):
    layer, shape = LAYERS[name]
    x = rng.normal(size=shape)
    output_gradient = rng.normal(size=layer.forward(x.copy(), training=True).shape)
    gradients = [layer.backward(output_gradient.copy()), *(parameter.gradient for parameter in layer.get_parameters())]
    for gradient, array in zip(gradients, [x, *(parameter.value for parameter in layer.get_parameters())], strict=True):
        expected = estimate_gradient(lambda: np.vdot(layer.forward(x.copy(), training=True), output_gradient), array)
        np.testing.assert_allclose(gradient, expected, atol=1e-5)


@pytest.mark.parametrize("row_count", [1, 2, 10])
def test_chunk_size_does_not_change_a_convolution(row_count, monkeypatch):
    monkeypatch.setattr(convolution, "CHUNK_BYTES", 0)
    monkeypatch.setattr(convolution, "MIN_CHUNK_PIXELS", 4 * row_count)
    weights, x, gradient = sample_weights(18, 3), rng.normal(size=(3, 5, 4, 2)), rng.normal(size=(3, 5, 4, 3))
    chunked, expected = ChunkedConvolution(*weights, (3, 3)), Convolution(*weights, (3, 3))
    np.testing.assert_allclose(chunked.forward(x, training=True), expected.forward(x, training=True))
    np.testing.assert_allclose(chunked.backward(gradient), expected.backward(gradient))
    np.testing.assert_allclose(chunked.weights.gradient, expected.weights.gradient)
    chunked.stride = expected.stride = (2, 3)
    np.testing.assert_allclose(chunked.forward(x), expected.forward(x))


def test_resampling_keeps_the_values_of_a_pixel_in_its_block():
    x = np.arange(8).reshape(1, 1, 2, 4)
    assert PixelShuffle(2).forward(x)[0, ..., 0].tolist() == [[0, 1, 4, 5], [2, 3, 6, 7]]
    assert Upsample((2, 2)).forward(x)[0, ..., 0].tolist() == [[0, 0, 4, 4], [0, 0, 4, 4]]


@pytest.mark.parametrize(
    ("input_shape", "output_shape"), [((None, None, 1), (2, 8, 12, 3)), ((8, None, 1), (2, 1, 3, 3))]
)
def test_network_with_residual_blocks_matches_finite_differences(input_shape, output_shape):
    level = ConvolutionShape(2, stride=(2, 2), residual_blocks=1)
    architecture = Architecture(convolutions=(level, level), context=(2,), pixel_shuffle=2, batch_norm=True)
    network = build_network(architecture, input_shape, 3, rng)
    for parameter in network.get_parameters():
        parameter.value, parameter.gradient = rng.normal(size=(2, *parameter.value.shape))
    x, output_gradient = rng.normal(size=(2, 8, 12, 1)), rng.normal(size=output_shape)
    assert network.forward(x, training=True).shape == output_shape
    network.backward(output_gradient.copy())
    for parameter in network.get_parameters():
        expected = estimate_gradient(
            lambda: np.vdot(network.forward(x, training=True), output_gradient), parameter.value
        )
        np.testing.assert_allclose(parameter.gradient, expected, rtol=1e-4, atol=1e-4)
    np.testing.assert_allclose(fold_batch_norm(network).forward(x), network.forward(x), rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize("band_fraction", [0, 0.4])
def test_detection_gradient_matches_finite_differences(band_fraction):
    outputs, targets = rng.normal(size=(2, 2, 3, 5, 4))
    targets[..., 0] = rng.random((2, 3, 5)) < band_fraction
    np.testing.assert_allclose(
        2 * compute_detection_loss(outputs, targets)[1],
        estimate_gradient(lambda: compute_detection_loss(outputs, targets)[0], outputs),
        atol=1e-6,
    )


def test_detection_loss_matches_a_hand_calculation():
    outputs, targets = np.array([[[[0.0, 2, 1, 1], [0, 9, 9, 9]]]]), np.array([[[[1.0, 1, 1, -1], [0, 0, 0, 0]]]])
    cross_entropy, dice, height, direction = np.log(2), 1 - 1 / 3, 1 / 2, 4 / 2
    assert compute_detection_loss(outputs, targets)[0] == pytest.approx(
        3 * cross_entropy + dice + height + direction / 2
    )


def test_squared_error_gradient_matches_finite_differences():
    outputs, targets = rng.random((2, 3, 4))
    np.testing.assert_allclose(
        compute_squared_error(outputs, targets)[1],
        estimate_gradient(lambda: compute_squared_error(outputs, targets)[0], outputs),
        atol=1e-6,
    )


def test_cross_entropy_gradient_matches_finite_differences():
    logits, targets = rng.normal(size=(3, 4)), softmax(rng.normal(size=(3, 4)))
    np.testing.assert_allclose(
        3 * compute_cross_entropy(logits, targets)[1],
        estimate_gradient(lambda: compute_cross_entropy(logits, targets)[0], logits),
        atol=1e-6,
    )


TARGETS = [np.array([1, 1, 2]), np.array([2]), np.array([], int)]


def test_ctc_gradient_matches_finite_differences():
    logits = rng.normal(size=(3, 6, 3))
    np.testing.assert_allclose(
        3 * compute_ctc_loss(logits, TARGETS)[1],
        estimate_gradient(lambda: compute_ctc_loss(logits, TARGETS)[0], logits),
        atol=1e-6,
    )


@pytest.mark.parametrize("target", TARGETS)
def test_ctc_loss_sums_all_paths_that_collapse_to_the_target(target):
    logits = rng.normal(size=(1, 5, 3))
    probabilities = softmax(logits[0])
    paths = (
        path
        for path in product(range(3), repeat=5)
        if [label for label, _ in groupby(path) if label] == target.tolist()
    )
    assert compute_ctc_loss(logits, [target])[0] == pytest.approx(
        -np.log(sum(probabilities[range(5), path].prod() for path in paths))
    )


def test_single_label_probabilities_match_the_ctc_loss():
    logits = rng.normal(size=(2, 6, 4))
    single, empty = compute_single_label_probabilities(softmax(logits), [0])
    for line in range(2):
        losses = [compute_ctc_loss(logits[line, None], [np.array(target, int)])[0] for target in ([], [1], [2], [3])]
        np.testing.assert_allclose([empty[line], *single[line, 1:]], np.exp(-np.array(losses)))
    assert not single[:, 0].any()


def test_ctc_ignores_a_target_with_too_few_frames():
    loss, gradient = compute_ctc_loss(rng.normal(size=(1, 2, 3)), [np.array([1, 1])])
    assert loss == 0
    assert not gradient.any()


def test_best_path_merges_repeats_and_drops_blanks():
    labels, starts, ends = decode_best_path(np.eye(3)[[0, 1, 1, 0, 1, 2]])
    assert (labels.tolist(), starts.tolist(), ends.tolist()) == ([1, 1, 2], [1, 4, 5], [3, 5, 6])


def test_folding_batch_norm_preserves_outputs():
    architecture = Architecture(
        convolutions=(ConvolutionShape(4, stride=(2, 2)),), hidden=(6,), context=(2,), batch_norm=True
    )
    network, x = build_network(architecture, (8, None, 1), 3, rng), rng.random((4, 8, 12, 1), np.float32)
    network.forward(x, training=True)
    assert not any(isinstance(layer, BatchNorm) for layer in fold_batch_norm(network).iter_leaves())
    np.testing.assert_allclose(fold_batch_norm(network).forward(x), network.forward(x), atol=1e-5)


def test_cross_entropy_is_unbounded_for_diverging_logits():
    assert compute_cross_entropy(np.array([[0.0, 1e6]]), np.array([[1.0, 0.0]]))[0] == 1e6
