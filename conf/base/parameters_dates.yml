# Each key is explained in parameters_translation.yml.
dates:
  name: dates
  source: null # your own pairs in place of the generated ones
  validation_source: null
  test_source: null
  encoding: null
  source_column: null
  target_column: null
  reverse: false
  start_from: null
  seed: 0

  split:
    test: 10
    validation: 10
    widen_to: 0

  text:
    max_length: 64
    split_sentences: false
    copy_names: false
    casual_share: 0.0

  vocabulary:
    unit: characters
    subwords: 4000
    words: 20000
    vectors: null

  model:
    architecture: lstm
    width: 48
    dropout: 0.0
    encoder_layers: 1
    decoder_layers: 1
    heads: 4
    feed_forward: 128
    bidirectional: true
    self_attention: false
    attention: general
    attention_weights: soft

  train:
    epochs: 2
    batch_tokens: 1200
    learning_rate: 0.02
    warmup: 0.05
    weight_decay: 0.01
    clip_norm: 1.0
    label_smoothing: 0.0
    teacher_forcing: 1.0
    final_teacher_forcing: null
    device: auto
    precision: auto
    threads: 1
    processes: 1 # that share each batch, with a GPU each if there are any
    cuda_graphs: true # replay a Transformer's step on a GPU, in place of launching each kernel
    checkpoint_seconds: 60

  search:
    method: beam
    beam: 5
    length_penalty: 0.0
    budget: 10000
