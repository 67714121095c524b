"""Back-translation of the hotel reviews, with translators trained here. Fails on a missed target.

    python benchmarks/augmentation.py [PROJECT]

SEQLOOM_MIRROR must be a folder with cmn-eng-2020-03.zip. Translators that the project folder
PROJECT has already are not trained again. The last part downloads google-t5/t5-small.
"""

import os
import sys
from pathlib import Path

import pandas as pd
import sacrebleu
import transformers
from measuring import check, command, in_project, print_table, read_metrics, timed

from seqloom.augmenting.batches import CachedLegs
from seqloom.augmenting.huggingface import HuggingFaceLeg
from seqloom.storage.translation_cache import TranslationCache

RUN = ["kedro", "run", "--pipeline=augmentation"]
OWN = "--params=augmentation.translators.zh-en=zh-en,augmentation.translators.en-zh=en-zh"
T5, BEAM = "google-t5/t5-small", 4


def train_translators(folder):
    pairs = Path(os.environ["SEQLOOM_MIRROR"], "cmn-eng-2020-03.zip")
    for name, reverse in (("en-zh", False), ("zh-en", True)):
        if not (folder / "data/08_reporting" / name).exists():
            keys = {"source": pairs, "name": name, "reverse": reverse}
            chosen = ",".join(f"translation.{key}={value}" for key, value in keys.items())
            command(folder, "kedro", "run", "--pipeline=translation", f"--params={chosen}")
        print(f"{name}: BLEU {read_metrics(folder, name)['test']['bleu']:.1f}\n")


def plain_loop(model, tokenizer, texts):
    """Batches of 32 in the order given."""
    found = []
    for start in range(0, len(texts), 32):
        prompts = [f"translate English to French: {text}" for text in texts[start : start + 32]]
        inputs = tokenizer(prompts, return_tensors="pt", padding=True)
        ids = model.generate(**inputs, num_beams=BEAM, max_new_tokens=300)
        found += tokenizer.batch_decode(ids, skip_special_tokens=True)
    return found


def beside_transformers(folder):
    rows = pd.read_parquet(folder / "data/03_primary/en-zh/split_rows.parquet")
    texts = rows["text"].drop_duplicates().sample(512, random_state=0).tolist()
    model = transformers.AutoModelForSeq2SeqLM.from_pretrained(T5)
    expected, theirs = timed(
        plain_loop, model, transformers.AutoTokenizer.from_pretrained(T5), texts
    )
    (folder / "t5.sqlite").unlink(missing_ok=True)
    leg = HuggingFaceLeg(T5, "en-fr", None, "cpu")
    legs = CachedLegs({"en-fr": leg}, TranslationCache(folder / "t5.sqlite"))
    found, ours = timed(legs.best, "en-fr", texts, 1, BEAM)
    agreement = sacrebleu.corpus_chrf([found[text][0] for text in texts], [expected]).score
    print_table([{"t5-small": "seqloom", "s": ours, "loop, s": theirs, "chrF between": agreement}])
    return legs.seconds / ours


def main(folder):
    train_translators(folder)
    (folder / "data/02_intermediate/augmentation/translations.sqlite").unlink(missing_ok=True)
    costs = {"to augmented.parquet": command(folder, *RUN, OWN, "--tags=prepare")}
    costs["trial and report"] = command(folder, *RUN, OWN, "--tags=train,report")
    metrics = read_metrics(folder, "augmentation")
    costs["augmenting again, cached"] = command(folder, *RUN, OWN, "--nodes=augmentation.augment")
    print(metrics["variants"], metrics["diversity"], metrics["work"], sep="\n", end="\n\n")
    gain = "{0[mean]:+.3f} ({0[interval][0]:+.3f} to {0[interval][1]:+.3f})".format
    print_table(
        [
            {"training rows": size["rows"], "variants": size["variants"]}
            | {arm: found[arm]["mean"] for arm in ("without", "with")}
            | {"gain": gain(found["gain"]), "verdict": found["verdict"]}
            for size in metrics["trial"]
            for found in [size["test"]["accuracy"]]
        ]
    )
    print_table([{"command": name, "s": s, "MB": peak} for name, (s, peak) in costs.items()])
    translating = metrics["work"]["translating_seconds"]
    shares = {
        "translating ÷ the augmenting step": translating / metrics["work"]["step_seconds"],
        "÷ the whole command to augmented.parquet": translating / costs["to augmented.parquet"][0],
        "translating ÷ one leg, with t5-small": beside_transformers(folder),
    }
    return check([(name, share, "at least", 0.8) for name, share in shares.items()])


if __name__ == "__main__":
    sys.exit(in_project(main, *sys.argv[1:]))
