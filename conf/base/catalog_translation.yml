# ${data:} is the data folder, or its sample/ in the sample environment. ${param:KEY} is a parameter.

translation.source:
  type: seqloom.datasets.PairsSourceDataset
  filepath: ${data:}/01_raw/data.zip
  download:
    url: https://download.pytorch.org/tutorial/data.zip
    sha256: fb317e80248faeb62dc25ef3390ae24ca34b94e276bbc5141fd8862c2200bff5
    size: 2882130
  offline_advice: "To try seqloom with no download: seqloom run --pipeline=translation --env=sample"
  own:
    filepath: ${path:translation.source}
    validation: ${path:translation.validation_source}
    test: ${path:translation.test_source}
    encoding: ${param:translation.encoding}
    source_column: ${param:translation.source_column}
    target_column: ${param:translation.target_column}
  metadata: {kedro-viz: {layer: raw}}

translation.raw_rows:
  type: seqloom.datasets.TableDataset
  filepath: ${data:}/01_raw/${param:translation.name}/raw_rows.parquet
  metadata: {kedro-viz: {layer: raw}}

translation.clean_rows:
  type: seqloom.datasets.TableDataset
  filepath: ${data:}/02_intermediate/${param:translation.name}/clean_rows.parquet
  metadata: {kedro-viz: {layer: intermediate}}

translation.dropped_rows:
  type: seqloom.datasets.TableDataset
  filepath: ${data:}/02_intermediate/${param:translation.name}/dropped_rows.parquet
  metadata: {kedro-viz: {layer: intermediate}}

translation.split_rows:
  type: seqloom.datasets.TableDataset
  filepath: ${data:}/03_primary/${param:translation.name}/split_rows.parquet
  metadata: {kedro-viz: {layer: primary}}

translation.word_vectors:
  type: seqloom.datasets.NamedModelDataset
  model: ${param:translation.vocabulary.vectors}
  kind: vectors
  path: ${data:}/06_models
  metadata: {kedro-viz: {layer: primary}}

translation.start_model:
  type: seqloom.datasets.NamedModelDataset
  model: ${param:translation.start_from}
  kind: translator
  path: ${data:}/06_models
  metadata: {kedro-viz: {layer: primary}}

translation.vocabulary:
  type: seqloom.datasets.ArraysDataset
  filepath: ${data:}/04_feature/${param:translation.name}/vocabulary.safetensors
  metadata: {kedro-viz: {layer: feature}}

translation.features:
  type: seqloom.datasets.ArraysDataset
  filepath: ${data:}/05_model_input/${param:translation.name}/features.safetensors
  metadata: {kedro-viz: {layer: model input}}

translation.checkpoint:
  type: seqloom.datasets.CheckpointDataset
  filepath: ${data:}/06_models/${param:translation.name}/checkpoint.safetensors
  metadata: {kedro-viz: {layer: training}}

# The same file: a node cannot read and write one name.
translation.previous_checkpoint:
  type: seqloom.datasets.CheckpointDataset
  filepath: ${data:}/06_models/${param:translation.name}/checkpoint.safetensors
  optional: true
  metadata: {kedro-viz: {layer: model input}}

translation.model:
  type: seqloom.datasets.BundleDataset
  filepath: ${data:}/06_models/${param:translation.name}
  versioned: true
  metadata: {kedro-viz: {layer: model}}

translation.predictions:
  type: seqloom.datasets.TableDataset
  filepath: ${data:}/07_model_output/${param:translation.name}/predictions.parquet
  metadata: {kedro-viz: {layer: evaluation}}

translation.metrics:
  type: seqloom.datasets.MetricsDataset
  filepath: ${data:}/08_reporting/${param:translation.name}/metrics.json
  metadata: {kedro-viz: {layer: evaluation}}

translation.report:
  type: seqloom.datasets.ReportDataset
  filepath: ${data:}/08_reporting/${param:translation.name}/report.html
  metadata: {kedro-viz: {layer: reporting}}
