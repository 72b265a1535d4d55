"""Input checks that run before `evaluate` converts anything: it would turn 0.9 into 0."""

from collections.abc import Iterable, Mapping
from typing import Any


class CheckedInputs:
    """A mixin for `evaluate.Metric`. It is no metric itself, or `evaluate.load` would pick it."""

    name: Any
    writer: Any
    features: Any

    def check_example(self, **example: Any) -> None:
        """Raise a `ValueError` if one row of the inputs is wrong."""
        raise NotImplementedError

    # `evaluate` appends to the docstrings of these three methods, so each must have one.
    def add_batch(self, **inputs: Any) -> None:
        """Check and store several rows."""
        names = self._input_names()
        if set(inputs) != set(names) or any(inputs[name] is None for name in names):
            raise ValueError(f"{self.name} takes {' and '.join(names)}; got {sorted(inputs)}.")
        columns = {name: as_list(name, inputs[name]) for name in names}
        sizes = {name: len(column) for name, column in columns.items()}
        if len(set(sizes.values())) > 1:
            raise ValueError(f"Mismatched input: {' and '.join(f'{size} {name}' for name, size in sizes.items())}.")
        if not sizes[names[0]]:
            raise ValueError(f"{self.name} cannot score empty input.")
        for index, row in enumerate(zip(*columns.values(), strict=True)):
            try:
                self.check_example(**dict(zip(names, row, strict=True)))
            except ValueError as error:
                raise ValueError(f"Item {index}: {error}") from None
        super().add_batch(**columns)  # type: ignore[misc]

    def add(self, **example: Any) -> None:
        """Check and store one row."""
        plural = {"prediction": "predictions", "reference": "references"}
        self.add_batch(**{plural.get(name, name): [value] for name, value in example.items()})

    def compute(self, **inputs: Any) -> Any:
        """Score the stored rows, and those given here."""
        names = self._input_names()
        if self.writer is None and all(inputs.get(name) is None for name in names):
            raise ValueError(f"{self.name} cannot score empty input: it takes {' and '.join(names)}.")
        return super().compute(**inputs)  # type: ignore[misc]

    def _input_names(self) -> list[str]:
        return list(self.features[0] if isinstance(self.features, list) else self.features)


def as_list(name: str, values: Any) -> list[Any]:
    """A plain list from a list, array or tensor, or from a list of those."""
    values = values.tolist() if hasattr(values, "tolist") else values
    if isinstance(values, str | bytes | Mapping) or not isinstance(values, Iterable):
        raise ValueError(f"{name} must be a list; got {type(values).__name__}.")
    return [value.tolist() if hasattr(value, "tolist") else value for value in values]


def is_whole(value: Any, minimum: float = float("-inf")) -> bool:
    return hasattr(value, "__index__") and not isinstance(value, bool) and value >= minimum
