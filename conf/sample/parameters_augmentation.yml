augmentation:
  source: ${bundled:reviews.csv} # model-written, as are the pairs: see inputs/README.md
  translators: {zh-en: null, en-zh: null}
  pairs: ${bundled:cmn-eng.tsv}
  pairs_epochs: 30
  piece_bytes: 1 # these translators know single clauses
  trial: {sizes: [20, 80], seeds: 3}
  model: {encoder: ngrams}
