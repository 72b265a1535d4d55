"""The metrics, each an `evaluate.Metric` in a folder that `evaluate.load` accepts too."""

import importlib
from pathlib import Path
from typing import Any

# Imported on demand, because `evaluate` takes seconds to load.
_CLASSES = {
    "micro_f1": "MicroF1",
    "perplexity": "Perplexity",
    "segmentation": "Segmentation",
    "mean_average_precision": "MeanAveragePrecision",
    "npmi": "Npmi",
}
METRICS = tuple(_CLASSES)


def metric_path(name: str) -> str:
    """The folder to give to `evaluate.load`. It holds the metric's card as well."""
    if name not in _CLASSES:
        raise ValueError(f"Unknown metric {name!r}. The names are: {', '.join(METRICS)}.")
    return str(Path(__file__).parent / name)


def load_metric(name: str, **kwargs: Any) -> Any:
    """A new metric. `kwargs` go to `evaluate.Metric`."""
    module = importlib.import_module(f"{__name__}.{Path(metric_path(name)).name}.{name}")
    # On disk, jobs that run at the same time would wait for each other's cache file.
    kwargs.setdefault("keep_in_memory", kwargs.get("num_process", 1) == 1)
    return getattr(module, _CLASSES[name])(**kwargs)


__all__ = ["METRICS", "load_metric", "metric_path"]
