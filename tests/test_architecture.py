import ast
import sys

import pytest

from tests.support.paths import PACKAGES, ROOT
from tests.support.processes import run_json

MAY_IMPORT = {
    "modeling_common": set(),
    "modeling_intent": {"modeling_common"},
    "modeling_sector": {"modeling_common"},
    "ready_models": {"modeling_common", "modeling_intent", "modeling_sector"},
    "dataset_scripts": {"modeling_common"},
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


def imported_by(package):
    names = set()
    for path in (ROOT / package).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                names.update(alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                names.add(node.module)
    return {name.partition(".")[0] for name in names} - sys.stdlib_module_names - {package}


@pytest.mark.parametrize("package", MAY_IMPORT)
def test_imports_point_one_way(package):
    assert imported_by(package) & set(PACKAGES) <= MAY_IMPORT[package]
    if package.startswith("modeling"):
        assert imported_by(package) <= MAY_IMPORT[package] | WITH_TRANSFORMERS


@pytest.mark.parametrize(
    ("model", "task"), [("intent", "sequential-sentence-classification"), ("sector", "topic-segmentation")]
)
def test_importing_a_model_registers_it_and_changes_nothing_else(model, task):
    assert run_json(IMPORT_A_MODEL, f"modeling_{model}") == [True, [task], [f"rubricate-{model}"]]
