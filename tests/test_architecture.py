import ast
import sys
from collections import defaultdict
from functools import cache
from graphlib import TopologicalSorter
from importlib.util import resolve_name

import pytest

from tests.support.paths import PACKAGES, ROOT
from tests.support.processes import run_json

MAY_IMPORT = {
    "rubricate_core": set(),
    "modeling_common": {"rubricate_core"},
    "modeling_intent": {"rubricate_core", "modeling_common"},
    "modeling_sector": {"rubricate_core", "modeling_common"},
    "dataset_scripts": {"rubricate_core"},
    "metric_scripts": set(),
    "train_scripts": set(PACKAGES) - {"rubricate"},
}
WITH_TRANSFORMERS = {
    "torch",
    "transformers",
    "numpy",
    "safetensors",
    "huggingface_hub",
    "markdown_it",
    "regex",
    "filelock",
}

IMPORT_A_MODEL = """
import importlib, json, logging, os, random, sys, warnings
import numpy, torch, transformers
from transformers import AutoModel, AutoProcessor, AutoTokenizer, PreTrainedModel
from transformers.pipelines import PIPELINE_REGISTRY

def state():
    return repr([
        dict(os.environ), warnings.filters, logging.root.level, logging.root.handlers, sys.path,
        transformers.logging.get_verbosity(), transformers.logging.is_progress_bar_enabled(),
        random.getstate(), numpy.random.get_state()[1].tolist(), torch.get_rng_state().tolist(),
        torch.get_num_threads(), torch.get_default_dtype(), torch.is_grad_enabled(),
    ])

tasks, before = set(PIPELINE_REGISTRY.supported_tasks), state()
importlib.import_module(sys.argv[1])
types = [name for name in transformers.CONFIG_MAPPING.keys() if name.startswith("rubricate")]
print(json.dumps([state() == before, list(set(PIPELINE_REGISTRY.supported_tasks) - tasks), types]))
"""


def imports_in(path, package):
    """The modules that a file names, in full. Of `from a import b`, `a.b` counts too."""
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


@cache
def import_graph():
    """From each of our modules to what it imports: our modules, and others' packages."""
    files = {
        ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
        for package in PACKAGES
        for path in (ROOT / package).rglob("*.py")
    }

    def module_of(name):
        return name if name in files or "." not in name else module_of(name.rpartition(".")[0])

    return {
        name: set(map(module_of, imports_in(path, ".".join(path.relative_to(ROOT).parts[:-1]))))
        for name, path in files.items()
    }


def imported_by(package):
    names = {own for name, found in import_graph().items() if name.split(".")[0] == package for own in found}
    return {name.partition(".")[0] for name in names} - sys.stdlib_module_names - {package}


@pytest.mark.slow
@pytest.mark.parametrize("package", MAY_IMPORT)
def test_imports_point_one_way(package):
    assert imported_by(package) & set(PACKAGES) <= MAY_IMPORT[package]


def test_the_core_needs_neither_torch_nor_transformers():
    assert not imported_by("rubricate_core") & {"torch", "transformers", "datasets", "accelerate"}


def test_no_modules_and_no_parts_of_the_core_import_each_other():
    parts = defaultdict(set)
    for name, found in import_graph().items():
        own, *others = (".".join(module.split(".")[:2]) for module in (name, *found))
        parts[own] |= set(others) - {own} if own.startswith("rubricate_core.") else set()
    for graph in (import_graph(), parts):
        assert list(TopologicalSorter(graph).static_order())


@pytest.mark.parametrize(
    "module",
    ["modeling_intent.modeling_intent", "modeling_sector.modeling_sector", "modeling_common.finder.modeling_finder"],
)
def test_what_travels_with_a_model_needs_only_transformers_and_has_unique_names(module):
    reached, pending = set(), [module]
    while pending:
        reached.add(name := pending.pop())
        pending += import_graph().get(name, set()) - reached
    ours = reached & set(import_graph())
    assert reached - ours - sys.stdlib_module_names <= WITH_TRANSFORMERS
    assert len({name.rpartition(".")[2] for name in ours}) == len(ours)
    assert not [name for name in ours if name.startswith(("rubricate_core.reading", "rubricate_core.runtime"))]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("model", "task"), [("intent", "sequential-sentence-classification"), ("sector", "topic-segmentation")]
)
def test_importing_a_model_registers_it_and_changes_nothing_else(model, task):
    assert run_json(IMPORT_A_MODEL, f"modeling_{model}") == [True, [task], [f"rubricate-{model}"]]
