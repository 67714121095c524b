translation:
  source: ${bundled:eng-fra.tsv} # model-written: see inputs/README.md
  model:
    width: 64
    encoder_layers: 1
    decoder_layers: 1
    feed_forward: 128
    dropout: 0.0
  train:
    epochs: 10
    learning_rate: 0.02
    weight_decay: 0.05
    threads: 1
