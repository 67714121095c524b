"""Kedro's catalog entries: thin wrappers over `seqloom.storage`, each with a preview."""

from seqloom.datasets.augmentation import (
    AugmentedDataset,
    NamedVariantsDataset,
    TranslationCacheDataset,
    TranslatorsDataset,
)
from seqloom.datasets.bundle import BundleDataset, NamedModelDataset
from seqloom.datasets.files import (
    ArraysDataset,
    CheckpointDataset,
    JSONDataset,
    MetricsDataset,
    ParametersDataset,
    ReportDataset,
    SpoolDataset,
    TableDataset,
)
from seqloom.datasets.source import (
    CorpusSourceDataset,
    DatesSourceDataset,
    LabelledSourceDataset,
    OptionalPairsDataset,
    PairsSourceDataset,
    ScoringSetDataset,
    TaggedSourceDataset,
    TextsSourceDataset,
    UserDictionaryDataset,
)

__all__ = [
    "ArraysDataset",
    "AugmentedDataset",
    "BundleDataset",
    "CheckpointDataset",
    "CorpusSourceDataset",
    "DatesSourceDataset",
    "JSONDataset",
    "LabelledSourceDataset",
    "MetricsDataset",
    "NamedModelDataset",
    "NamedVariantsDataset",
    "OptionalPairsDataset",
    "PairsSourceDataset",
    "ParametersDataset",
    "ReportDataset",
    "ScoringSetDataset",
    "SpoolDataset",
    "TableDataset",
    "TaggedSourceDataset",
    "TextsSourceDataset",
    "TranslationCacheDataset",
    "TranslatorsDataset",
    "UserDictionaryDataset",
]
