import os
import weakref
from pathlib import Path

import pytest
from PIL import Image

from glyphtron.core.errors import InputError
from glyphtron.core.imaging.image_file import ImageFile
from glyphtron.core.imaging.loading import open_image
from glyphtron.core.read import ReadSettings, batch
from glyphtron.core.read.sources import image as image_source
from glyphtron.core.read.sources import list_pages
from support import render_text


def read_texts(paths, **settings):
    results = batch.read_pages(list_pages(paths), "print", ReadSettings(**settings))
    return [(source.path, result if isinstance(result, InputError) else result.text) for source, result in results]


def save_tiff(path, texts, **options):
    first, *rest = map(render_text, texts)
    first.save(path, save_all=True, append_images=rest, **options)
    return Path(path)


@pytest.mark.parametrize("core_count", [1, 2])
def test_small_large_and_invalid_files_keep_their_order(core_count, monkeypatch):
    monkeypatch.setattr(os, "process_cpu_count", lambda: core_count)
    texts = {Path(f"{index}.png"): str(4200 + index) for index in range(230)}
    for index, (path, text) in enumerate(texts.items()):
        render_text(text, margin=300 if index % 50 == 7 else 12).save(path)
    Path("3.png").write_text("not an image")
    Path("120.png").unlink()
    actual = [(path, getattr(result, "subject", result)) for path, result in read_texts(texts, layout="line")]
    assert actual == list((texts | {Path("3.png"): "3.png", Path("120.png"): "120.png"}).items())


def test_large_images_in_small_files_are_not_retained(monkeypatch):
    Image.new("1", (1000, 1000), 1).save("blank.png")
    references, live_counts = [], []
    load_page = ImageFile.load_page

    def record_page(*arguments):
        references.append(weakref.ref(image := load_page(*arguments)))
        live_counts.append(sum(reference() is not None for reference in references))
        return image

    monkeypatch.setattr(ImageFile, "load_page", record_page)
    assert len(batch.BatchReader("print", ReadSettings())(list_pages([Path("blank.png")] * 10))) == 10
    assert max(live_counts) <= 2


def test_a_multi_page_file_is_opened_once(monkeypatch):
    monkeypatch.setattr(os, "process_cpu_count", lambda: 1)
    opened_paths = []
    monkeypatch.setattr(image_source, "open_image", lambda path: opened_paths.append(path) or open_image(path))
    texts = ["Page 1", "Page 2", "Page 3"]
    assert [text for _, text in read_texts([save_tiff("book.tif", texts)])] == texts
    assert len(opened_paths) == 1


def test_a_corrupt_page_does_not_affect_the_next_one():
    path = save_tiff("book.tif", ["Page 1", "Page 2", "Page 3"], compression="tiff_adobe_deflate")
    with Image.open(path) as image, path.open("r+b") as file:
        image.seek(1)
        file.seek(image.tag_v2[273][0])  # StripOffsets
        file.write(bytes(20))
    first, second, third = (result for _, result in read_texts([path]))
    assert (first, second.subject, third) == ("Page 1", "book.tif", "Page 3")


@pytest.mark.parametrize("is_unlinked", [False, True])
def test_a_descriptor_path_is_never_opened_by_a_worker(is_unlinked):
    path = save_tiff("book.tif", ["Page 1", "Page 2"])
    with path.open("rb") as file:
        if is_unlinked:
            path.unlink()
        descriptor_path = Path(f"/dev/fd/{file.fileno()}")
        assert {source.file_path for source in list_pages([descriptor_path])} <= {None, path.resolve()}
        assert read_texts([descriptor_path]) == [(descriptor_path, "Page 1"), (descriptor_path, "Page 2")]


def test_a_directory_without_images_is_an_error():
    Path("empty").mkdir()
    ((_, error),) = read_texts([Path("empty")])
    assert str(error) == "empty: contains no images"


def test_a_worker_exit_is_reported_for_each_page_of_its_batch():
    results = batch._create_worker_errors(list_pages([save_tiff("book.tif", "12")]), -9)
    assert [str(error) for _, error in results] == [
        f"book.tif: page {number} was not read: the worker process was killed by signal 9" for number in (1, 2)
    ]
