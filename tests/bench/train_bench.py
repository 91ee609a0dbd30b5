import inputs
from measure import measure_command, measure_statement

from support import COMMAND

MODEL_PATH = "model.npz"


def measure_training(data_path, *flags, **options):
    return measure_command(COMMAND, "train", data_path, *flags, "-o", MODEL_PATH, **options)


def run_benchmarks(selection):
    for count in (30_000, 300_000):
        input_name = f"{count:,} samples"
        if training_row := selection.select_row("train fast", "command", input_name):
            training_row.print_result(measure_training(inputs.create_glyph_dataset(count), repeats=3))
        if row := selection.select_row("train fast", "API", input_name):
            statement = f"train('{inputs.create_glyph_dataset(count)}')"
            row.print_result(measure_statement("from glyphtron.core.training import train", statement, 1))
        if row := selection.select_row("eval", "command", input_name):
            data_path = inputs.create_glyph_dataset(count)
            if not training_row:
                measure_training(data_path, repeats=1)
            row.print_result(measure_command(COMMAND, "eval", MODEL_PATH, data_path, repeats=3))
        if row := selection.select_row("sweep of 6, two cores", "command", input_name):
            data_path = inputs.create_glyph_dataset(count)
            row.print_result(measure_command(COMMAND, "sweep", data_path, repeats=1, threads=2))
