"""The flags that both trainers take, named as in transformers' example scripts."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from ..errors import TrainingError

SCHEDULES = ("linear", "cosine", "constant", "exponential")


def flag(default: Any, help: str, **parser_options: Any) -> Any:
    return field(default=default, metadata={"help": help, **parser_options})


@dataclass(kw_only=True)
class RunArguments:
    dataset: str = field(metadata={"help": "A corpus's name, a local file or folder, or a Hub dataset id."})
    output_dir: str = field(metadata={"help": "The model folder to write."})
    data_dir: str | None = flag(None, "The folder with a named corpus's files. Without it they are downloaded.")
    splits: str = flag("official", "The corpus's own splits, or a 60/20/20 cut.", choices=["official", "paper"])
    max_train_samples: int | None = flag(None, "Train on the first documents only.")
    max_eval_samples: int | None = flag(None, "Validate and test on the first documents only.")
    do_predict: bool = flag(True, "Score the test split at the end. Turn it off while you choose settings.")
    preset: str = flag("best", "The defaults: the best that we found, or the paper's.", choices=["best", "paper"])
    model_name_or_path: str | None = flag(None, "Go on from this trained model, with the corpus's labels.")
    auxiliary_datasets: list[str] | None = field(default=None, metadata={"help": "Other corpora to learn from."})
    auxiliary_data_dir: str | None = flag(None, "A folder with one folder for each named corpus among those.")
    leave_out_ids: list[str] | None = flag(None, "Learn from no document whose id fits a pattern, such as `draft-*`.")
    max_auxiliary_samples: int | None = flag(None, "Take only the first documents of each.")

    # Each trainer sets its own defaults for this group.
    num_train_epochs: int | None = None
    per_device_train_batch_size: int = 1
    learning_rate: float | None = None
    lr_scheduler_type: str = "linear"
    warmup_ratio: float = 0.0
    weight_decay: float = 0.0

    seed: int = flag(42, "Seeds the weights, the batches, dropout, and any splits that must be made.")
    gradient_accumulation_steps: int = flag(1, "Batches for each optimizer step.")
    max_grad_norm: float = flag(1.0, "Clip the gradient to this norm; 0 turns it off.")
    per_device_eval_batch_size: int | None = flag(None, "By default, batches are filled up to a length budget.")
    fp16: bool = flag(False, "Mixed precision in float16. It needs a GPU.")
    bf16: bool = flag(False, "Mixed precision in bfloat16.")
    early_stopping_patience: int | None = flag(None, "Stop after this many epochs without a better validation score.")

    save_steps: int | None = flag(None, "Also write the checkpoint every so many steps, besides after each epoch.")
    resume_from_checkpoint: str | None = flag(
        None, "Go on from the checkpoint in --output_dir, or from the one at this path.", nargs="?", const="latest"
    )
    overwrite_output_dir: bool = flag(False, "Replace the model or the unfinished run in --output_dir.")
    report_to: str = flag("none", "Trackers that Accelerate knows, with commas between: tensorboard, wandb, all...")
    disable_tqdm: bool = flag(False, "Hide the progress bar.")
    push_to_hub: bool = flag(False, "Upload the finished model.")
    hub_model_id: str | None = flag(None, "Where to upload it. By default, the name of --output_dir.")
    hub_private_repo: bool = flag(True, "A new repository is private. `false` makes it public.")
    model_license: str | None = flag(None, "The Hub's licence id for the card. By default it follows the corpus.")
    model_license_name: str | None = flag(None, "The licence's name, with `--model_license other`.")

    def __post_init__(self) -> None:
        self.check_at_least(
            1,
            "max_train_samples",
            "max_eval_samples",
            "max_auxiliary_samples",
            "num_train_epochs",
            "per_device_train_batch_size",
            "per_device_eval_batch_size",
            "gradient_accumulation_steps",
            "early_stopping_patience",
            "save_steps",
        )
        self.check_at_least(0, "learning_rate", "weight_decay", "max_grad_norm", "seed")
        self.check_share("warmup_ratio")
        if self.fp16 and self.bf16:
            raise TrainingError("Choose one of --fp16 and --bf16.")

    def check_at_least(self, minimum: int, *names: str) -> None:
        for name, value in self.given(names).items():
            if not value >= minimum:
                raise TrainingError(f"--{name} must be at least {minimum}; got {value}.")

    def check_share(self, *names: str) -> None:
        for name, value in self.given(names).items():
            if not 0 <= value < 1:
                raise TrainingError(f"--{name} must be at least 0 and below 1; got {value}.")

    def given(self, names: Iterable[str]) -> dict[str, Any]:
        """Those of the named flags that have a value."""
        return {name: value for name in names if (value := getattr(self, name)) is not None}

    def fill_in(self, defaults: Mapping[str, Any]) -> None:
        """Set those of the flags that were not given."""
        for name, value in defaults.items():
            if getattr(self, name) is None:
                setattr(self, name, value)

    def refuse_with_trained_model(self, *names: str) -> None:
        if self.model_name_or_path and (given := self.given(names)):
            flags = ", ".join(f"--{name}" for name in given)
            raise TrainingError(f"{flags} cannot change the architecture of the model in --model_name_or_path.")
