"""Detection of train and test splits by name, in files, directories, array keys and CSV cells."""

import re
from collections.abc import Iterable
from typing import Literal

type Split = Literal["train", "test"]

TRAIN_WORDS = frozenset({"train", "training", "trn", "tra"})
TEST_WORDS = frozenset({"test", "tests", "testing", "tst", "tes", "t10k", "holdout", "heldout", "held"})
VALIDATION_WORDS = frozenset(
    {"val", "valid", "validate", "validation", "dev", "devel", "development", "eval", "evaluate", "evaluation"}
)
SPLIT_WORDS = TRAIN_WORDS | TEST_WORDS | VALIDATION_WORDS
WORD_PATTERN = re.compile(r"t10k|[a-z]+?(?=(?:set|data)?(?![a-z]))")
CAMEL_CASE_BOUNDARY = re.compile(r"(?<=[a-z])(?=[A-Z])")


def split_words(name: str) -> set[str]:
    """Return the lowercase words of a name such as `PublicTest`, `trainset` or `val2017.csv`."""
    return set(WORD_PATTERN.findall(CAMEL_CASE_BOUNDARY.sub(" ", name).lower()))


def select_split(names: Iterable[str], split: Split) -> list[str]:
    """Return the names that belong to `split`. Validation data substitutes for missing test data."""
    words_by_name = {name: split_words(name) for name in names}
    for split_names in (TRAIN_WORDS,) if split == "train" else (TEST_WORDS, VALIDATION_WORDS):
        if matches := [name for name, words in words_by_name.items() if words & split_names]:
            return matches
    return []


def has_both_splits(names: Iterable[str]) -> bool:
    name_list = list(names)
    return bool(select_split(name_list, "train") and select_split(name_list, "test"))
