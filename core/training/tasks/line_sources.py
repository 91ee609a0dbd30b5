"""The samples of a line model: synthetic lines from fonts, transcribed lines from a data set, or both."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import compress
from pathlib import Path
from random import Random

from glyphtron.core.arrays import Array
from glyphtron.core.data.datasets.lines import list_transcribed_images
from glyphtron.core.data.membership import build_filter, compute_checksums, query_filters
from glyphtron.core.data.synthesis import degradation
from glyphtron.core.data.synthesis.lines import LineGenerator
from glyphtron.core.data.synthesis.text import TextGenerator
from glyphtron.core.errors import InputError
from glyphtron.core.imaging.ink import extract_ink
from glyphtron.core.imaging.loading import load_image
from glyphtron.core.nn.model import Model
from glyphtron.core.text.corpus import read_corpora
from glyphtron.core.text.fonts import FontFace, find_faces, list_bundled_faces
from glyphtron.core.text.language_model import load_language_model
from glyphtron.core.text.languages import list_languages
from glyphtron.core.training.fingerprints import hash_chunks, hash_files
from glyphtron.core.training.recipe import DataSettings

type LineSample = tuple[Array, str]  # the ink image and its transcription

REHEARSAL_FRACTION = 0.25  # of lines in the bundled fonts during fine-tuning, against catastrophic forgetting
MIN_LINES_FOR_VALIDATION = 5
PRINTABLE_ASCII = "".join(map(chr, range(33, 127)))


class LineSource:
    def __init__(self, settings: DataSettings, directory: Path | None, base: Model | None) -> None:
        self._pairs = list_transcribed_images(directory) if directory else []
        samples = _load_samples(self._pairs)
        base_filters = base.header.training_filters if base else ()
        is_seen = query_filters(base_filters, _compute_line_checksums(samples))
        self._training, self._validation = split_lines(list(compress(samples, ~is_seen)), settings)
        self._training += compress(samples, is_seen)
        self.training_filters = (*base_filters, build_filter(_compute_line_checksums(self._training)))
        self._synthetic_validation_count = min(max(settings.samples // 20, 200), 1000)

        base_alphabet = "".join(base.labels) + "".join(base.header.tokenizer.homoglyphs) if base else ""
        alphabet = settings.alphabet or base_alphabet or PRINTABLE_ASCII
        capitals = alphabet.upper() if alphabet.isascii() else ""
        self.alphabet = alphabet + capitals + "".join({character for _, text in samples for character in text})
        if settings.texts:
            corpora, weights = read_corpora(settings.texts), [source.weight for source in settings.texts]
        else:
            corpora = [load_language_model(language.code).sample_words() for language in list_languages()]
            weights = [language.sampling_weight for language in list_languages()]

        families = [(find_faces(pattern), weight) for pattern, weight in settings.fonts.items()]
        faces = [face for family, _ in families for face in family]
        if base:
            for face in faces:
                face.exclude_homoglyphs(alphabet)
        self._font_generator = None
        if faces:
            renderable = "".join(character for character in alphabet if _is_renderable(character, faces))
            if not renderable.strip():
                raise InputError(next(iter(settings.fonts)), "has no character of the alphabet; specify --alphabet")
            texts = TextGenerator(renderable, corpora, weights, settings.numbers)
            self._font_generator = LineGenerator(families, texts)
        texts = TextGenerator(base_alphabet or alphabet, corpora, weights, DataSettings().numbers)
        self._bundled_generator = LineGenerator([(list_bundled_faces(), 1)], texts)
        self._rehearsal_fraction = REHEARSAL_FRACTION if base else 0

    @property
    def has_validation_data(self) -> bool:
        """False if the data set is too small to hold out a line."""
        return bool(self._validation) or not self._training

    def sample_line(self, random: Random) -> LineSample:
        if random.random() < self._rehearsal_fraction:
            return self._bundled_generator.generate_line(random)
        return self._sample_target_line(random)

    def get_evaluation_lines(self, random: Random) -> list[LineSample]:
        """Return the held-out lines, or else the training lines, or without a data set, new synthetic lines."""
        if self._training:
            return self._validation or self._training
        return [self._sample_target_line(random) for _ in range(self._synthetic_validation_count)]

    def compute_fingerprint(self) -> str:
        images_digest = hash_files(path for path, _ in self._pairs)
        return hash_chunks([images_digest.encode(), *(text.encode() for _, text in self._pairs)])

    def _sample_target_line(self, random: Random) -> LineSample:
        if self._training and not (self._font_generator and random.random() < 0.5):
            ink, text = random.choice(self._training)
            return degradation.augment_real_line(ink, random), text
        return (self._font_generator or self._bundled_generator).generate_line(random)


def split_lines(samples: Sequence[LineSample], settings: DataSettings) -> tuple[list[LineSample], list[LineSample]]:
    """Return the training and the validation lines. Copies of one image are never on both sides."""
    groups: defaultdict[object, list[LineSample]] = defaultdict(list)
    is_grouped = settings.split == "grouped"
    for index, (ink, text) in enumerate(samples):
        groups[(ink.shape, hash_chunks([ink.tobytes()])) if is_grouped else index].append((ink, text))
    shuffled = list(groups.values())
    Random(0).shuffle(shuffled)
    count = int(len(shuffled) * settings.validation)
    if is_grouped and settings.validation and len(shuffled) >= MIN_LINES_FOR_VALIDATION:
        count = max(count, 1)
    return [sample for group in shuffled[count:] for sample in group], [group[0] for group in shuffled[:count]]


def _compute_line_checksums(samples: Sequence[LineSample]) -> Array:
    return compute_checksums(ink.tobytes() for ink, _ in samples)


def _is_renderable(character: str, faces: Sequence[FontFace]) -> bool:
    """An ASCII letter may be rendered as its capital, for fonts without lowercase."""
    return any(
        face.has_glyphs(character) or (character.isascii() and face.has_glyphs(character.upper())) for face in faces
    )


def _load_samples(pairs: Sequence[tuple[Path, str]]) -> list[LineSample]:
    for path, text in pairs:
        if "\n" in text:
            raise InputError(path, "its transcription has several lines; training requires one line per image")
    return [(extract_ink(load_image(path)), text) for path, text in pairs]
