"""Text corpora for synthetic lines and for building the language models."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
lazy import glob
lazy import html
lazy from random import Random

from glyphtron.core.errors import InputError
from glyphtron.core.settings import Positive, Settings
lazy from glyphtron.core.text.languages import DEFAULT_LANGUAGE


class TextSource(Settings, frozen=True):
    language: str
    files: tuple[str, ...]  # glob patterns of plain text, fortune files, HTML or dictionaries
    weight: Positive = 1.0


def read_corpora(sources: Sequence[TextSource]) -> list[list[str]]:
    """Return the words of each source, in text order."""
    corpora = [[passage for pattern in source.files for passage in _read_passages(pattern)] for source in sources]
    source_counts = Counter(passage for passages in corpora for passage in set(passages))
    word_lists = []
    for source, passages in zip(sources, corpora, strict=True):
        # A passage in several sources is an untranslated paragraph of a manual, so it is in the default language.
        is_default = source.language == DEFAULT_LANGUAGE.code
        retained = [passage for passage in passages if is_default or source_counts[passage] == 1]
        word_lists.append(" ".join(retained).split())
    return word_lists


def _read_passages(pattern: str) -> list[str]:
    names = sorted(glob.glob(pattern))  # noqa: PTH207 - Path.glob rejects absolute patterns
    paths = [Path(name) for name in names if Path(name).is_file()]
    if not paths:
        raise InputError(pattern, "no text file matches; install the packages listed in the recipe")
    passages = []
    for path in paths:
        text = path.read_text(encoding="utf-8-sig", errors="ignore")
        if path.suffix == ".html":
            paragraphs = re.findall(r'<(?:p|div class="para")>(.*?)</(?:p|div)>', text, re.DOTALL)
            passages += [html.unescape(re.sub("<.*?>", "", markup, flags=re.DOTALL)).strip() for markup in paragraphs]
        elif path.suffix == ".dic" or path.parent.name == "dict":
            words = re.sub("/.*|'s$", "", text, flags=re.MULTILINE).split()
            passages.append(" ".join(Random(0).sample(words, len(words))))
        elif path.suffix != ".dat":
            passages += text.split("\n%\n")
    return passages
