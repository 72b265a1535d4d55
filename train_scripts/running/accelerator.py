"""Start Accelerate."""

import logging
import os

import torch
from accelerate import Accelerator
from accelerate.tracking import get_available_trackers

from ..errors import TrainingError
from .arguments import RunArguments

logger = logging.getLogger(__name__)


def start_accelerator(args: RunArguments) -> Accelerator:
    world_size = int(os.environ.get("WORLD_SIZE", 1))
    accelerator = Accelerator(
        # Unless told, Accelerate would let CPU processes each train alone.
        cpu=world_size > 1 and not torch.accelerator.is_available(),
        mixed_precision="fp16" if args.fp16 else "bf16" if args.bf16 else None,
        log_with=_trackers(args.report_to) or None,
        project_dir=os.path.join(args.output_dir, "logs"),
    )
    # The loop accumulates by itself, so the launcher's setting must not scale the loss as well.
    accelerator.gradient_accumulation_steps = 1
    if accelerator.num_processes != world_size and "WORLD_SIZE" in os.environ:
        raise TrainingError(f"{world_size} processes were launched, but Accelerate joined {accelerator.num_processes}.")
    if accelerator.mixed_precision == "fp16" and accelerator.device.type == "cpu":
        logger.warning("fp16 needs a GPU, so this run computes in fp32. On a CPU, use --bf16.")
    return accelerator


def _trackers(report_to: str) -> list[str]:
    installed = [str(tracker) for tracker in get_available_trackers()]
    names = installed if report_to == "all" else [name for name in report_to.split(",") if name != "none"]
    if missing := [name for name in names if name not in installed]:
        raise TrainingError(
            f"--report_to {missing[0]} is unknown or not installed. Installed: {', '.join(installed) or 'none'}."
        )
    return names
