"""The state of a training run, from which it can go on."""

from dataclasses import dataclass, fields
from typing import Any, Self

from seqloom.errors import SeqloomError
from seqloom.storage.arrays import Arrays, NamedArrays, under

FORMAT_VERSION = 1
_ARRAY_FIELDS = ("weights", "best_weights", "optimiser", "random_state")


@dataclass(frozen=True)
class Checkpoint:
    fingerprint: str  # of the data and parameters, which a run must share to resume
    step: int  # with the seed, this fixes the learning rate and the place in the data
    total_steps: int
    resumed_from_step: int
    seconds: float
    hardware: dict[str, str | int]
    history: list[dict[str, float]]  # one entry for each finished epoch
    best_epoch: int
    epoch_sums: dict[str, float]  # of the unfinished epoch's training figures
    weights: NamedArrays
    best_weights: NamedArrays
    optimiser: NamedArrays
    random_state: NamedArrays

    @property
    def finished(self) -> bool:
        return self.step == self.total_steps

    @property
    def identity(self) -> str:
        """Tells this run from another of the same recipe."""
        return f"{self.fingerprint[:16]}-{self.seconds:.6f}"

    def to_stored(self) -> Arrays:
        document = {field.name: getattr(self, field.name) for field in fields(self)}
        arrays = {
            f"{group}.{name}": array
            for group in _ARRAY_FIELDS
            for name, array in document.pop(group).items()
        }
        return Arrays({"format_version": FORMAT_VERSION, **document}, arrays)

    @classmethod
    def from_stored(cls, stored: Arrays) -> Self:
        document = dict(stored.document)
        if (version := document.pop("format_version", None)) != FORMAT_VERSION:
            raise SeqloomError(f"This release cannot read checkpoints of format {version}.")
        groups: dict[str, Any] = {
            group: under(f"{group}.", stored.arrays) for group in _ARRAY_FIELDS
        }
        try:
            return cls(**document | groups)
        except TypeError as error:
            raise SeqloomError(f"The checkpoint is damaged: {error}") from error
