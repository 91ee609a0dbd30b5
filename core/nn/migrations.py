"""Upgrades of stored models. Values here are literals, so that changing a default never changes an old model."""

from typing import Any, NamedTuple

from glyphtron.core.arrays import Array

FORMAT_1_HOMOGLYPHS = dict(zip("АВЕЁКМНОРСТХаеёорсух", "ABEËKMHOPCTXaeëopcyx", strict=True))
FORMAT_1_GLYPH_CONSTANTS = {"min_contrast": 16, "ink_threshold": 96, "extent_threshold": 32}
FORMAT_1_LINE_CONSTANTS = {"band_quantiles": (0.1, 0.9), "band_scale": 2.6, "ink_threshold": 0.4, "margin": 8}


class StoredModel(NamedTuple):
    header: dict[str, Any]
    tensors: dict[str, Array]


def migrate_format_1(stored: StoredModel) -> StoredModel:
    """Format 1 has positional tensors, and omits the tokenizer and the preprocessing constants."""
    header: dict[str, Any] = stored.header | {"format": 2}
    preparation = header.pop("preparation")
    speck_fraction = 0.03 if preparation["align"] else 0.0
    header["preprocessing"] = {
        "glyphs": {"method": "glyph", **preparation, **FORMAT_1_GLYPH_CONSTANTS, "speck_fraction": speck_fraction},
        "lines": {"method": "ink-line", "size": preparation["size"], **FORMAT_1_LINE_CONSTANTS},
        "tiles": {"method": "tile", "size": preparation["size"]},
    }[header["kind"]]
    header["calibration"], header["font_digest"] = header.pop("answering"), header.pop("font")
    if header["kind"] == "lines":
        header["tokenizer"] = {"homoglyphs": FORMAT_1_HOMOGLYPHS}
    tensors = [stored.tensors[f"weights{index}"] for index in range(len(stored.tensors))]
    return StoredModel(header, dict(zip(_list_format_1_tensors(header), tensors, strict=True)))


def _list_format_1_tensors(header: dict[str, Any]) -> list[str]:
    """Return the format 2 names of a format 1 model's tensors, in stored order."""
    architecture = header["architecture"]
    if architecture["counting"]:
        return ["maps", "counts"]
    batch_norm = ["gamma", "beta", "running_mean", "running_variance"]
    block: list[list[str]] = [["weights"], batch_norm, []] if architecture["batch_norm"] else [["weights", "bias"], []]
    residual = [f"{index}.{name}" for index, names in enumerate(block) for name in names]
    residual_count = len(architecture["context"]) if header["kind"] == "lines" else 0
    layers = [
        *block * len(architecture["convolutions"]),
        [],  # the flattening layer
        *block * len(architecture["hidden"]),
        *[residual] * residual_count,
        ["weights", "bias"],
    ]
    return [f"{index}.{name}" for index, names in enumerate(layers) for name in names]


MIGRATIONS = (migrate_format_1,)
