"""Loading IDX, .npz, CSV and directory data sets."""

import gzip
import unicodedata
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from PIL import Image

from glyphtron.core.data.datasets.idx import DTYPES, read_idx
from glyphtron.core.data.datasets.lines import list_transcribed_images
from glyphtron.core.data.datasets.loading import load_glyph_dataset
from glyphtron.core.errors import InputError
from support import encode_idx, generate_shapes

IMAGES, LABELS = generate_shapes(12, side=8)
IMAGES[0, 3, 3] = 255
PIXELS = IMAGES.reshape(12, -1)
PIXEL_NAMES = [f"p{index}" for index in range(64)]
ONE_HOT = np.eye(3, dtype=int)[LABELS]


def load_dataset(name, split="train"):
    return load_glyph_dataset(Path(name), split)


def load_csv(text, split="train"):
    Path("a.csv").write_bytes(text.encode())
    return load_dataset("a.csv", split)


def assert_matches_source(dataset, names="012"):
    assert dataset.get_sample_labels().tolist() == [names[label] for label in LABELS]
    np.testing.assert_array_equal(dataset.images, IMAGES)


def format_rows(rows, delimiter=","):
    return "".join(delimiter.join(map(str, row)) + "\n" for row in rows)


def format_table(delimiter=",", header=None, label_last=False, format_pixel=str, format_label=str):
    rows = [[format_label(label), *map(format_pixel, row)] for row, label in zip(PIXELS, LABELS, strict=True)]
    if header:
        rows.insert(0, [header, *PIXEL_NAMES])
    return format_rows([row[1:] + row[:1] if label_last else row for row in rows], delimiter)


def save_idx_pair(prefix, images, labels):
    Path(f"{prefix}-images-idx3-ubyte").write_bytes(encode_idx(images))
    Path(f"{prefix}-labels-idx1-ubyte").write_bytes(encode_idx(labels.astype(np.uint8)))


def save_images(*names):
    for name in names:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(IMAGES[0]).save(name)


@given(st.sampled_from(list(DTYPES)), st.booleans(), st.data())
def test_idx_round_trips(type_code, is_compressed, data):
    array = data.draw(arrays(np.dtype(DTYPES[type_code]), array_shapes(max_dims=3, max_side=4)))
    content = encode_idx(array, type_code)
    Path("a").write_bytes(gzip.compress(content) if is_compressed else content)
    np.testing.assert_array_equal(read_idx(Path("a")), array)


@given(st.integers(0, 8), st.binary(max_size=8))
def test_idx_is_accepted_only_if_its_length_matches_the_header(declared_length, payload):
    Path("a").write_bytes(b"\0\0\x08\x01" + declared_length.to_bytes(4) + payload)
    if declared_length == len(payload):
        assert read_idx(Path("a")).tobytes() == payload
    else:
        with pytest.raises(InputError, match="the header specifies"):
            read_idx(Path("a"))


@given(st.sampled_from([b"", b"\0\0\x08", b"\0\0\x08\x01\0\0\0", b"\x1f\x8b\x08"]), st.binary(max_size=20))
def test_arbitrary_bytes_parse_as_idx_or_raise_input_error(prefix, suffix):
    Path("a").write_bytes(prefix + suffix)
    try:
        array = read_idx(Path("a"))
    except InputError as error:
        subject = error.subject
        assert subject == "a"
    else:
        assert (prefix + suffix).endswith(array.tobytes())


def test_loading_the_train_split_does_not_open_the_test_split():
    Path("train-images-idx3-ubyte.gz").write_bytes(gzip.compress(encode_idx(IMAGES)))
    Path("train-labels.idx1-ubyte").write_bytes(encode_idx(LABELS.astype(np.uint8)))
    save_idx_pair("t10k", IMAGES, LABELS[:5])
    assert_matches_source(load_dataset("."))
    with pytest.raises(InputError, match="has 12 images but 5 labels"):
        load_dataset(".", "test")


def test_oversized_idx_is_rejected_from_its_header():
    Path("a").write_bytes(b"\0\0\x08\x02" + b"\x7f\xff\xff\xff" * 2)
    with pytest.raises(InputError, match="limit"):
        read_idx(Path("a"))


def test_emnist_is_transposed_and_mapped_in_idx_and_csv():
    transposed = np.ascontiguousarray(IMAGES.swapaxes(1, 2))
    save_idx_pair("emnist-letters-train", transposed, LABELS + 1)
    Path("emnist-letters-test.csv").write_text(format_rows(np.column_stack([LABELS + 1, transposed.reshape(12, -1)])))
    Path("emnist-digits-mapping.txt").write_text("1 49\n2 50\n3 51\n")
    Path("emnist-letters-mapping.txt").write_text("1 65 97\n2 66 98\n3 67 99\n")
    assert_matches_source(load_dataset("."), "ABC")
    assert_matches_source(load_dataset(".", "test"), "ABC")
    Path("emnist-letters-mapping.txt").write_text("1 65 97\n")
    with pytest.raises(InputError, match="no code point for the label 2"):
        load_dataset(".")


@pytest.mark.parametrize(
    "content",
    [
        {"images": IMAGES, "labels": LABELS},
        {"images": IMAGES / 255, "labels": LABELS.astype(float)},
        {"images": IMAGES / 127.5 - 1, "labels": np.eye(3)[LABELS]},
        {"images": PIXELS, "labels": LABELS.astype("S")},
        {"images": IMAGES[..., None], "labels": LABELS[:, None]},
        {"images": IMAGES[:, None].repeat(3, axis=1), "labels": LABELS},
        {"x_train": IMAGES, "y_train": LABELS, "x_test": IMAGES[:1], "y_test": LABELS[:1]},
        {"train_images": IMAGES, "train_labels": LABELS, "val_images": IMAGES[:1], "val_labels": LABELS[:1]},
        {"X": IMAGES, "y": LABELS},
    ],
)
def test_npz_layouts_load_identically(content):
    np.savez("a.npz", **content)
    assert_matches_source(load_dataset("a.npz"))


def test_nan_pixels_are_rejected():
    np.savez("a.npz", images=IMAGES * np.nan, labels=LABELS)
    with pytest.raises(InputError, match="NaN"):
        load_dataset("a.npz")


@pytest.mark.parametrize(("scale", "outlier", "expected"), [(1, 99999, 255), (1 / 255, 255, 255), (1, -9999, 0)])
def test_an_outlier_pixel_is_clipped_without_changing_other_pixels(scale, outlier, expected):
    images, expected_images = IMAGES * float(scale), IMAGES.copy()
    images[5, 4, 4], expected_images[5, 4, 4] = outlier, expected
    np.savez("a.npz", images=images, labels=LABELS)
    np.testing.assert_array_equal(load_dataset("a.npz").images, expected_images)


def test_a_sample_in_another_value_range_is_scaled_separately():
    images = IMAGES / 255
    images[0] = IMAGES[0]
    images[3, 3, 3] = 1
    np.savez("a.npz", images=images, labels=LABELS)
    np.testing.assert_array_equal(load_dataset("a.npz").images, np.where(images == 1, 255, IMAGES))


SUMS, MEANS = PIXELS.sum(axis=0), PIXELS.mean(axis=0).round(2)
PACKED_ROWS = [[label, " ".join(map(str, row))] for label, row in zip(LABELS, PIXELS, strict=True)]
CSV_VARIANTS = {
    "kaggle": format_table(header="label"),
    "no header": format_table(),
    "label last": format_table(label_last=True),
    "label last, named": format_table(header="Class", label_last=True),
    "unknown header": format_table(header="znak"),
    "excel": "\ufeff" + format_table(";", "label").replace("\n", "\r\n"),
    "savetxt with spaces": format_table(" "),
    "tabs": format_table("\t"),
    "unit pixels": format_table(format_pixel=lambda value: f"{value / 255:.5f}"),
    "decimal commas": format_table(";", format_pixel=lambda value: f"{value / 255:.5f}".replace(".", ",")),
    "savetxt": format_table(format_pixel="{:.18e}".format, format_label="{:.18e}".format),
    "quoted": format_table(header='"label"', format_pixel='"{}"'.format, format_label='"{}"'.format),
    "spaces": format_table(", ", "label"),
    "title and empty rows": "My shapes, May\n\n"
    + format_table(header="label").replace("\n", "\n" + "," * 64 + "\n", 3)
    + "\n",
    "padded title": "My shapes" + "," * 64 + "\n" + format_table(),
    "trailing delimiter": format_table().replace("\n", ",\n"),
    "pandas": format_rows(zip(["", *range(12)], format_table(header="label").split(), strict=True)),
    "row numbers without a header": format_rows(enumerate(format_table().split(), 1)),
    "metadata column": format_table(header="label").replace("\n", ",writer\n"),
    "numbered columns": format_rows([range(65)]) + format_table(),
    "total row": format_table(header="label") + format_rows([["Total", *SUMS]]),
    "total row, label last": format_table(label_last=True) + format_rows([["Total", *SUMS[1:], ""]]),
    "short total row": format_table() + "Total,12\n",
    "unlabeled sum and mean rows": format_table() + format_rows([["", *SUMS], ["", *MEANS]]),
    "sum of every column": format_table(header="label") + format_rows([[LABELS.sum(), *SUMS]]),
    "mean row in German": format_table() + format_rows([["Mittelwert", *MEANS.round()]]),
    "leading sum row": format_rows([["Součet", *SUMS]]) + format_table(),
    "maximum row": format_table() + format_rows([["Max", *PIXELS.max(axis=0)]]),
    "one-hot last": format_rows(np.hstack([PIXELS, ONE_HOT])),
    "one-hot first": format_rows(np.hstack([ONE_HOT, PIXELS])),
    "one-hot with a header": format_rows([[*PIXEL_NAMES, "y0", "y1", "y2"], *np.hstack([PIXELS, ONE_HOT])]),
    "one-hot with a total": format_rows([*np.hstack([PIXELS, ONE_HOT]), [*SUMS, 4, 4, 4]]),
    "pixels in one column": format_rows([["emotion", "pixels"], *PACKED_ROWS]),
    "pixels in one column, no header": format_rows(PACKED_ROWS),
    "pixel lists": format_rows([f'"{row.tolist()}"', label] for label, row in zip(LABELS, PIXELS, strict=True)),
}


@pytest.mark.parametrize("name", CSV_VARIANTS)
def test_csv_variants_load_identically(name):
    assert_matches_source(load_csv(CSV_VARIANTS[name]))


def test_one_hot_labels_are_named_by_the_header():
    header = [*PIXEL_NAMES, "label_A", "label_B", "label_C"]
    assert_matches_source(load_csv(format_rows([header, *np.hstack([PIXELS, ONE_HOT])])), "ABC")


def test_sum_is_a_valid_label_among_words():
    names = ["alpha", "integral", "sum"]
    assert_matches_source(load_csv(format_table(format_label=names.__getitem__)), names)


def test_a_split_column_selects_the_rows():
    rows = [["label", "pixels", "Usage"], *([*row, "Training"] for row in PACKED_ROWS), [*PACKED_ROWS[1], "PublicTest"]]
    assert_matches_source(load_csv(format_rows(rows)))
    assert load_csv(format_rows(rows), "test").names == ("1",)


INVALID_CSV_FILES = [
    (b"", "empty"),
    (format_table().encode("utf-16"), "UTF-8"),
    (format_table()[:-40].encode(), "line 12 has"),
    (format_table().replace(",255,", ",x,", 1).encode(), "line 1, column .* not a number"),
    (format_table().replace(",255,", ",nan,", 1).encode(), "NaN"),
    (format_table(header="id").encode(), "no label column"),
    (format_table(header="label").replace("p5,p6", "p6,p5").encode(), "out of order"),
    (("#N/A" + format_table()[1:]).encode(), "sample 1 has #N/A in place of a label"),
    (b"1,2,3,4\n5,6,7,8\n", "no label column"),
    (b"1,9,9,9,2\n2,8,8,8,1\n3,7,7,7,4\n", "first column or the last"),
    (format_rows([PIXEL_NAMES, *PIXELS]).encode(), "no label column"),
    (format_rows(np.column_stack([np.arange(12) + 1, PIXELS])).encode(), "only row numbers"),
    (format_rows([["", *PIXEL_NAMES], *np.column_stack([[7, 2, 9], PIXELS[:3]])]).encode(), "only row numbers"),
    (
        format_rows([name, *row] for name, row in zip(["train", "eval"] * 6, PIXELS, strict=True)).encode(),
        "split names",
    ),
    (format_rows([f"img{index}.png", *row] for index, row in enumerate(PIXELS)).encode(), "only file names"),
]


@pytest.mark.parametrize(("content", "cause"), INVALID_CSV_FILES, ids=[cause for _, cause in INVALID_CSV_FILES])
def test_invalid_csv_reports_its_cause(content, cause):
    Path("a.csv").write_bytes(content)
    with pytest.raises(InputError, match=f"^a.csv: .*{cause}"):
        load_dataset("a.csv")


def test_label_directories_ignore_system_files_and_normalize_accents():
    for name, count in ((unicodedata.normalize("NFD", "č"), 2), ("ж", 1)):
        save_images(*(f"{name}/{index}.PNG" for index in range(count)))
        for ignored_name in (".DS_Store", "Thumbs.db", "._0.png", "notes.txt"):
            Path(name, ignored_name).write_text("x")
    dataset = load_dataset(".")
    assert (dataset.names, dataset.labels.tolist()) == (("č", "ж"), [0, 0, 1])


def test_file_names_are_labels_without_subdirectories():
    save_images("star.png", "7.png", "%2F.png")
    assert load_dataset(".").names == ("7", "/", "star")


def test_transcriptions_are_normalized_and_required():
    save_images("a.png")
    Path("a.gt.txt").write_bytes(unicodedata.normalize("NFD", "\ufeffčaj  2\r\n").encode())
    assert list_transcribed_images(Path()) == [(Path("a.png"), "čaj 2")]
    save_images("b.png")
    with pytest.raises(InputError, match=r"b\.png: has no transcription"):
        list_transcribed_images(Path())


@pytest.mark.parametrize(
    ("train_name", "test_name"),
    [
        ("train", "test"),
        ("train", "val"),
        ("train", "eval"),
        ("Training", "holdout"),
        ("train2017", "val2017"),
        ("trainingSet", "testSet"),
        ("trainset", "devset"),
        ("zip/train", "zip/test"),
    ],
)
def test_split_directories_are_not_labels(train_name, test_name):
    save_images(f"{train_name}/a/1.png", f"{train_name}/b/1.png", f"{test_name}/a/1.png")
    assert (load_dataset(".").names, load_dataset(".", "test").names) == (("a", "b"), ("a",))


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        (["7_1.png", "7_2.png", "7_3.png"], "numbered samples"),
        (["a.png", "b.png", "old/c.png"], "both images and directories"),
        ([f"{part}/{label}/1.png" for part in ("first", "second") for label in "abc"], "specify one of: first, second"),
    ],
)
def test_an_ambiguous_directory_is_rejected(names, cause):
    save_images(*names)
    with pytest.raises(InputError, match=cause):
        load_dataset(".")


def test_the_fingerprint_depends_on_content_only():
    np.savez("a.npz", images=IMAGES, labels=LABELS)
    np.savez("pixels.npz", images=IMAGES[:, ::-1], labels=LABELS)
    np.savez("labels.npz", images=IMAGES, labels=LABELS[::-1])
    fingerprints = [load_dataset(name).compute_fingerprint() for name in ("a.npz", "pixels.npz", "labels.npz")]
    assert len(set(fingerprints)) == 3
    assert load_csv(format_table()).compute_fingerprint() == fingerprints[0]
