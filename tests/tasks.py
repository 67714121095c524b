"""A tiny training task of each kind. Other processes can import this."""

from functools import cache, partial

from support import SAMPLE_ENTITIES, parameters, sample_pairs, small_data

from seqloom.pipelines.entities import nodes as entities
from seqloom.storage.tagged import read_tagged
from seqloom.text.character_features import TaggerVocabulary
from seqloom.training import pairs, seq2seq, tagging
from seqloom.training.classification import ClassificationTask, Examples, TrainingData

KINDS = ["classifier", "balanced", "transformer", "lstm", "tagger"]


class UnhiddenTaggingTask(tagging.TaggingTask):
    def __init__(self, *arguments):
        super().__init__(*arguments)
        self._hiding = {}


def tiny(kind, random=True, **train):
    """What builds the task, and its settings. Without `random`, a step draws no random number."""
    dropout, train = 0.1 * random, {"epochs": 2, "threads": 1} | train
    if kind in ("classifier", "balanced"):
        shape = {"hidden_size": 8, "embedding_size": 4, "encoder": "both", "ngram_order": 1}
        shape |= {"dropout": dropout, "balance_labels": kind == "balanced"}
        chosen = parameters(shape | {"ngram_weights": "evidence"}, train)
        vocabulary, data = small_data(chosen.model)
        rows = slice(35, None)  # leaves one label rare
        few = Examples(data.train.features.take(_all(data.train)[rows]), data.train.labels[rows])
        data = TrainingData(few, data.validation)
        return partial(
            ClassificationTask, chosen.model, chosen.train, vocabulary, data
        ), chosen.train
    if kind == "tagger":
        vocabulary, data = _sentences()
        shape = {"hidden_size": 8, "embedding_size": 8, "dropout": dropout}
        settled = tagging.settle(parameters(shape, train, "entities"), data)
        task = tagging.TaggingTask if random else UnhiddenTaggingTask
        return partial(task, settled, vocabulary, data), settled.train
    codec, data = _pairs()
    shape = {"width": 16, "encoder_layers": 1, "decoder_layers": 1, "feed_forward": 16}
    shape |= {"architecture": kind, "dropout": dropout, "decoder_layers": 1 + (kind == "lstm")}
    settled = seq2seq.settle(parameters(shape, train, "translation"), data)
    return partial(seq2seq.Seq2SeqTask, settled, codec, data), settled.train


def _all(examples):
    return examples.labels.argsort(kind="stable")


@cache
def _pairs():
    usual, found = parameters(task="translation"), sample_pairs()
    return pairs.prepare(found[::12], found[1::50], usual.text, usual.vocabulary)


@cache
def _sentences():
    usual = parameters(task="entities")
    rows = entities.split(entities.normalise(read_tagged(SAMPLE_ENTITIES))[0], usual)
    rows = rows.groupby("part").head(60)
    vocabulary = entities.build_vocabulary(rows, [], usual)
    features = entities.encode_features(rows, vocabulary).arrays
    return TaggerVocabulary.from_stored(*vocabulary), tagging.TaggingData.from_arrays(features)
