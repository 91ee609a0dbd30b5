"""Small recipes that synthesize their data from the bundled fonts."""

from pathlib import Path

import msgspec

from glyphtron import assets
from glyphtron.core.training.job import plan_job
from support import PROSE

SOURCES = """
alphabet = '''{alphabet}'''
homoglyphs = ["о", "o"]
texts = [{{ language = "en", files = [{text_path}] }}]
fonts = {{ {font_directory} = {{ "LiberationSans-Regular.ttf" = 1, "DejaVuSansMono.ttf" = 1 }} }}
"""
RECIPE = """
data = { sources = "sources.toml", samples = 24 }
stop.epochs = 2

[network]
convolutions = [
    { channels = 8, kernel = [4, 4], stride = [4, 4] },
    { channels = 8, stride = [2, 1], residual_blocks = 1 },
]
pixel_shuffle = 2
batch_norm = true

[learning]
optimizer = "muon"
rate = 0.02
momentum = 0.8
batch = 4
shards = 2
"""


def save_synthetic_recipe(kind):
    Path("words.txt").write_text("\n".join([PROSE] * 20))
    text_path, font_directory = (
        msgspec.json.encode(str(path)).decode() for path in (Path("words.txt").absolute(), assets.FONTS)
    )
    alphabet = "".join(map(chr, range(33, 127))) + "о"
    sources = SOURCES.format(alphabet=alphabet, text_path=text_path, font_directory=font_directory)
    Path("sources.toml").write_text(sources, encoding="utf-8")
    size = 64 if kind == "detection" else 16
    Path("recipe.toml").write_text(f'kind = "{kind}"\npreparation.size = {size}\n{RECIPE}')
    return Path("recipe.toml")


def plan_synthetic_job(kind, overrides=None, **inputs):
    return plan_job(preset=save_synthetic_recipe(kind), overrides=overrides, **inputs)
