"""Kedro's catalog entries: thin wrappers over `seqloom.storage`, each with a preview."""

from seqloom.datasets.bundle import BundleDataset
from seqloom.datasets.files import (
    ArraysDataset,
    CheckpointDataset,
    JSONDataset,
    ParametersDataset,
    ReportDataset,
    TableDataset,
)
from seqloom.datasets.source import DatesSourceDataset, LabelledSourceDataset, PairsSourceDataset

__all__ = [
    "ArraysDataset",
    "BundleDataset",
    "CheckpointDataset",
    "DatesSourceDataset",
    "JSONDataset",
    "LabelledSourceDataset",
    "PairsSourceDataset",
    "ParametersDataset",
    "ReportDataset",
    "TableDataset",
]
