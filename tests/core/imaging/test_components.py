import numpy as np
from hypothesis import given
from hypothesis.extra.numpy import array_shapes, arrays

from glyphtron.core.imaging.components import Components


def label_by_flood_fill(mask):
    unvisited, groups = set(map(tuple, np.argwhere(mask).tolist())), []
    while unvisited:
        group = [unvisited.pop()]
        for y, x in group:
            neighbors = {(y + dy, x + dx) for dy in (-1, 0, 1) for dx in (-1, 0, 1)} & unvisited
            unvisited -= neighbors
            group += neighbors
        groups.append(sorted(group))
    return sorted(groups)


@given(arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=9)))
def test_components_match_a_flood_fill(mask):
    components = Components(mask)
    masks = [components.get_mask(np.arange(components.count) == label) for label in range(components.count)]
    pixels = list(map(np.argwhere, masks))
    assert sorted(list(map(tuple, group.tolist())) for group in pixels) == label_by_flood_fill(mask)
    assert components.boxes.tolist() == [[*group.min(axis=0)[::-1], *group.max(axis=0)[::-1] + 1] for group in pixels]
    for label, (left, top, right, bottom) in enumerate(components.boxes):
        np.testing.assert_array_equal(components.crop_component(label), masks[label][top:bottom, left:right])
