"""The training loop of both models."""

import logging
import math
import random
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import asdict, dataclass, field
from functools import lru_cache, partial
from typing import Any

import torch
from accelerate import Accelerator
from tqdm.auto import tqdm

from ..errors import TrainingError
from .output_folder import OutputFolder
from .recipe import Recipe
from .schedule import epoch_batches, rate_factor

logger = logging.getLogger(__name__)

_STEPS_PER_REPORT = 10


@dataclass
class Progress:
    step: int = 0
    # This epoch's loss so far, summed over its documents.
    loss_sum: float = 0.0
    best_epoch: int = 0
    history: list[dict[str, float]] = field(default_factory=list)


class TrainingLoop:
    """Trains, validates after each epoch, and keeps the best model in the output folder.

    Batches, dropout and the learning rate all follow from the seed and the step. So a checkpoint
    needs no random state, and a resumed run ends with the same weights as an unbroken one.
    """

    def __init__(
        self,
        accelerator: Accelerator,
        recipe: Recipe[Any],
        model: Any,
        examples: list[dict[str, Any]],
        validate: Callable[[], dict[str, Any]],
        fingerprint: dict[str, Any],
    ) -> None:
        self.accelerator, self.args, self.model = accelerator, recipe.args, model
        self.validate, self.fingerprint = validate, fingerprint
        self.draw_examples = lru_cache(maxsize=1)(partial(recipe.epoch_examples, examples))
        self.examples = self.draw_examples(0)
        self.folder = OutputFolder(self.args.output_dir)
        self.quality, self.length = recipe.quality, recipe.length
        self.batches_per_step = accelerator.num_processes * self.args.gradient_accumulation_steps
        self.documents_per_step = self.batches_per_step * self.args.per_device_train_batch_size
        self.steps_per_epoch = math.ceil(len(self.examples) / self.documents_per_step)
        self.epochs = recipe.epochs(list(map(self.length, self.examples)))
        self.progress = Progress()
        self.best_weights: dict[str, torch.Tensor] = {}

        model.to(accelerator.device)
        groups = [
            {"params": trained, "peak_lr": rate}
            for parameters, rate in recipe.parameter_groups(model)
            if (trained := [parameter for parameter in parameters if parameter.requires_grad])
        ]
        self.clipping_groups = [group for group in recipe.clipping_groups(model) if group]
        optimizer = torch.optim.AdamW(
            groups, weight_decay=self.args.weight_decay, fused=accelerator.device.type in ("cpu", "cuda")
        )
        self.wrapped_model, self.optimizer = accelerator.prepare(model, optimizer)

    def run(self, checkpoint: dict[str, Any] | None) -> Progress:
        """Train to the end, and leave the model with its best weights."""
        if checkpoint is not None:
            self._restore(checkpoint)
        with tqdm(
            desc="Training",
            total=self.epochs * self.steps_per_epoch,
            initial=self.progress.step,
            mininterval=1.0,
            disable=self.args.disable_tqdm or not self.accelerator.is_main_process,
        ) as bar:
            while not self._is_done():
                self._train_epoch(bar)
                self._end_epoch(bar)
        self.accelerator.unwrap_model(self.wrapped_model, keep_fp32_wrapper=False)
        self.model.load_state_dict(self.best_weights)
        return self.progress

    def _is_done(self) -> bool:
        epochs, patience = len(self.progress.history), self.args.early_stopping_patience
        return epochs >= self.epochs or bool(patience and epochs - self.progress.best_epoch >= patience)

    def _train_epoch(self, bar: tqdm) -> None:
        epoch, done = divmod(self.progress.step, self.steps_per_epoch)
        self.wrapped_model.train()
        self.examples = self.draw_examples(epoch)
        lengths = list(map(self.length, self.examples))
        for batch in epoch_batches(lengths, self.documents_per_step, self.args.seed, epoch)[done:]:
            loss = self._train_step(batch)
            self.progress.step += 1
            self.progress.loss_sum += loss * len(batch)
            step = self.progress.step
            bar.set_postfix(epoch=epoch + 1, loss=f"{loss:.1f}", refresh=False)
            bar.update()
            if step % _STEPS_PER_REPORT == 0:
                self.accelerator.log({"train/loss": loss, "train/rate": self.optimizer.param_groups[0]["lr"]}, step)
            if self.args.save_steps and step % self.args.save_steps == 0 and step % self.steps_per_epoch:
                self._save_checkpoint()

    def _train_step(self, batch: list[int]) -> float:
        """One optimizer step on `batch`, which all processes share. Returns its mean loss."""
        accelerator, step = self.accelerator, self.progress.step
        torch.manual_seed(random.Random(f"{self.args.seed}/{step}/{accelerator.process_index}").getrandbits(63))
        for group in self.optimizer.param_groups:
            group["lr"] = group["peak_lr"] * rate_factor(self.args, step, self.steps_per_epoch, self.epochs)

        size = self.args.per_device_train_batch_size
        parts = [batch[index * size : (index + 1) * size] for index in range(self.batches_per_step)]
        own_parts = [part for part in parts[accelerator.process_index :: accelerator.num_processes] if part]
        # With nothing left for it, a process must still join the others' backward pass, at no weight.
        weighted_parts = [(part, len(part) / len(batch)) for part in own_parts] or [(batch[:1], 0.0)]
        total = torch.zeros((), device=accelerator.device)
        for number, (part, weight) in enumerate(weighted_parts, start=1):
            inputs = self.model.processor.collate([self.examples[index] for index in part])
            with nullcontext() if number == len(weighted_parts) else accelerator.no_sync(self.wrapped_model):
                loss = weight * self.wrapped_model(**{k: v.to(accelerator.device) for k, v in inputs.items()}).loss
                # The processes' gradients are averaged, and their weights were meant to add up.
                accelerator.backward(loss * accelerator.num_processes)
            total += loss.detach()

        mean_loss = accelerator.reduce(total, "sum").item()
        accelerator.unscale_gradients()
        limit = self.args.max_grad_norm or math.inf
        norm = sum(float(torch.nn.utils.clip_grad_norm_(group, limit)) for group in self.clipping_groups)
        # In fp16 an overflowing gradient is routine: the scaler skips that step.
        if not math.isfinite(mean_loss) or (accelerator.scaler is None and not math.isfinite(norm)):
            best = self.progress.best_epoch
            kept = f"The best model, from epoch {best}, is in {self.folder.path}." if best else "No model was saved."
            raise TrainingError(
                f"The loss or its gradient is not finite at step {step + 1}. {kept} Try a lower learning rate."
            )
        self.optimizer.step()
        self.optimizer.zero_grad()
        return mean_loss

    def _end_epoch(self, bar: tqdm) -> None:
        progress = self.progress
        scores = {name: value for name, value in self.validate().items() if isinstance(value, float)}
        epoch, loss = len(progress.history) + 1, progress.loss_sum / len(self.examples)
        is_best = epoch == 1 or self.quality(scores) > self.quality(progress.history[progress.best_epoch - 1])
        progress.history.append({"epoch": epoch, "train_loss": loss, **scores})
        progress.loss_sum = 0.0
        if is_best:
            progress.best_epoch = epoch
            self.best_weights = {name: value.to("cpu", copy=True) for name, value in self.model.state_dict().items()}
        self.accelerator.log({f"validation/{name}": value for name, value in scores.items()}, progress.step)
        # The checkpoint goes first. It holds the best weights too, so a kill between the two loses nothing.
        self._save_checkpoint()
        if self.accelerator.is_main_process:
            if is_best:
                self.folder.save_model(self.model)
            shown = ", ".join(f"{name} {value:.4g}" for name, value in scores.items())
            with bar.external_write_mode():
                logger.info("Epoch %d: loss %.2f; validation %s%s", epoch, loss, shown, " (best)" if is_best else "")

    def _save_checkpoint(self) -> None:
        if not self.accelerator.is_main_process:
            return
        scaler = self.accelerator.scaler
        self.folder.save_checkpoint(
            {
                "fingerprint": self.fingerprint,
                "progress": asdict(self.progress),
                "weights": self.model.state_dict(),
                "best_weights": self.best_weights,
                "optimizer": self.optimizer.state_dict(),
                "scaler": None if scaler is None else scaler.state_dict(),
            }
        )

    def _restore(self, checkpoint: dict[str, Any]) -> None:
        self.progress = Progress(**checkpoint["progress"])
        self.best_weights = checkpoint["best_weights"]
        if self.best_weights and self.accelerator.is_main_process:
            self.model.load_state_dict(self.best_weights)
            self.folder.save_model(self.model)
        self.model.load_state_dict(checkpoint["weights"])
        self.optimizer.load_state_dict(checkpoint["optimizer"])
        if self.accelerator.scaler is not None and checkpoint["scaler"]:
            self.accelerator.scaler.load_state_dict(checkpoint["scaler"])
        logger.info("Going on from step %d.", self.progress.step)
