# ${data:} is the data folder, or its sample/ in the sample environment. ${param:KEY} is a parameter.

names.source:
  type: seqloom.datasets.LabelledSourceDataset
  filepath: ${data:}/01_raw/data.zip
  download:
    url: https://download.pytorch.org/tutorial/data.zip
    sha256: fb317e80248faeb62dc25ef3390ae24ca34b94e276bbc5141fd8862c2200bff5
    size: 2882130
  offline_advice: "To try seqloom with no download: seqloom run --pipeline=names --env=sample"
  own:
    filepath: ${path:names.source}
    validation: ${path:names.validation_source}
    test: ${path:names.test_source}
    encoding: ${param:names.encoding}
    text_column: ${param:names.text_column}
    label_column: ${param:names.label_column}
  metadata: {kedro-viz: {layer: raw}}

names.raw_rows:
  type: seqloom.datasets.TableDataset
  filepath: ${data:}/01_raw/${param:names.name}/raw_rows.parquet
  metadata: {kedro-viz: {layer: raw}}

names.clean_rows:
  type: seqloom.datasets.TableDataset
  filepath: ${data:}/02_intermediate/${param:names.name}/clean_rows.parquet
  metadata: {kedro-viz: {layer: intermediate}}

names.dropped_rows:
  type: seqloom.datasets.TableDataset
  filepath: ${data:}/02_intermediate/${param:names.name}/dropped_rows.parquet
  metadata: {kedro-viz: {layer: intermediate}}

names.split_rows:
  type: seqloom.datasets.TableDataset
  filepath: ${data:}/03_primary/${param:names.name}/split_rows.parquet
  metadata: {kedro-viz: {layer: primary}}

names.start_model:
  type: seqloom.datasets.NamedModelDataset
  model: ${param:names.start_from}
  kind: classifier
  path: ${data:}/06_models
  metadata: {kedro-viz: {layer: primary}}

names.vocabulary:
  type: seqloom.datasets.ArraysDataset
  filepath: ${data:}/04_feature/${param:names.name}/vocabulary.safetensors
  metadata: {kedro-viz: {layer: feature}}

names.features:
  type: seqloom.datasets.ArraysDataset
  filepath: ${data:}/05_model_input/${param:names.name}/features.safetensors
  metadata: {kedro-viz: {layer: model input}}

names.language_models:
  type: seqloom.datasets.ArraysDataset
  filepath: ${data:}/05_model_input/${param:names.name}/language_models.safetensors
  metadata: {kedro-viz: {layer: training}}

names.checkpoint:
  type: seqloom.datasets.CheckpointDataset
  filepath: ${data:}/06_models/${param:names.name}/checkpoint.safetensors
  metadata: {kedro-viz: {layer: training}}

# The same file: a node cannot read and write one name.
names.previous_checkpoint:
  type: seqloom.datasets.CheckpointDataset
  filepath: ${data:}/06_models/${param:names.name}/checkpoint.safetensors
  optional: true
  metadata: {kedro-viz: {layer: model input}}

names.model:
  type: seqloom.datasets.BundleDataset
  filepath: ${data:}/06_models/${param:names.name}
  versioned: true
  metadata: {kedro-viz: {layer: model}}

names.predictions:
  type: seqloom.datasets.TableDataset
  filepath: ${data:}/07_model_output/${param:names.name}/predictions.parquet
  metadata: {kedro-viz: {layer: evaluation}}

names.metrics:
  type: seqloom.datasets.MetricsDataset
  filepath: ${data:}/08_reporting/${param:names.name}/metrics.json
  metadata: {kedro-viz: {layer: evaluation}}

names.report:
  type: seqloom.datasets.ReportDataset
  filepath: ${data:}/08_reporting/${param:names.name}/report.html
  metadata: {kedro-viz: {layer: reporting}}
