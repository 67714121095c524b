# Override any of these in conf/local/parameters.yml, or with --params augmentation.variants=4.
augmentation:
  name: augmentation # of the run, and of its folders under data/
  source: null # your own labelled texts in place of the download, as for reviews
  validation_source: null # your own validation rows, in place of a share of the source
  test_source: null # and test rows
  encoding: null # of `source`; null detects it
  text_column: null # null looks for the usual names
  label_column: null
  seed: 0

  language: zh # of the texts
  pivots: en # "en fr" is two round trips; en-fr is one, through English and then French
  translators: # for each leg: a seqloom model's name or path, or a Hugging Face name or folder
    zh-en: Helsinki-NLP/opus-mt-zh-en
    en-zh: Helsinki-NLP/opus-mt-en-zh
  prefixes: {} # by leg: what a Hugging Face model reads before each text, if not its own prompt
  pairs: null # a few sentence pairs, `language` first, from which to train null translators
  pairs_epochs: null # null: by their number

  variants: 2 # to make of each text, through each pivot
  method: n_best # how the last leg varies: n_best or sample
  beam: 4
  temperature: 0.8 # for sample
  top_k: 10 # for sample: it draws among this many likeliest tokens
  piece_bytes: 200 # a sentence with more UTF-8 than this is translated in runs of clauses
  batch_size: null # the most pieces to translate together; null goes by their length
  device: auto # of Hugging Face models: auto, cpu, cuda or mps

  min_similarity: 0.35 # the share of words, or Chinese characters, that a variant must keep in order
  balance: false # true: make variants only of the smaller labels, until all have as many rows

  trial: # of the classifier, with and without the variants
    sizes: [100, 400, 1600] # training rows; all the rows are always tried too
    seeds: 5 # 0 skips the trial
  # The split and the classifier are those of reviews. Keys here change the latter for the trial.
  model: {}
  train: {}
