# Override any of these in conf/local/parameters.yml, or with --params translation.train.epochs=3.
translation:
  name: translation # of the model, and of its folders under data/
  source: null # your own table of pairs, or aligned files, in place of the download
  validation_source: null # your own validation rows, in place of a share of the source
  test_source: null # and test rows
  encoding: null # of `source`; null detects it
  source_column: null # null: a column named source, or else the first
  target_column: null # null: a column named target, or else the second
  reverse: false # translate from the target column into the source column
  start_from: null # a finished model to go on training: its name, NAME@VERSION or path
  seed: 0

  split: # percentages; training gets the rest
    test: 2
    validation: 2
    widen_to: 200 # each share grows, up to 10%, until it should hold this many sources

  text:
    max_length: 200 # tokens; a longer pair is left out of training, but still scored
    split_sentences: true # translate each sentence of a line by itself
    copy_names: true # pass unseen names and numbers through, if the corpus copies them
    casual_share: 0.04 # of the training pairs lose their final mark; half of those their capitals

  vocabulary: # one for both sides
    unit: subwords # subwords, words or characters
    subwords: 4000 # at most, besides every character and byte
    words: 20000 # at most
    vectors: null # with words: the name or path of word vectors that the embedding starts from

  model:
    architecture: transformer # transformer, rnn, lstm or gru
    width: 256
    dropout: null # null: from 0.1 to 0.25 by the corpus's size, and less in a short run
    encoder_layers: null # null: 3 in a Transformer, else 1
    decoder_layers: null # null: 2 in a Transformer, else 1
    # For a Transformer:
    heads: 4
    feed_forward: 768
    # For an rnn, lstm or gru:
    bidirectional: true
    self_attention: false # over the encoder's states
    attention: general # none, location, additive, general, dot or scaled_dot
    attention_weights: soft # soft, or hard by argmax or by sample

  train:
    epochs: null # null: as many as make 10 million tokens, from 1 to 20
    batch_tokens: 3500 # at most: a small corpus gets smaller batches
    learning_rate: 0.012 # at its peak
    warmup: 0.05 # the share of the steps that lead up to the peak
    weight_decay: 0.2
    clip_norm: 1.0
    label_smoothing: 0.1
    teacher_forcing: 1.0 # the chance that the decoder reads the true token, and not its own
    final_teacher_forcing: null # if set, the chance moves to this in a straight line
    device: auto # auto, cpu, cuda or mps
    precision: auto # auto, fp32 or bf16
    threads: 0 # 0 uses every core
    processes: 1 # that share each batch, with a GPU each if there are any
    cuda_graphs: true # replay a Transformer's step on a GPU, in place of launching each kernel
    checkpoint_seconds: 60 # within an epoch; the end of each epoch is always saved

  search: # for the report, and stored in the model as its defaults
    method: beam # greedy, beam or exhaustive
    beam: 5
    length_penalty: 0.6 # a score is the log-probability over the length to this power
    budget: 10000 # prefixes that exhaustive search may try for one sentence
