"""From parameters to an encoder-decoder."""

from seqloom.models.recurrent_seq2seq import RecurrentSeq2Seq
from seqloom.models.seq2seq import Seq2Seq
from seqloom.models.transformer import Transformer
from seqloom.parameters import Seq2SeqModelParameters
from seqloom.text.codec import Codec


def build_model(settings: Seq2SeqModelParameters, codec: Codec) -> Seq2Seq:
    pieces, outputs = len(codec.tokenizer), codec.tokenizer.outputs
    if settings.architecture == "transformer":
        return Transformer(settings, pieces, outputs)
    return RecurrentSeq2Seq(settings, pieces, outputs, codec.settings.max_length)
