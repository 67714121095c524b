embeddings:
  source: ${bundled:sentences.txt} # model-written: see inputs/README.md
  text:
    lowercase: true
  train:
    threads: 1
