from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SHARED = ROOT.parent / "shared"
PACKAGES = (
    "rubricate",
    "modeling_common",
    "modeling_intent",
    "modeling_sector",
    "rubricate_core",
    "dataset_scripts",
    "metric_scripts",
    "train_scripts",
)
