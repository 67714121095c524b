dates.source:
  type: seqloom.datasets.DatesSourceDataset
  first: "1996-01-01"
  last: "2003-12-31"
  own:
    filepath: ${path:dates.source}
    validation: ${path:dates.validation_source}
    test: ${path:dates.test_source}
    encoding: ${param:dates.encoding}
    source_column: ${param:dates.source_column}
    target_column: ${param:dates.target_column}
  metadata: {kedro-viz: {layer: raw}}
