# Override any of these in conf/local/parameters.yml, or with --params reviews.train.epochs=3.
reviews:
  name: reviews # of the model, and of its folders under data/
  source: null # your own table, folder or zip in place of the download
  validation_source: null # your own validation rows, in place of a share of the source
  test_source: null # and test rows
  encoding: null # of `source`; null detects it
  text_column: null # of a table; null looks for the usual names
  label_column: null
  userdict: null # a file of your own words, as for `seqloom segment`; the model carries it
  userdict_encoding: null
  augmented: null # also train on variants: the name of an augmentation run, or its augmented.parquet
  length_coverage: 0.9 # the share of the training texts that the recurrent encoder reads whole
  start_from: null # a finished model to go on training: its name, NAME@VERSION or path
  seed: 0

  normalise:
    lowercase: true
    simplify: true # read traditional characters as simplified ones
    max_length: 10000 # characters; a longer text is dropped from training and gets no label

  split: # percentages; training gets the rest
    test: 10
    validation: 10

  model:
    encoder: both # recurrent, ngrams (a bag of n-grams) or both
    cell: lstm # rnn, lstm or gru
    bidirectional: true
    layers: 1
    hidden_size: 64 # in each direction
    embedding: learned # learned or one_hot
    embedding_size: 64
    embedding_dropout: 0.3
    dropout: 0.2 # of the encoder's result, and of the n-grams
    ngram_order: 4 # the most characters in an n-gram of the bag
    word_ngram_order: 3 # the most words in one; 0 for none
    ngram_weights: evidence # rare n-grams that lean to a label weigh more; counts: all alike
    language_models: false # join an n-gram language model for each label to the encoder
    language_model_order: 3
    remember_texts: false # favour the labels under which the training rows list a text
    prior_strength: 1.0 # 1 takes the labels to be as common as in the corpus, 0 equally common
    balance_labels: false # true: every label weighs the same, in training and in the answers

  train:
    epochs: 4
    batch_size: 32 # a small corpus gets smaller batches
    max_epoch_steps: 1000 # and a large one larger, to stay within this; null for no limit
    learning_rate: 0.01 # at its peak
    warmup: 0.1 # the share of the steps that lead up to the peak
    weight_decay: 0.05
    clip_norm: 1.0
    device: auto # auto, cpu, cuda or mps
    precision: auto # auto, fp32 or bf16
    threads: 1 # 0 uses every core
    processes: 1 # that share each batch, with a GPU each if there are any
    checkpoint_seconds: 60 # within an epoch; the end of each epoch is always saved
