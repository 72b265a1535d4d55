"""INTENT: the rhetorical role of each sentence. Importing this registers it with transformers."""

from modeling_common.registration import register_model

from .configuration_intent import IntentConfig
from .modeling_intent import IntentModel, IntentOutput
from .pipeline_intent import IntentPipeline
from .processing_intent import IntentProcessor

register_model(IntentModel)

__all__ = ["IntentConfig", "IntentModel", "IntentOutput", "IntentPipeline", "IntentProcessor"]
