import io
import json
import sys

import pytest
import sentencepiece
import torch
import transformers
from huggingface_hub import snapshot_download
from support import mirrored, parameters, sample_pairs

from seqloom import SeqloomError
from seqloom.augmenting.huggingface import HuggingFaceLeg
from seqloom.augmenting.opening import open_legs
from seqloom.decoding.sampling import Sampling

TEXTS = ["I see the cat.", "Where is my very old car today?", "No."]
SHAPE = {"d_model": 16, "encoder_layers": 1, "decoder_layers": 1, "init_std": 1.0}
SHAPE |= {
    f"{side}_{key}": 2 for side in ("encoder", "decoder") for key in ("attention_heads", "ffn_dim")
}


def untrained(folder, kind, seed=0):
    """A tiny model that is laid out as opus-mt or as M2M100 is."""
    pieces = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=(source for source, _ in sample_pairs()[::10]),
        model_writer=pieces,
        vocab_size=100,
        minloglevel=2,
    )
    folder.mkdir(exist_ok=True)
    spm, vocab = str(folder / "pieces"), str(folder / "words")
    (folder / "pieces").write_bytes(pieces.getvalue())
    known = sentencepiece.SentencePieceProcessor(spm).id_to_piece(list(range(100)))
    known += ["<pad>", *[">>cmn_Hans<<", ">>yue<<"] * (kind == "Marian")]
    (folder / "words").write_text(json.dumps({piece: n for n, piece in enumerate(known)}))
    if kind == "Marian":
        tokenizer, size = transformers.MarianTokenizer(spm, spm, vocab), len(known)
    else:
        tokenizer, size = transformers.M2M100Tokenizer(vocab, spm), len(known) + 110
    ids = {"pad_token_id": 100, "decoder_start_token_id": 2, "eos_token_id": 2, "vocab_size": size}
    torch.manual_seed(seed)
    config = getattr(transformers, f"{kind}Config")(**SHAPE, **ids)
    model = transformers.AutoModelForSeq2SeqLM.from_config(config).eval()
    tokenizer.save_pretrained(folder)
    model.save_pretrained(folder)
    return tokenizer, model


def alone(tokenizer, model, text, **options):
    ids = model.generate(**tokenizer(text, return_tensors="pt"), max_new_tokens=8, **options)
    return tokenizer.decode(ids[0, :-1], skip_special_tokens=True)


def leg_of(folder, leg="en-zh", prefix=None):
    return HuggingFaceLeg(str(folder), leg, prefix, "cpu")


def test_marian_is_told_its_target(tmp_path):
    tokenizer, model = untrained(tmp_path, "Marian")
    for prefix, code in ((None, ">>cmn_Hans<< "), (">>yue<< ", ">>yue<< ")):
        found = leg_of(tmp_path, prefix=prefix).best(TEXTS, 1, 1)
        for text, (translation,) in zip(TEXTS, found, strict=True):
            assert translation.startswith(start := alone(tokenizer, model, code + text)) and start
    with pytest.raises(SeqloomError, match=r"en-cmn_Hans, en-yue.*augmentation\.prefixes\.en-fr"):
        leg_of(tmp_path, "en-fr")


def test_a_model_of_many_languages_is_told_both(tmp_path):
    tokenizer, model = untrained(tmp_path, "M2M100")
    tokenizer.src_lang = "de"
    start = alone(tokenizer, model, TEXTS[0], forced_bos_token_id=tokenizer.get_lang_id("zh"))
    assert start and leg_of(tmp_path, "de-zh").best(TEXTS, 1, 1)[0][0].startswith(start)
    with pytest.raises(SeqloomError, match=r"no language 'deu'.*'de'"):
        leg_of(tmp_path, "deu-zh")


def test_other_weights_are_another_translator(tmp_path):
    identities = []
    for seed in (0, 0, 1):
        untrained(tmp_path, "Marian", seed)
        identities.append(leg_of(tmp_path).identity)
    assert identities[0] == identities[1] != identities[2]


def test_a_folders_own_code_is_not_run(tmp_path):
    (tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    classes = {"AutoConfig": "own.Config", "AutoModelForSeq2SeqLM": "own.Model"}
    (tmp_path / "config.json").write_text(json.dumps({"model_type": "own", "auto_map": classes}))
    with pytest.raises(SeqloomError, match="Cannot load the Hugging Face model"):
        leg_of(tmp_path)
    assert not (tmp_path / "ran").exists()


def test_without_the_extra(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "transformers", None)
    with pytest.raises(SeqloomError, match=r"(?s)opus-mt-zh-en needs .*huggingface].*name=en-zh"):
        open_legs(parameters(task="augmentation"), tmp_path)


def test_t5_small_by_its_name(tmp_path):
    mirrored("data.zip")  # real models are for the runs that have real data
    name = "google-t5/t5-small"
    try:
        snapshot_download(name, allow_patterns=["config.json"])
    except Exception as error:
        pytest.skip(f"{name} cannot be downloaded: {error}")
    translators = {"en-de": name, "de-en": name}
    settings = parameters(task="augmentation", language="en", pivots="de", translators=translators)
    with pytest.raises(SeqloomError, match="does not list de-en, only en-de, en-fr, en-ro"):
        open_legs(settings, tmp_path)

    leg, texts = (
        leg_of(name, "en-de"),
        ["The house is wonderful.", "I think that the room was dirty."],
    )
    found = leg.best(texts, 3, 4)
    assert found[0][0] == "Das Haus ist wunderbar." and len({*found[0], *found[1]}) == 6
    drawn = leg.sample(texts, Sampling("0", 2, 10))
    assert drawn[1:] == leg.sample(texts[1:], Sampling("0", 2, 10))
    assert drawn != leg.sample(texts, Sampling("1", 2, 10))
    assert [[text] for text in leg.sample(texts, Sampling("0", 2, top_k=1))] == leg.best(
        texts, 1, 1
    )
