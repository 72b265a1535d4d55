"""Run a trainer in this process."""

import json
from pathlib import Path

import safetensors.torch
from accelerate.state import AcceleratorState

from train_scripts import train_intent, train_sector

TRAINERS = {"intent": train_intent, "sector": train_sector}


def train(kind, flags, output_dir, *options):
    """Later options replace those in `flags[kind]`. Returns what results.json holds."""
    AcceleratorState._reset_state(reset_partial_state=True)
    TRAINERS[kind].main([*map(str, [*flags[kind], "--output_dir", output_dir, *options])])
    return json.loads(Path(output_dir, "results.json").read_text())


def weights(folder):
    return safetensors.torch.load_file(Path(folder, "model.safetensors"))
