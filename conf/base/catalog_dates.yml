dates.source:
  type: seqloom.datasets.DatesSourceDataset
  first: "1974-07-23"
  last: "2034-10-07" # less than a century later, as the sources have two digits for the year
  own:
    filepath: ${path:dates.source}
    validation: ${path:dates.validation_source}
    test: ${path:dates.test_source}
    encoding: ${param:dates.encoding}
    source_column: ${param:dates.source_column}
    target_column: ${param:dates.target_column}
  metadata: {kedro-viz: {layer: raw}}

dates.raw_rows:
  type: seqloom.datasets.TableDataset
  filepath: ${data:}/01_raw/${param:dates.name}/raw_rows.parquet
  metadata: {kedro-viz: {layer: raw}}

dates.clean_rows:
  type: seqloom.datasets.TableDataset
  filepath: ${data:}/02_intermediate/${param:dates.name}/clean_rows.parquet
  metadata: {kedro-viz: {layer: intermediate}}

dates.dropped_rows:
  type: seqloom.datasets.TableDataset
  filepath: ${data:}/02_intermediate/${param:dates.name}/dropped_rows.parquet
  metadata: {kedro-viz: {layer: intermediate}}

dates.split_rows:
  type: seqloom.datasets.TableDataset
  filepath: ${data:}/03_primary/${param:dates.name}/split_rows.parquet
  metadata: {kedro-viz: {layer: primary}}

dates.word_vectors:
  type: seqloom.datasets.NamedModelDataset
  model: ${param:dates.vocabulary.vectors}
  kind: vectors
  path: ${data:}/06_models
  metadata: {kedro-viz: {layer: primary}}

dates.start_model:
  type: seqloom.datasets.NamedModelDataset
  model: ${param:dates.start_from}
  kind: translator
  path: ${data:}/06_models
  metadata: {kedro-viz: {layer: primary}}

dates.vocabulary:
  type: seqloom.datasets.ArraysDataset
  filepath: ${data:}/04_feature/${param:dates.name}/vocabulary.safetensors
  metadata: {kedro-viz: {layer: feature}}

dates.features:
  type: seqloom.datasets.ArraysDataset
  filepath: ${data:}/05_model_input/${param:dates.name}/features.safetensors
  metadata: {kedro-viz: {layer: model input}}

dates.checkpoint:
  type: seqloom.datasets.CheckpointDataset
  filepath: ${data:}/06_models/${param:dates.name}/checkpoint.safetensors
  metadata: {kedro-viz: {layer: training}}

# The same file: a node cannot read and write one name.
dates.previous_checkpoint:
  type: seqloom.datasets.CheckpointDataset
  filepath: ${data:}/06_models/${param:dates.name}/checkpoint.safetensors
  optional: true
  metadata: {kedro-viz: {layer: model input}}

dates.model:
  type: seqloom.datasets.BundleDataset
  filepath: ${data:}/06_models/${param:dates.name}
  versioned: true
  metadata: {kedro-viz: {layer: model}}

dates.predictions:
  type: seqloom.datasets.TableDataset
  filepath: ${data:}/07_model_output/${param:dates.name}/predictions.parquet
  metadata: {kedro-viz: {layer: evaluation}}

dates.metrics:
  type: seqloom.datasets.MetricsDataset
  filepath: ${data:}/08_reporting/${param:dates.name}/metrics.json
  metadata: {kedro-viz: {layer: evaluation}}

dates.report:
  type: seqloom.datasets.ReportDataset
  filepath: ${data:}/08_reporting/${param:dates.name}/report.html
  metadata: {kedro-viz: {layer: reporting}}
