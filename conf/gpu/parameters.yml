# Larger batches and models for --env=gpu. They have not been tuned or timed on a GPU.

names:
  train:
    device: cuda
    epochs: 12
    batch_size: 512

reviews:
  train:
    device: cuda
    epochs: 6
    batch_size: 64

entities:
  model: {hidden_size: 256}
  train:
    device: cuda
    epochs: 8
    batch_characters: 12000

dates:
  train:
    device: cuda

translation:
  model: # 28 million weights
    width: 512
    heads: 8
    feed_forward: 2048
    encoder_layers: 4
    decoder_layers: 3
    dropout: 0.25
  train:
    device: cuda
    epochs: 40
    batch_tokens: 10000
    learning_rate: 0.008

augmentation:
  device: cuda
  train: {device: cuda}
