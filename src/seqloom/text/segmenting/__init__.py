"""Chinese words and their parts of speech, by jieba's dictionary and models."""
