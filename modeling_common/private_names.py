"""The undocumented names of transformers that we rely on. No other module spells one, and a test checks each."""

from typing import Any, ClassVar

from torch import nn


class ModelInternals:
    """Goes before `PreTrainedModel` among a model's bases."""

    # The modules that stay in fp32, whichever `dtype` is asked for.
    full_precision_modules: ClassVar[tuple[str, ...]] = ()

    _supports_sdpa = True

    def __init_subclass__(cls, **kwargs: Any) -> None:
        cls._keep_in_fp32_modules_strict = list(cls.full_precision_modules)  # type: ignore[attr-defined]
        super().__init_subclass__(**kwargs)

    def _init_weights(self, module: nn.Module) -> None:
        reset_parameters = getattr(module, "reset_parameters", None)
        if reset_parameters is not None:
            reset_parameters()


class PipelineInternals:
    """Goes before `Pipeline` among a pipeline's bases."""

    # The model brings its own processor and tokenizer.
    _load_tokenizer: Any = False
    _load_processor: Any = False
    _load_image_processor: Any = False
    _load_video_processor: Any = False
    _load_feature_extractor: Any = False

    _batch_size: Any
    _num_workers: Any
    _postprocess_params: Any

    def defaults(self) -> tuple[int | None, int | None, dict[str, Any]]:
        """The batch size, the number of workers and the options that the pipeline was made with."""
        return self._batch_size, self._num_workers, self._postprocess_params
