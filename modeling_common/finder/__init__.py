"""What `rubricate fit --task find` has learnt, as a model. Importing this registers it with transformers."""

from modeling_common.registration import register_model

from .configuration_finder import FinderConfig
from .modeling_finder import FinderModel
from .pipeline_finder import FinderPipeline

register_model(FinderModel)

__all__ = ["FinderConfig", "FinderModel", "FinderPipeline"]
