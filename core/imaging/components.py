"""Connected-component labeling on the run-length encoding of a mask, which has far fewer runs than pixels."""

from functools import cached_property

import numpy as np

from glyphtron.core.arrays import Array


class Components:
    """Run n covers the columns from `starts[n]` to `ends[n]` of row `rows[n]`, in component `labels[n]`."""

    def __init__(self, mask: Array, diagonal: bool = True) -> None:
        """`diagonal` selects 8-connectivity instead of 4-connectivity."""
        self.shape = mask.shape
        stride = mask.shape[1] + 2
        padded = np.zeros((len(mask), stride), bool)
        padded[:, 1:-1] = mask
        flat = padded.ravel()
        edges = np.flatnonzero(flat[1:] != flat[:-1])
        flat_starts, flat_ends = edges[::2], edges[1::2]
        self.rows, self.starts = np.divmod(flat_starts, stride)
        self.ends = self.starts + (flat_ends - flat_starts)
        # The adjacent runs in the next row have consecutive indices.
        low = np.searchsorted(flat_ends, flat_starts + stride - diagonal, side="right")
        high = np.searchsorted(flat_starts, flat_ends + stride + diagonal, side="left")
        self.labels = label_components(len(flat_starts), *expand_ranges(low, high))
        self.count = int(self.labels.max(initial=-1)) + 1

    @cached_property
    def boxes(self) -> Array:
        """The (components, 4) bounding boxes: left, top, right and bottom. Right and bottom are exclusive."""
        runs = np.column_stack([self.starts, self.rows, self.ends, self.rows + 1])
        return merge_boxes_by_group(runs, self.labels, self.count)

    @cached_property
    def areas(self) -> Array:
        return np.bincount(self.labels, self.ends - self.starts, self.count)

    @cached_property
    def _run_index(self) -> tuple[Array, Array]:
        """The run indices sorted by component, and the offset of each component in them."""
        order = np.argsort(self.labels, kind="stable")
        return order, np.searchsorted(self.labels[order], np.arange(self.count + 1))

    def get_mask(self, is_selected: Array) -> Array:
        """Return the mask of the components for which `is_selected` is true."""
        return self.get_runs_mask(is_selected[self.labels])

    def get_runs_mask(self, is_selected: Array) -> Array:
        """Return the mask of the runs for which `is_selected` is true."""
        return self._rasterize_runs(is_selected, 0, 0, self.shape[1], self.shape[0])

    def crop_component(self, label: int) -> Array:
        """Return the mask of one component within its bounding box, in time proportional to the box's area."""
        order, offsets = self._run_index
        return self._rasterize_runs(order[offsets[label] : offsets[label + 1]], *self.boxes[label].tolist())

    def _rasterize_runs(self, runs: Array, left: int, top: int, right: int, bottom: int) -> Array:
        offsets = (self.rows[runs] - top) * (right - left) - left
        edges = np.column_stack([offsets + self.starts[runs], offsets + self.ends[runs]]).ravel()
        lengths = np.diff(np.concatenate([[0], edges, [(bottom - top) * (right - left)]]))
        return np.repeat(np.arange(len(lengths)) % 2 == 1, lengths).reshape(bottom - top, right - left)


def expand_ranges(low: Array, high: Array) -> tuple[Array, Array]:
    """Return every pair (n, m) with `low[n] <= m < high[n]`, as two arrays."""
    counts = np.maximum(high - low, 0)
    indices = np.repeat(np.arange(len(low)), counts)
    return indices, np.arange(len(indices)) + (low - np.cumsum(counts) + counts)[indices]


def label_components(node_count: int, sources: Array, targets: Array) -> Array:
    """Return the component label of each node of the graph with edges from `sources` to `targets` (union-find)."""
    parents = np.arange(node_count)
    while len(sources):
        parents[np.maximum(sources, targets)] = np.minimum(sources, targets)
        while not np.array_equal(grandparents := parents[parents], parents):
            parents = grandparents
        sources, targets = parents[sources], parents[targets]
        is_unmerged = sources != targets
        sources, targets = sources[is_unmerged], targets[is_unmerged]
    labels: Array = (np.cumsum(parents == np.arange(node_count)) - 1)[parents]
    return labels


def merge_boxes_by_group(boxes: Array, groups: Array, group_count: int) -> Array:
    """Return the (group_count, 4) bounding boxes of the groups."""
    merged = np.repeat(np.array([[1], [1], [-1], [-1]], boxes.dtype) * 2**30, group_count, axis=1)
    for side, reduction in enumerate((np.minimum, np.minimum, np.maximum, np.maximum)):
        reduction.at(merged[side], groups, np.ascontiguousarray(boxes[:, side]))
    return np.asarray(merged.T)
