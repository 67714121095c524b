# Override any of these in conf/local/parameters.yml, or with --params embeddings.train.window=8.
embeddings:
  name: embeddings # of the model, and of its folders under data/
  source: null # your own text or MediaWiki dump in place of enwik9: a file, archive or folder
  encoding: null # of `source`; null detects it
  max_bytes: null # use only this much of the source's start, counted after decompressing
  start_from: null # a finished model to go on training: its name, NAME@VERSION or path
  seed: 0

  text:
    # unicode: cut at spaces and punctuation. whitespace: at spaces alone.
    # fil9: keep a-z, and spell out digits. auto: fil9 for enwik9, and else unicode.
    words: auto
    lowercase: false # fil9 always is
    segmenter: auto # jieba or none; auto takes jieba for Chinese without spaces

  vocabulary:
    min_count: 5 # a rarer word is skipped
    max_words: 2000000 # the commonest

  model:
    architecture: skipgram # skipgram or cbow
    dimensions: 100
    subwords: true # as in fastText, which also gives unseen words a vector; false is word2vec
    min_ngram: 3 # characters
    max_ngram: 6
    buckets: 2000000 # that n-grams are hashed into; in seqloom's engine, only those in use take memory

  train:
    engine: seqloom # seqloom or gensim
    epochs: null # null: 5, or up to 50 on a corpus of under 4 million words
    learning_rate: 0.05 # at the start, falling to zero in a straight line; over 0.1 does harm
    window: 5 # words on each side, at most
    negatives: 5 # for each word that is predicted
    negative_exponent: 0.75 # negatives are drawn by their count to this power
    subsample: null # null: 1e-4, or more if that would skip over 60% of the words; 0 skips none
    threads: 0 # 0 uses every core, or OMP_NUM_THREADS; only 1 gives the same vectors again
