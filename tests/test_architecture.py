"""The rules of docs/architecture.md. Lazy and TYPE_CHECKING imports count as imports, except where noted."""

import ast
import re
import subprocess
import sys
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

from support import PAGE, PHOTO, ROOT, save_shapes

# A package or module may import only itself and those in earlier layers. The modules core/*.py precede all others.
LAYERS = [
    "core.imaging core.text",
    "core.nn",
    "core.data",
    "core.read core.art",
    "core.training",
    "core.runs",
    "tui.terminal tui.arguments tui.paths tui.preferences tui.task_runner tui.bindings tui.classic tui.file_types",
    "tui.theme tui.command_line tui.options tui.routing tui.worker",
    "tui.services",
    "tui.widgets",
    "tui.dialogs",
    "tui.main_screen",
    "tui.art tui.read tui.train",
    "tui.app",
    "tui.cli",
]
LAYER_INDICES = {name: index for index, names in enumerate(LAYERS, 1) for name in names.split()}
TERMINAL_IO_NAMES = {"print", "input", "breakpoint", "pprint.pprint", "warnings.warn", "traceback.print_exc"}
TERMINAL_IO_NAMES |= {"sys.stdout", "sys.stderr", "sys.__stdout__", "sys.__stderr__"}
SIGNAL_HANDLER_NAMES = {"signal.signal", "signal.set_wakeup_fd"}
PLATFORM_PATTERN = re.compile(
    r"sys\.platform|os\.(name|uname)\b|^(lazy )?(import|from) platform\b"
    r"|win32|ctypes|msvcrt|start_new_session|SIGHUP|IS_WINDOWS|shlex",
    re.MULTILINE,
)

SOURCES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path.read_text(encoding="utf-8")
    for path in sorted([*ROOT.glob("core/**/*.py"), *ROOT.glob("tui/**/*.py")])
}
TREES = {module: ast.parse(source) for module, source in SOURCES.items()}
CORE_MODULES = [module for module in SOURCES if module.startswith("core")]


def iter_imports(tree):
    """Yield the dotted name of everything that is imported, without the `glyphtron.` prefix."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name.removeprefix("glyphtron.") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, "relative imports would evade these tests"
            yield from (f"{node.module}.{alias.name}".removeprefix("glyphtron.") for alias in node.names)


def find_project_imports(tree):
    modules = {name if name in SOURCES else name.rpartition(".")[0] for name in iter_imports(tree)}
    return modules & SOURCES.keys()


def get_component(module):
    """Return the package or module directly inside `core` or `tui`."""
    return ".".join(module.split(".")[:2])


def get_layer_index(module):
    component = get_component(module)
    is_base_module = "." not in component or (ROOT / f"{component.replace('.', '/')}.py").exists()
    if component not in LAYER_INDICES and is_base_module and (module.startswith("core") or module == "tui"):
        return 0
    return LAYER_INDICES[component]


def is_allowed_import(importer, imported):
    importer_index, imported_index = get_layer_index(importer), get_layer_index(imported)
    is_same_component = get_component(importer) == get_component(imported) or importer_index == imported_index == 0
    return is_same_component or imported_index < importer_index


def find_core_references(names):
    """Return the (module, name) pairs where a core module uses or imports one of the dotted `names`."""
    references = set()
    for module in CORE_MODULES:
        nodes = [node for node in ast.walk(TREES[module]) if isinstance(node, ast.Name | ast.Attribute)]
        references |= {(module, name) for name in names & {*map(ast.unparse, nodes), *iter_imports(TREES[module])}}
    return references


def list_loaded_modules(script, *arguments):
    script = f"import sys; {script}; print(*sys.modules, file=open('modules.txt', 'w'), flush=True)"
    result = subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return Path("modules.txt").read_text().split()


IMPORT_GRAPH = {module: find_project_imports(tree) for module, tree in TREES.items()}


def test_import_analysis_finds_lazy_conditional_and_nested_imports():
    source = """
lazy from glyphtron.core import files
if TYPE_CHECKING:
    from glyphtron.tui.app import GlyphtronApp
def load():
    import glyphtron.core.nn.model
"""
    assert find_project_imports(ast.parse(source)) == {"core.files", "tui.app", "core.nn.model"}
    assert "core.nn.layers" in IMPORT_GRAPH["core.nn.model"]
    assert not is_allowed_import("core.files", "core.nn.model")
    assert not is_allowed_import("tui.read.screen", "tui.train.screen")


def test_imports_follow_the_layer_order():
    edges = [(module, imported) for module, imports in IMPORT_GRAPH.items() for imported in imports]
    assert [edge for edge in edges if not is_allowed_import(*edge)] == []


def test_modules_have_no_import_cycle():
    assert set(TopologicalSorter(IMPORT_GRAPH).static_order()) == SOURCES.keys()  # raises CycleError with the cycle


def test_imports_are_at_module_level():
    functions = [
        (module, node.name)
        for module, tree in TREES.items()
        for node in ast.walk(tree)
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and any(iter_imports(node))
    ]
    assert functions == []


def test_core_imports_no_user_interface_package():
    imports = [(module, name) for module in CORE_MODULES for name in iter_imports(TREES[module])]
    assert [(module, name) for module, name in imports if name.split(".")[0] in ("tui", "textual", "rich")] == []


def test_core_does_not_write_to_the_terminal():
    assert find_core_references(TERMINAL_IO_NAMES) <= {
        ("core.processes", "sys.stdout"),  # in a worker process, stdout is the pipe to the parent
        ("core.platform", "sys.stdout"),  # used only to set the console mode
    }


def test_core_installs_no_signal_handler():
    assert find_core_references(SIGNAL_HANDLER_NAMES) == set()


def test_platform_checks_are_in_one_module():
    assert [module for module, source in SOURCES.items() if PLATFORM_PATTERN.search(source)] == ["core.platform"]


@pytest.mark.parametrize("feature", ["art", "read", "train"])
def test_controller_does_not_load_textual(feature):
    """A dependency may import Textual lazily, for annotations."""
    module = f"tui.{feature}.controller"
    assert not any(name.startswith("textual") for name in iter_imports(TREES[module]))
    assert "textual" not in list_loaded_modules(f"import glyphtron.{module}")


@pytest.mark.parametrize(
    "arguments",
    [
        ["art", PHOTO],
        ["show", "art.ans"],
        ["read", PAGE],
        ["train", "shapes.npz", "--epochs", "1"],
        ["sweep", "shapes.npz", "--epochs", "1", "--seed", "1", "2"],
        ["eval", "digits", "shapes.npz"],
    ],
    ids=lambda arguments: arguments[0],
)
def test_headless_command_does_not_load_textual(arguments):
    save_shapes()
    Path("art.ans").write_text("\x1b[31mart\r\n")
    assert "textual" not in list_loaded_modules("from glyphtron.tui.cli import main; assert not main()", *arguments)
