from pathlib import Path

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from glyphtron.core.data.samples import save_glyph_sample
from glyphtron.core.data.synthesis.scribbles import generate_scribbles
from glyphtron.core.errors import InputError
from glyphtron.core.imaging.glyph_preprocessing import preprocess_glyphs
from glyphtron.core.nn.classification import classify_glyphs
from glyphtron.core.processes import BLAS_THREAD_VARIABLES
from glyphtron.core.read import ReadSettings, read
from glyphtron.core.runs.diagnostics import diagnose_run
from glyphtron.core.runs.history import History
from glyphtron.core.training import train
from glyphtron.core.training.events import Epoch, Finished, Progress
from glyphtron.core.training.job import plan_job
from glyphtron.core.training.recipe import DataSettings, list_presets, load_recipe, resolve_recipe_path
from glyphtron.core.training.stopping import StopRules, find_stop_reason, is_improvement
from glyphtron.core.training.tasks.line_sources import split_lines
from glyphtron.core.training.trainer import Trainer
from support import MONO, PAGE, generate_shapes, render_text, save_shapes

SHORT_RUN = {"data.samples": 0, "stop.epochs": 3}


def record_history(preset, overrides, data=None):
    history, job = History(), plan_job(data or save_shapes(), preset, SHORT_RUN | overrides)
    for event in (trainer := Trainer(job.create_task())).iter_events():
        history.add_event(event)
    return history, trainer


def build_epochs(errors, accuracies=None, validation=None):
    epochs = []
    for index, error in enumerate(errors):
        fields = (
            index + 1,
            error,
            (validation or errors)[index],
            accuracies[index] if accuracies else 0.5,
            0,
            1,
            index + 1,
        )
        epochs.append(Epoch(*fields, best=is_improvement(StopRules(), Epoch(*fields), epochs, 1000)))
    return epochs


@pytest.mark.parametrize(("validation_sample_count", "expected"), [(9, True), (1000, False)])
def test_small_validation_set_ranks_epochs_by_error(validation_sample_count, expected):
    first, less_accurate = Epoch(1, 1, 0.9, 1.0, 0, 1, 1, best=True), Epoch(2, 1, 0.2, 0.9, 0, 1, 2)
    assert is_improvement(StopRules(), less_accurate, [first], validation_sample_count) == expected


@pytest.mark.parametrize(
    ("preset", "overrides"),
    [
        ("counting", {"stop.epochs": 1}),
        ("textbook", {}),
        ("textbook", {"learning.batch": 10}),
        ("textbook", {"learning.batch": 0, "learning.rate": 0.003, "stop.epochs": 40, "stop.patience": 0}),
        ("textbook", {"network.hidden": [], "network.activation": "step"}),
        ("textbook", {"network.hidden": [20, 10], "network.initial": [-1, 1]}),
        ("fast", {"data.samples": 3000}),
        ("fast", {"learning.optimizer": "adamw", "learning.rate": 0.01, "learning.schedule": "cosine"}),
        ("best", {"learning.batch": 16}),
    ],
    ids=str,
)
def test_each_method_exceeds_95_percent_accuracy(preset, overrides):
    model = train(save_shapes(), preset, SHORT_RUN | overrides)
    images, labels = generate_shapes(60, seed=1)
    scores, recognized = classify_glyphs(model, preprocess_glyphs(255 - images, model.header.preprocessing))
    assert np.mean(scores.argmax(axis=1) == labels) > 0.95
    assert recognized.mean() > 0.8


@pytest.mark.parametrize("preset", ["counting", "textbook", "fast", "best"])
def test_each_preset_rejects_a_blank_and_most_scribbles(preset):
    model = train(
        save_shapes(),
        preset,
        {"data.samples": 3000, "stop.epochs": 2} if preset in ("fast", "best") else {"stop.epochs": 2},
    )
    negatives = [np.full((20, 20), 255, np.uint8), *generate_scribbles(40, np.random.default_rng(9))]
    _, recognized = classify_glyphs(model, preprocess_glyphs(negatives, model.header.preprocessing))
    assert not recognized[0]
    assert recognized.mean() <= 0.3


def test_the_default_preset_exceeds_95_percent_on_its_training_fonts():
    assert train(changes={"stop.epochs": 10, "data.validation": 0}).header.scores["training_accuracy"] > 0.95


def test_the_same_seed_gives_the_same_model():
    first, repeated, other = (
        train(save_shapes(), "best", SHORT_RUN | {"seed": index, "stop.epochs": 1}) for index in (1, 1, 2)
    )
    assert all(
        map(np.array_equal, first.network.get_state().values(), repeated.network.get_state().values(), strict=False)
    )
    assert not np.array_equal(
        next(iter(first.network.get_state().values())), next(iter(other.network.get_state().values()))
    )


def test_a_custom_alphabet_is_trained_from_one_font():
    model = train(MONO, changes={"data.alphabet": "ЖΩč", "data.samples": 3000})
    assert [read(render_text(letter, 50, MONO), model).text for letter in "ЖΩč"] == list("ЖΩč")
    with pytest.raises(InputError, match="no glyph for 漢"):
        train(MONO, changes={"data.alphabet": "a漢"})


def test_shift_search_recognizes_a_translated_input_without_alignment():
    np.savez("bars.npz", images=np.eye(12, dtype=np.uint8)[[3, 8], None].repeat(12, axis=1) * 255, labels=["a", "b"])
    model = train("bars.npz", "counting", {"preparation.size": 12, "preparation.align": False})
    shifted = np.eye(12, dtype=np.uint8)[[4], None].repeat(12, axis=1) * 255
    assert not classify_glyphs(model, shifted)[1][0]
    scores, recognized = classify_glyphs(model, shifted, model.header.calibration.apply_overrides({"shifts": 1}))
    assert (scores.argmax(), recognized[0]) == (0, True)


@pytest.mark.parametrize(
    ("rules", "history", "reason"),
    [
        ({"epochs": 2}, build_epochs([3]), None),
        ({"epochs": 2}, build_epochs([3, 2]), "reached 2 epochs"),
        ({"seconds": 2}, build_epochs([3, 2]), "reached the limit of 2 s"),
        ({"error": 0.5}, build_epochs([3, 0.6]), None),
        ({"error": 0.5}, build_epochs([3, 0.5]), "the error fell to 0.5"),
        ({"change": 0.1}, build_epochs([3, 2.95]), "the error changed by less than 0.1"),
        ({"patience": 2}, build_epochs([3, 2, 1], [0.5, 0.9, 0.8]), None),
        ({"patience": 2}, build_epochs([3, 2, 1], [0.9, 0.8, 0.8]), "validation did not improve for 2 epochs"),
        ({"error": 1, "change": 0.1, "need": "all"}, build_epochs([3, 1]), None),
        (
            {"error": 1, "change": 0.1, "need": "all"},
            build_epochs([1, 1]),
            "the error fell to 1 and the error changed by less than 0.1",
        ),
    ],
)
def test_stop_rules_report_their_reason(rules, history, reason):
    assert find_stop_reason(StopRules(**rules), history, history[-1].seconds) == reason


def test_the_rate_warms_up_and_decays():
    trainer = Trainer(
        plan_job(save_shapes(), "fast", SHORT_RUN | {"learning.batch": 54, "stop.epochs": 2}).create_task()
    )
    trainer.report_interval = 0
    rates = [event.rate for event in trainer.iter_events() if isinstance(event, Progress)]
    assert rates == pytest.approx(0.5 * np.interp((np.arange(20) + 0.5) / 20, [0, 0.25, 1], [0, 1, 0]))


def test_divergence_stops_with_its_cause_and_keeps_the_best_weights():
    trainer = Trainer(plan_job(save_shapes(), "fast", SHORT_RUN | {"learning.batch": 16}).create_task())
    for event in trainer.iter_events():
        if isinstance(event, Epoch):
            best_tensors, trainer.state.rate = [array.copy() for array in trainer.network.get_state().values()], 1e9
    assert isinstance(event, Finished)
    assert (event.outcome, "try a smaller rate" in event.reason) == ("diverged", True)
    assert all(map(np.array_equal, trainer.build_best_model().network.get_state().values(), best_tensors, strict=False))


def test_a_wide_initial_range_is_diagnosed_as_paralysis():
    history, trainer = record_history("textbook", {"network.initial": [0, 1], "stop.epochs": 1})
    assert history.epochs[0].saturation > 0.95
    assert diagnose_run(history, trainer.recipe).name == "Paralysis"


@pytest.mark.parametrize(
    ("epochs", "name"),
    [
        (build_epochs([4, 3, 2, 1], validation=[1, 2, 3, 4]), "Overfitting"),
        (build_epochs([2, 2, 2, 2]), "Plateau"),
        (build_epochs([4, 3, 2, 1]), None),
    ],
)
def test_overfitting_and_plateaus_are_diagnosed(epochs, name):
    history = History()
    history.epochs = epochs
    assert getattr(diagnose_run(history, load_recipe("fast")), "name", None) == name


def test_recipes_load_with_a_bom_and_crlf():
    assert {load_recipe(name).kind for name in list_presets()} == {"glyphs", "lines", "tiles", "detection"}
    Path("mine.toml").write_bytes(b"\xef\xbb\xbf" + resolve_recipe_path("best").read_bytes().replace(b"\n", b"\r\n"))
    assert load_recipe("mine.toml") == load_recipe("best")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[learning]\nrat = 1", "learning.rat: unknown setting"),
        ("[learning]\nrate = -1", "learning.rate"),
        ("x =", "TOML"),
    ],
)
def test_an_invalid_recipe_names_the_field(text, cause):
    Path("mine.toml").write_text(text)
    with pytest.raises(InputError, match=f"^mine.toml: .*{cause}"):
        load_recipe("mine.toml")


def test_fine_tuning_on_transcribed_lines_adds_characters():
    for number, text in enumerate(["5 Ω", "Ω is ohm", "20 Ω and 4 Ω"]):
        render_text(text).save(f"{number}.png")
        Path(f"{number}.gt.txt").write_text(text, encoding="utf-8")
    model = train(".", changes={"data.samples": 240, "stop.epochs": 1, "learning.batch": 4, "learning.rate": 0.003})
    assert read(render_text("20 Ω and 4 Ω"), model, ReadSettings(layout="line")).text == "20 Ω and 4 Ω"
    assert "looks at one line" in read(PAGE, model).text


def test_a_model_header_contains_no_paths():
    assert "/" not in str(train(MONO, changes={"data.samples": 0, "stop.epochs": 1}).header.recipe)


def test_the_api_takes_arrays():
    images, labels = generate_shapes()
    model = train((images / 255, labels), changes={"learning.rate": np.float32(0.2), "data.samples": 3000})
    assert [read(image, model, ReadSettings(layout="glyph")).text for image in images[:3]] == ["0", "1", "2"]


def test_fine_tuning_on_one_digit_preserves_the_others():
    save_glyph_sample(Path("samples"), 255 - np.asarray(render_text("Z", 50, mode="L")), "7")
    model = train("samples", base="digits")
    assert read(render_text("Z", 40), model).text == "7"
    assert read(PAGE.with_name("handwritten-number.png"), model).text == "205 8347"


@pytest.mark.parametrize(("distinct_count", "validation_count"), [(4, 0), (5, 1), (30, 3)])
def test_no_validation_line_is_a_copy_of_a_training_line(distinct_count, validation_count):
    lines = [(np.full((2, 2), index), str(index)) for index in range(distinct_count)] * 3
    training, validation = split_lines(lines, DataSettings())
    assert (len(training), len(validation)) == (3 * (distinct_count - validation_count), validation_count)
    assert not {text for _, text in training} & {text for _, text in validation}


def test_a_single_line_yields_no_validation_data():
    render_text("one line").save("a.png")
    Path("a.gt.txt").write_text("one line")
    assert plan_job(".").create_task().validation_sample_count == 0


@pytest.mark.parametrize("is_explicit", [False, True])
def test_training_uses_one_blas_thread_unless_the_environment_sets_a_count(monkeypatch, is_explicit):
    def get_thread_counts():
        return [pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"]

    for name in BLAS_THREAD_VARIABLES:
        monkeypatch.delenv(name, raising=False)
    if is_explicit:
        monkeypatch.setenv("OPENBLAS_NUM_THREADS", "2")
    observed = []
    with threadpool_limits(2):
        initial = get_thread_counts()
        train(
            save_shapes(), "counting", {"preparation.size": 8}, listener=lambda _: observed.append(get_thread_counts())
        )
        assert get_thread_counts() == initial
    assert observed[-1] == (initial if is_explicit else [1] * len(initial))
