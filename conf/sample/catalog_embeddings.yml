# With no download, since the sample needs no network.
embeddings.rare_words:
  type: seqloom.datasets.ScoringSetDataset
  filepath: ${data:}/01_raw/EN-RW-STANFORD.txt
  metadata: {kedro-viz: {layer: model}}
