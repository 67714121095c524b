# {variant} is a kind of attention, such as dot_argmax. The rows come from the datasets of dates.

"dates.{variant}.settings":
  type: seqloom.datasets.ParametersDataset
  filepath: ${data:}/03_primary/${param:dates.name}_attention_{variant}/settings.json
  task: dates
  metadata: {kedro-viz: {layer: primary}}

"dates.{variant}.checkpoint":
  type: seqloom.datasets.CheckpointDataset
  filepath: ${data:}/06_models/${param:dates.name}_attention_{variant}/checkpoint.safetensors
  metadata: {kedro-viz: {layer: training}}

"dates.{variant}.previous_checkpoint":
  type: seqloom.datasets.CheckpointDataset
  filepath: ${data:}/06_models/${param:dates.name}_attention_{variant}/checkpoint.safetensors
  optional: true
  metadata: {kedro-viz: {layer: model input}}

"dates.{variant}.model":
  type: seqloom.datasets.BundleDataset
  filepath: ${data:}/06_models/${param:dates.name}_attention_{variant}
  versioned: true
  metadata: {kedro-viz: {layer: model}}

"dates.{variant}.metrics":
  type: seqloom.datasets.MetricsDataset
  filepath: ${data:}/08_reporting/${param:dates.name}_attention_{variant}/metrics.json
  metadata: {kedro-viz: {layer: evaluation}}

dates.attention.metrics:
  type: seqloom.datasets.MetricsDataset
  filepath: ${data:}/08_reporting/${param:dates.name}_attention/metrics.json
  metadata: {kedro-viz: {layer: reporting}}

dates.attention.report:
  type: seqloom.datasets.ReportDataset
  filepath: ${data:}/08_reporting/${param:dates.name}_attention/report.html
  metadata: {kedro-viz: {layer: reporting}}
