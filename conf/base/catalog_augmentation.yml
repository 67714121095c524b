augmentation.source:
  type: seqloom.datasets.TextsSourceDataset
  filepath: ${data:}/01_raw/ChnSentiCorp_htl_all.csv
  download:
    url: https://raw.githubusercontent.com/SophonPlus/ChineseNlpCorpus/a0b781d72158bde242c0626c9e354d2b328865ff/datasets/ChnSentiCorp_htl_all/ChnSentiCorp_htl_all.csv
    sha256: 1d414b9c65caf3a836abdb4efded621968502ad3338e1a9d885ae131c86083f0
    size: 2904858
  offline_advice: "To try seqloom with no download: seqloom run --pipeline=augmentation --env=sample"
  own:
    filepath: ${path:augmentation.source}
    validation: ${path:augmentation.validation_source}
    test: ${path:augmentation.test_source}
    encoding: ${param:augmentation.encoding}
    text_column: ${param:augmentation.text_column}
    label_column: ${param:augmentation.label_column}
  metadata: {kedro-viz: {layer: raw}}

augmentation.userdict:
  type: seqloom.datasets.UserDictionaryDataset
  filepath: ${path:reviews.userdict}
  encoding: ${param:reviews.userdict_encoding}
  metadata: {kedro-viz: {layer: raw}}

augmentation.raw_rows:
  type: seqloom.datasets.TableDataset
  filepath: ${data:}/01_raw/${param:augmentation.name}/raw_rows.parquet
  metadata: {kedro-viz: {layer: raw}}

augmentation.clean_rows:
  type: seqloom.datasets.TableDataset
  filepath: ${data:}/02_intermediate/${param:augmentation.name}/clean_rows.parquet
  metadata: {kedro-viz: {layer: intermediate}}

augmentation.dropped_rows:
  type: seqloom.datasets.TableDataset
  filepath: ${data:}/02_intermediate/${param:augmentation.name}/dropped_rows.parquet
  metadata: {kedro-viz: {layer: intermediate}}

augmentation.split_rows:
  type: seqloom.datasets.TableDataset
  filepath: ${data:}/03_primary/${param:augmentation.name}/split_rows.parquet
  metadata: {kedro-viz: {layer: primary}}

augmentation.settings:
  type: seqloom.datasets.ParametersDataset
  filepath: ${data:}/01_raw/${param:augmentation.name}/settings.json
  task: reviews
  metadata: {kedro-viz: {layer: raw}}

augmentation.pairs:
  type: seqloom.datasets.OptionalPairsDataset
  filepath: ${path:augmentation.pairs}
  metadata: {kedro-viz: {layer: raw}}

augmentation.trained_translators:
  type: seqloom.datasets.ArraysDataset
  filepath: ${data:}/03_primary/${param:augmentation.name}/translators.safetensors
  metadata: {kedro-viz: {layer: primary}}

augmentation.translators:
  type: seqloom.datasets.TranslatorsDataset
  path: ${data:}/06_models
  parameters: ${param:augmentation}
  metadata: {kedro-viz: {layer: primary}}

augmentation.cache:
  type: seqloom.datasets.TranslationCacheDataset
  filepath: ${data:}/02_intermediate/${param:augmentation.name}/translations.sqlite
  metadata: {kedro-viz: {layer: primary}}

# All that were made, with the reason for each that is dropped.
augmentation.variants:
  type: seqloom.datasets.TableDataset
  filepath: ${data:}/04_feature/${param:augmentation.name}/variants.parquet
  metadata: {kedro-viz: {layer: feature}}

augmentation.augmented:
  type: seqloom.datasets.AugmentedDataset
  filepath: ${data:}/05_model_input/${param:augmentation.name}/augmented.parquet
  metadata: {kedro-viz: {layer: model input}}

augmentation.trial:
  type: seqloom.datasets.JSONDataset
  filepath: ${data:}/07_model_output/${param:augmentation.name}/trial.json
  metadata: {kedro-viz: {layer: training}}

augmentation.metrics:
  type: seqloom.datasets.MetricsDataset
  filepath: ${data:}/08_reporting/${param:augmentation.name}/metrics.json
  metadata: {kedro-viz: {layer: evaluation}}

augmentation.report:
  type: seqloom.datasets.ReportDataset
  filepath: ${data:}/08_reporting/${param:augmentation.name}/report.html
  metadata: {kedro-viz: {layer: reporting}}
