entities.source:
  type: seqloom.datasets.TaggedSourceDataset
  filepath: ${data:}/01_raw/peopledaily.zip
  download:
    url: https://raw.githubusercontent.com/ymcui/Chinese-BERT-wwm/f6410cbd89c49dee8a42a7f7d94d9cca87b431aa/data/peopledaily/peopledaily.zip
    sha256: f969d47f52a3c9ab8c6ab7a4392f62529cb6059d65e7e964fe6d2666cc33dea1
    size: 3800451
  offline_advice: "To try seqloom with no download: seqloom run --pipeline=entities --env=sample"
  own:
    filepath: ${path:entities.source}
    validation: ${path:entities.validation_source}
    test: ${path:entities.test_source}
    encoding: ${param:entities.encoding}
  metadata: {kedro-viz: {layer: raw}}

entities.userdict:
  type: seqloom.datasets.UserDictionaryDataset
  filepath: ${path:entities.userdict}
  encoding: ${param:entities.userdict_encoding}
  metadata: {kedro-viz: {layer: raw}}

entities.raw_rows:
  type: seqloom.datasets.TableDataset
  filepath: ${data:}/01_raw/${param:entities.name}/raw_rows.parquet
  metadata: {kedro-viz: {layer: raw}}

entities.clean_rows:
  type: seqloom.datasets.TableDataset
  filepath: ${data:}/02_intermediate/${param:entities.name}/clean_rows.parquet
  metadata: {kedro-viz: {layer: intermediate}}

entities.dropped_rows:
  type: seqloom.datasets.TableDataset
  filepath: ${data:}/02_intermediate/${param:entities.name}/dropped_rows.parquet
  metadata: {kedro-viz: {layer: intermediate}}

entities.split_rows:
  type: seqloom.datasets.TableDataset
  filepath: ${data:}/03_primary/${param:entities.name}/split_rows.parquet
  metadata: {kedro-viz: {layer: primary}}

entities.start_model:
  type: seqloom.datasets.NamedModelDataset
  model: ${param:entities.start_from}
  kind: tagger
  path: ${data:}/06_models
  metadata: {kedro-viz: {layer: primary}}

entities.vocabulary:
  type: seqloom.datasets.ArraysDataset
  filepath: ${data:}/04_feature/${param:entities.name}/vocabulary.safetensors
  metadata: {kedro-viz: {layer: feature}}

entities.features:
  type: seqloom.datasets.ArraysDataset
  filepath: ${data:}/05_model_input/${param:entities.name}/features.safetensors
  metadata: {kedro-viz: {layer: model input}}

entities.checkpoint:
  type: seqloom.datasets.CheckpointDataset
  filepath: ${data:}/06_models/${param:entities.name}/checkpoint.safetensors
  metadata: {kedro-viz: {layer: training}}

# The same file: a node cannot read and write one name.
entities.previous_checkpoint:
  type: seqloom.datasets.CheckpointDataset
  filepath: ${data:}/06_models/${param:entities.name}/checkpoint.safetensors
  optional: true
  metadata: {kedro-viz: {layer: model input}}

entities.model:
  type: seqloom.datasets.BundleDataset
  filepath: ${data:}/06_models/${param:entities.name}
  versioned: true
  metadata: {kedro-viz: {layer: model}}

entities.predictions:
  type: seqloom.datasets.TableDataset
  filepath: ${data:}/07_model_output/${param:entities.name}/predictions.parquet
  metadata: {kedro-viz: {layer: evaluation}}

entities.metrics:
  type: seqloom.datasets.MetricsDataset
  filepath: ${data:}/08_reporting/${param:entities.name}/metrics.json
  metadata: {kedro-viz: {layer: evaluation}}

entities.report:
  type: seqloom.datasets.ReportDataset
  filepath: ${data:}/08_reporting/${param:entities.name}/report.html
  metadata: {kedro-viz: {layer: reporting}}
