# Override any of these in conf/local/parameters.yml, or with --params names.train.epochs=3.
# With --env=sample, conf/sample is read in place of conf/local.
names:
  name: names # of the model, and of its folders under data/
  source: null # your own table, folder or zip in place of the download
  validation_source: null # your own validation rows, in place of a share of the source
  test_source: null # and test rows
  encoding: null # of `source`; null detects it
  text_column: null # of a table; null looks for the usual names
  label_column: null
  start_from: null # a finished model to go on training: its name, NAME@VERSION or path
  seed: 0

  normalise:
    lowercase: true
    max_length: 200 # characters; a longer text is dropped from training and gets no label

  split: # percentages; training gets the rest
    test: 10
    validation: 10

  model:
    encoder: recurrent # recurrent, ngrams (a bag of n-grams) or both
    cell: lstm # rnn, lstm or gru
    bidirectional: true
    layers: 1
    hidden_size: 64 # in each direction
    embedding: learned # learned or one_hot
    embedding_size: 32
    dropout: 0.2
    ngram_order: 4 # the longest n-gram in the bag
    language_models: true # join an n-gram language model for each label to the encoder
    language_model_order: 6
    remember_texts: true # favour the labels under which the training rows list a name
    prior_strength: 0.8 # 1 takes the labels to be as common as in the corpus, 0 equally common

  train:
    epochs: 6
    batch_size: 128 # a small corpus gets smaller batches
    max_epoch_steps: 1000 # and a large one larger, to stay within this; null for no limit
    learning_rate: 0.02 # at its peak
    warmup: 0.1 # the share of the steps that lead up to the peak
    weight_decay: 0.05
    clip_norm: 1.0
    device: auto # auto, cpu, cuda or mps
    precision: auto # auto, fp32 or bf16
    threads: 1 # 0 uses every core, which a model this small gains little from
    processes: 1 # that share each batch, with a GPU each if there are any
    checkpoint_seconds: 60 # within an epoch; the end of each epoch is always saved
