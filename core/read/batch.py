"""Recognition of many pages on all cores, with the results in input order."""

import os
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from functools import partial

from PIL import Image

from glyphtron.core.errors import InputError
from glyphtron.core.processes import WorkerPool
from glyphtron.core.read import Page, ReadSettings, create_engine
from glyphtron.core.read.sources import PageSource
from glyphtron.core.read.sources.image import ImagePageLoader

MIN_BATCH_BYTES, MAX_BATCH_BYTES = 15_000, 100_000  # bounds on a batch's total file size; one page may exceed them
MAX_BATCH_PAGES = 100
BATCHES_PER_CORE = 4  # balances the load when pages differ in cost
MAX_BATCHED_PIXELS = 250_000  # a larger image gains nothing from batching, so it is recognized and released at once

type Batch = list[PageSource]
type PageResult = tuple[PageSource, Page | InputError]


def read_pages(sources: Sequence[PageSource], model_name: str, settings: ReadSettings) -> Generator[PageResult]:
    """Yield each page or its error. Closing the generator stops the worker processes."""
    core_count = os.process_cpu_count() or 1
    reader = BatchReader(model_name, settings)
    pool = WorkerPool(partial(BatchReader, model_name, settings), _create_worker_errors, core_count - 1)
    batches = list(_iter_batches(sources, core_count))
    with closing(reader), closing(pool.map_tasks(reader, batches, _requires_main_process)) as batch_results:
        for results in batch_results:
            yield from results


class BatchReader:
    def __init__(self, model_name: str, settings: ReadSettings) -> None:
        self._engine = create_engine(model_name, settings)
        self._loader = ImagePageLoader()

    def __call__(self, batch: Batch) -> list[PageResult]:
        items: list[tuple[PageSource, Image.Image | Page | InputError]] = []
        for entry in batch:
            for source, image in self._loader.load_pages(entry):
                if isinstance(image, Image.Image) and image.width * image.height > MAX_BATCHED_PIXELS:
                    items.append((source, self._engine.read_images([image])[0]))
                else:
                    items.append((source, image))
        pages = iter(self._engine.read_images([item for _, item in items if isinstance(item, Image.Image)]))
        return [(source, next(pages) if isinstance(item, Image.Image) else item) for source, item in items]

    def close(self) -> None:
        self._loader.close_file()


def _iter_batches(sources: Sequence[PageSource], core_count: int) -> Iterator[Batch]:
    """Batch consecutive small files. A page of a large file, a stream or an error forms a single-item batch."""
    total_bytes = sum(source.file_size for source in sources)
    max_bytes = min(max(total_bytes // (BATCHES_PER_CORE * core_count), MIN_BATCH_BYTES), MAX_BATCH_BYTES)
    batch: Batch = []
    batch_bytes = 0
    for source in sources:
        source_bytes = source.file_size if source.file_path else max_bytes + 1
        if batch and (batch_bytes + source_bytes > max_bytes or len(batch) == MAX_BATCH_PAGES):
            yield batch
            batch, batch_bytes = [], 0
        batch.append(source)
        batch_bytes += source_bytes
    if batch:
        yield batch


def _requires_main_process(batch: Batch) -> bool:
    return batch[0].file_path is None


def _create_worker_errors(batch: Batch, exit_status: int) -> list[PageResult]:
    event = f"was killed by signal {-exit_status}" if exit_status < 0 else f"exited with status {exit_status}"
    return [
        (source, InputError(source.path, f"page {source.page_index + 1} was not read: the worker process {event}"))
        for source in batch
    ]
