# {cell} is rnn, lstm or gru. The rows come from the datasets of names.

"names.{cell}.settings":
  type: seqloom.datasets.ParametersDataset
  filepath: ${data:}/03_primary/${param:names.name}_cells_{cell}/settings.json
  metadata: {kedro-viz: {layer: primary}}

"names.{cell}.vocabulary":
  type: seqloom.datasets.ArraysDataset
  filepath: ${data:}/04_feature/${param:names.name}_cells_{cell}/vocabulary.safetensors
  metadata: {kedro-viz: {layer: feature}}

"names.{cell}.features":
  type: seqloom.datasets.ArraysDataset
  filepath: ${data:}/05_model_input/${param:names.name}_cells_{cell}/features.safetensors
  metadata: {kedro-viz: {layer: model input}}

"names.{cell}.language_models":
  type: seqloom.datasets.ArraysDataset
  filepath: ${data:}/05_model_input/${param:names.name}_cells_{cell}/language_models.safetensors
  metadata: {kedro-viz: {layer: training}}

"names.{cell}.checkpoint":
  type: seqloom.datasets.CheckpointDataset
  filepath: ${data:}/06_models/${param:names.name}_cells_{cell}/checkpoint.safetensors
  metadata: {kedro-viz: {layer: training}}

"names.{cell}.previous_checkpoint":
  type: seqloom.datasets.CheckpointDataset
  filepath: ${data:}/06_models/${param:names.name}_cells_{cell}/checkpoint.safetensors
  optional: true
  metadata: {kedro-viz: {layer: model input}}

"names.{cell}.model":
  type: seqloom.datasets.BundleDataset
  filepath: ${data:}/06_models/${param:names.name}_cells_{cell}
  versioned: true
  metadata: {kedro-viz: {layer: model}}

"names.{cell}.predictions":
  type: seqloom.datasets.TableDataset
  filepath: ${data:}/07_model_output/${param:names.name}_cells_{cell}/predictions.parquet
  metadata: {kedro-viz: {layer: evaluation}}

"names.{cell}.metrics":
  type: seqloom.datasets.MetricsDataset
  filepath: ${data:}/08_reporting/${param:names.name}_cells_{cell}/metrics.json
  metadata: {kedro-viz: {layer: evaluation}}

names.cells.metrics:
  type: seqloom.datasets.MetricsDataset
  filepath: ${data:}/08_reporting/${param:names.name}_cells/metrics.json
  metadata: {kedro-viz: {layer: reporting}}

names.cells.report:
  type: seqloom.datasets.ReportDataset
  filepath: ${data:}/08_reporting/${param:names.name}_cells/report.html
  metadata: {kedro-viz: {layer: reporting}}
