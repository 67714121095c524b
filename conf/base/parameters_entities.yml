# Override any of these in conf/local/parameters.yml, or with --params entities.train.epochs=3.
entities:
  name: entities # of the model, and of its folders under data/
  source: null # your own BIO or BMES file, or a folder or zip with train.txt and dev.txt or test.txt
  validation_source: null # your own validation rows, in place of a share of the source
  test_source: null # and test rows
  encoding: null # of `source`; null detects it
  userdict: null # a file of your own words, as for `seqloom segment`; the model carries it
  userdict_encoding: null
  start_from: null # a finished model to go on training: its name, NAME@VERSION or path
  seed: 0

  split: # percentages; training gets the rest
    test: 10 # of a lone file
    validation: 10
    validation_beside_test: 5 # of the training file, where another file is the test

  model:
    cell: lstm # rnn, lstm or gru
    layers: 1
    hidden_size: 128 # in each direction
    embedding_size: 96 # of a character; a bigram and a word get half
    dropout: 0.25

  train:
    epochs: null # null: as many as make 8 million characters, from 2 to 20
    batch_characters: 3000 # at most: a small corpus gets smaller batches
    learning_rate: 0.012 # at its peak
    warmup: 0.05 # the share of the steps that lead up to the peak
    weight_decay: 0.1
    clip_norm: 1.0
    device: auto # auto, cpu, cuda or mps
    precision: auto # auto, fp32 or bf16
    threads: 0 # 0 uses every core
    processes: 1 # that share each batch, with a GPU each if there are any
    checkpoint_seconds: 60 # within an epoch; the end of each epoch is always saved
