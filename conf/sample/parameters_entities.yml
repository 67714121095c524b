entities:
  source: ${bundled:entities.txt} # model-written: see inputs/README.md
  model: {hidden_size: 32, embedding_size: 32}
  train: {epochs: 5, threads: 1}
