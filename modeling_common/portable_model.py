"""The base of both models: every save is a complete folder, and every load is a whole model."""

import inspect
import json
import os
import tempfile
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

import torch
from huggingface_hub import HfApi
from safetensors import SafetensorError
from transformers import PreTrainedModel

from .code_copy import check_code_fits, flat_code
from .document_processor import DocumentProcessor
from .download_options import DownloadOptions
from .private_names import ModelInternals


@dataclass
class Calibration:
    """For a training loop that knows nothing of thresholds and temperatures, such as `transformers.Trainer`."""

    fit: Callable[[Any], None]
    is_due: bool = False


class PortableModel(ModelInternals, PreTrainedModel):
    """A model that carries its processor, so that `save_pretrained` alone writes all that is needed."""

    processor_class: ClassVar[type[DocumentProcessor]]
    # Naming it here also makes transformers fetch the pipeline's file along with the model's.
    pipeline_class: ClassVar[type]

    processor: Any = None
    calibration: Calibration | None = None
    hub_options: Mapping[str, Any] = DownloadOptions()

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if "token_type_ids" in kwargs or ("sentence_mask" not in kwargs and len(args) < 3):
            raise TypeError(
                f"{type(self).__name__} reads whole documents, so it takes its processor's output, and not a "
                "tokenizer's: `model(**model.processor(text))`."
            )
        if self.training and self.calibration:
            self.calibration.is_due = True
        return super().__call__(*args, **kwargs)

    def load_state_dict(self, *args: Any, **kwargs: Any) -> Any:
        if self.calibration:
            self.calibration.is_due = True
        return super().load_state_dict(*args, **kwargs)

    def calibrate(self) -> None:
        """Fit the prediction-time settings again, if the weights have changed since. Saving and pipelines do so."""
        if self.calibration and self.calibration.is_due:
            self.calibration.is_due, was_training = False, self.training
            self.calibration.fit(self.eval())
            self.train(was_training)

    def finish_output(self, output: Any, return_dict: bool | None) -> Any:
        return output if (self.config.return_dict if return_dict is None else return_dict) else output.to_tuple()

    def wants_hidden_states(self, output_hidden_states: bool | None) -> bool:
        return bool(self.config.output_hidden_states if output_hidden_states is None else output_hidden_states)

    def check_labels(self, labels: torch.Tensor) -> None:
        if labels.numel() and (highest := int(labels.max())) >= len(self.config.labels):
            raise ValueError(f"Got the label id {highest}, and the model has {len(self.config.labels)} labels.")

    def check_processor(self) -> None:
        """Raise a `ValueError` unless the processor's ids fit the model's tables."""
        raise NotImplementedError

    def save_pretrained(  # type: ignore[override]
        self,
        save_directory: str | os.PathLike[str],
        is_main_process: bool = True,
        state_dict: dict[str, torch.Tensor] | None = None,
        push_to_hub: bool = False,
        **kwargs: Any,
    ) -> None:
        """Write the weights, config, processor and code; then upload them if `push_to_hub`."""
        folder = Path(save_directory)
        if folder.is_file():
            raise NotADirectoryError(f"Cannot save a model to {folder}: it is a file.")
        if self.processor is None:
            raise ValueError("This model has no processor, so its folder could not read text. Set `model.processor`.")
        upload = {key: kwargs.pop(key) for key in ("commit_message", "create_pr") if key in kwargs}
        repo_id, private = kwargs.pop("repo_id", folder.resolve().name), kwargs.pop("private", None)

        check_code_fits(code := flat_code(self._modeling_file()), folder)
        self.calibrate()
        super().save_pretrained(folder, is_main_process, state_dict and dict(state_dict), **kwargs)
        if not is_main_process or (torch.distributed.is_initialized() and torch.distributed.get_rank() > 0):
            return
        _remove_export(folder)
        self.processor.save_pretrained(folder)
        for name, text in code.items():
            (folder / name).write_text(text, encoding="utf-8")
        if push_to_hub:
            # transformers' own upload would run before the processor and the code are written. A second copy
            # keeps out whatever else lies in the folder.
            with tempfile.TemporaryDirectory() as copy:
                self.save_pretrained(copy, state_dict=state_dict, **kwargs)
                upload_model_folder(Path(copy), repo_id, private=private, token=kwargs.get("token"), **upload)

    def push_to_hub(self, repo_id: str, *, private: bool | None = None, **kwargs: Any) -> Any:
        """A new repository is private unless `private=False`, since a model may tell of its training text."""
        return super().push_to_hub(repo_id, private=private is not False, **kwargs)

    @classmethod
    def from_pretrained(cls, pretrained_model_name_or_path: Any, *args: Any, **kwargs: Any) -> Any:
        """Load the weights and the processor. A damaged folder raises an `OSError`."""
        source = pretrained_model_name_or_path
        wants_loading_info = kwargs.pop("output_loading_info", False)
        allows_other_shapes = kwargs.pop("ignore_mismatched_sizes", False)
        try:
            loaded: Any = super().from_pretrained(
                source, *args, output_loading_info=True, ignore_mismatched_sizes=True, **kwargs
            )
        except SafetensorError as error:
            raise OSError(f"The model in {source} is damaged: cannot read its weights ({error}).") from error
        model, info = loaded
        model.hub_options = DownloadOptions.among(kwargs)
        misfits = [] if allows_other_shapes else [name for name, *_ in info["mismatched_keys"]]
        for names, fault in (
            (info["missing_keys"], "are missing"),
            (misfits, "have the wrong shape"),
        ):
            if names:
                raise OSError(
                    f"The model in {source} is damaged: {len(names)} of its weights {fault}, such as {min(names)}."
                )
        if info["mismatched_keys"]:
            model.config.forget_calibration()
        if source is not None:
            model.processor = cls.processor_class.from_pretrained(source, **kwargs)
            try:
                model.check_processor()
            except ValueError as error:
                raise OSError(f"The model in {source} is damaged: {error}") from error
        return (model, info) if wants_loading_info else model

    def _modeling_file(self) -> Path:
        """The file that defines `IntentModel` or `SectorModel`, also for a user's subclass."""
        name = self.config.auto_map["AutoModel"].rpartition(".")[2]
        return Path(inspect.getfile(next(cls for cls in type(self).__mro__ if cls.__name__ == name)))


def _remove_export(folder: Path) -> None:
    """It was made from the weights that have just been replaced."""
    with suppress(OSError, ValueError, LookupError, TypeError):
        if (manifest := json.loads((folder / "export.json").read_bytes()))["rubricate_export"]:
            for name in (*manifest["files"], "export.json"):
                (folder / Path(name).name).unlink(missing_ok=True)


def upload_model_folder(
    folder: Path, repo_id: str, *, private: bool | None = None, token: str | bool | None = None, **commit: Any
) -> None:
    """Upload all of `folder`, which must hold nothing but a model. A new repository is private by default."""
    api = HfApi(token=token)
    repo_id = api.create_repo(repo_id, private=private is not False, exist_ok=True).repo_id
    api.upload_folder(repo_id=repo_id, folder_path=folder, **commit)


def full_precision(device: torch.device) -> torch.autocast:
    """A block that mixed-precision training leaves in fp32."""
    return torch.autocast(device.type, enabled=False)
