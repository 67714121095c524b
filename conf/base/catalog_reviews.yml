reviews.source:
  type: seqloom.datasets.TextsSourceDataset
  filepath: ${data:}/01_raw/ChnSentiCorp_htl_all.csv
  download:
    url: https://raw.githubusercontent.com/SophonPlus/ChineseNlpCorpus/a0b781d72158bde242c0626c9e354d2b328865ff/datasets/ChnSentiCorp_htl_all/ChnSentiCorp_htl_all.csv
    sha256: 1d414b9c65caf3a836abdb4efded621968502ad3338e1a9d885ae131c86083f0
    size: 2904858
  offline_advice: "To try seqloom with no download: seqloom run --pipeline=reviews --env=sample"
  own:
    filepath: ${path:reviews.source}
    validation: ${path:reviews.validation_source}
    test: ${path:reviews.test_source}
    encoding: ${param:reviews.encoding}
    text_column: ${param:reviews.text_column}
    label_column: ${param:reviews.label_column}
  metadata: {kedro-viz: {layer: raw}}

reviews.userdict:
  type: seqloom.datasets.UserDictionaryDataset
  filepath: ${path:reviews.userdict}
  encoding: ${param:reviews.userdict_encoding}
  metadata: {kedro-viz: {layer: raw}}

reviews.raw_rows:
  type: seqloom.datasets.TableDataset
  filepath: ${data:}/01_raw/${param:reviews.name}/raw_rows.parquet
  metadata: {kedro-viz: {layer: raw}}

reviews.clean_rows:
  type: seqloom.datasets.TableDataset
  filepath: ${data:}/02_intermediate/${param:reviews.name}/clean_rows.parquet
  metadata: {kedro-viz: {layer: intermediate}}

reviews.dropped_rows:
  type: seqloom.datasets.TableDataset
  filepath: ${data:}/02_intermediate/${param:reviews.name}/dropped_rows.parquet
  metadata: {kedro-viz: {layer: intermediate}}

reviews.split_rows:
  type: seqloom.datasets.TableDataset
  filepath: ${data:}/03_primary/${param:reviews.name}/split_rows.parquet
  metadata: {kedro-viz: {layer: primary}}

reviews.segmented_rows:
  type: seqloom.datasets.TableDataset
  filepath: ${data:}/03_primary/${param:reviews.name}/segmented_rows.parquet
  metadata: {kedro-viz: {layer: primary}}

reviews.augmented:
  type: seqloom.datasets.NamedVariantsDataset
  run: ${param:reviews.augmented}
  path: ${data:}/05_model_input
  metadata: {kedro-viz: {layer: primary}}

reviews.training_rows:
  type: seqloom.datasets.TableDataset
  filepath: ${data:}/04_feature/${param:reviews.name}/training_rows.parquet
  metadata: {kedro-viz: {layer: feature}}

reviews.analysis:
  type: seqloom.datasets.JSONDataset
  filepath: ${data:}/04_feature/${param:reviews.name}/analysis.json
  metadata: {kedro-viz: {layer: feature}}

reviews.start_model:
  type: seqloom.datasets.NamedModelDataset
  model: ${param:reviews.start_from}
  kind: classifier
  path: ${data:}/06_models
  metadata: {kedro-viz: {layer: primary}}

reviews.vocabulary:
  type: seqloom.datasets.ArraysDataset
  filepath: ${data:}/04_feature/${param:reviews.name}/vocabulary.safetensors
  metadata: {kedro-viz: {layer: feature}}

reviews.features:
  type: seqloom.datasets.ArraysDataset
  filepath: ${data:}/05_model_input/${param:reviews.name}/features.safetensors
  metadata: {kedro-viz: {layer: model input}}

reviews.language_models:
  type: seqloom.datasets.ArraysDataset
  filepath: ${data:}/05_model_input/${param:reviews.name}/language_models.safetensors
  metadata: {kedro-viz: {layer: training}}

reviews.checkpoint:
  type: seqloom.datasets.CheckpointDataset
  filepath: ${data:}/06_models/${param:reviews.name}/checkpoint.safetensors
  metadata: {kedro-viz: {layer: training}}

# The same file: a node cannot read and write one name.
reviews.previous_checkpoint:
  type: seqloom.datasets.CheckpointDataset
  filepath: ${data:}/06_models/${param:reviews.name}/checkpoint.safetensors
  optional: true
  metadata: {kedro-viz: {layer: model input}}

reviews.model:
  type: seqloom.datasets.BundleDataset
  filepath: ${data:}/06_models/${param:reviews.name}
  versioned: true
  metadata: {kedro-viz: {layer: model}}

reviews.predictions:
  type: seqloom.datasets.TableDataset
  filepath: ${data:}/07_model_output/${param:reviews.name}/predictions.parquet
  metadata: {kedro-viz: {layer: evaluation}}

reviews.metrics:
  type: seqloom.datasets.MetricsDataset
  filepath: ${data:}/08_reporting/${param:reviews.name}/metrics.json
  metadata: {kedro-viz: {layer: evaluation}}

reviews.report:
  type: seqloom.datasets.ReportDataset
  filepath: ${data:}/08_reporting/${param:reviews.name}/report.html
  metadata: {kedro-viz: {layer: reporting}}

# The pipeline reviews_analysis leaves a trained model's metrics and report alone.
reviews.analysis_metrics:
  type: seqloom.datasets.MetricsDataset
  filepath: ${data:}/08_reporting/${param:reviews.name}_analysis/metrics.json
  metadata: {kedro-viz: {layer: evaluation}}

reviews.analysis_report:
  type: seqloom.datasets.ReportDataset
  filepath: ${data:}/08_reporting/${param:reviews.name}_analysis/report.html
  metadata: {kedro-viz: {layer: reporting}}
