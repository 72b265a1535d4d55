"""SECTOR: coherent sections and their topics. Importing this registers it with transformers."""

from modeling_common.registration import register_model

from .configuration_sector import SectorConfig
from .modeling_sector import SectorModel, SectorOutput
from .pipeline_sector import SectorPipeline
from .processing_sector import SectorProcessor

register_model(SectorModel)

__all__ = ["SectorConfig", "SectorModel", "SectorOutput", "SectorPipeline", "SectorProcessor"]
