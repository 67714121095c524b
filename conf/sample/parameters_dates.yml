dates:
  train:
    epochs: 1
