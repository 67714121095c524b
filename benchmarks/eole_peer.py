"""Eole 0.6.4, in its own environment, with a Transformer of seqloom's default shape."""

import json
import subprocess
import time
from functools import cached_property
from pathlib import Path

import sentencepiece

from seqloom.training.hardware import has_fast_bf16

BIN = Path(__file__).resolve().parents[1] / "build/eole/bin"
COMPUTE = {
    "compute_dtype": "bf16" if has_fast_bf16("cpu") else "fp32",
    "self_attn_backend": "pytorch",
}
# Loading the model is not timed, as it is not for seqloom.
TRANSLATE = """
import json, sys, time
from eole.config.run import PredictConfig
from eole.inference_engine import InferenceEnginePY
engine = InferenceEnginePY(PredictConfig(**json.loads(sys.argv[1])))
started = time.perf_counter()
pieces = [best[0] for best in engine.infer_file()[2]]
print(json.dumps([pieces, time.perf_counter() - started]))
"""


class Eole:
    def __init__(self, folder):
        self.folder = folder

    @cached_property
    def pieces(self):
        return sentencepiece.SentencePieceProcessor(str(self.folder / "pieces.model"))

    def _prepare(self, sources, targets):
        folder = self.folder
        folder.mkdir()
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter([*sources, *targets]),
            model_prefix=folder / "pieces",
            model_type="bpe",
            vocab_size=4000,
            character_coverage=1.0,
            minloglevel=2,
        )
        listed = [self.pieces.id_to_piece(index) for index in range(3, len(self.pieces))]
        (folder / "vocabulary").write_text("".join(f"{piece}\t1\n" for piece in listed), "utf-8")
        self._write("sources", sources)
        self._write("targets", targets)

    def train(self, sources, targets, seconds):
        """Stops at the first checkpoint after so much training. Gives that time, and the step."""
        self._prepare(sources, targets)
        corpus = {"path_src": "sources", "path_tgt": "targets"}
        config = {"data": {"corpus": corpus}, "src_vocab": "vocabulary", "share_vocab": True}
        config |= {"seed": 1, "report_every": 25, "save_data": "data", "overwrite": True}
        config["model"] = {
            "architecture": "transformer",
            "hidden_size": 256,
            "heads": 4,
            "transformer_ff": 768,
            "encoder": {"layers": 3},
            "decoder": {"layers": 2},
            "share_embeddings": True,
            "share_decoder_embeddings": True,
            "embeddings": {"word_vec_size": 256, "position_encoding_type": "SinusoidalInterleaved"},
        }
        config["training"] = COMPUTE | {
            "model_path": "model",
            "num_workers": 0,
            "batch_type": "tokens",
            "batch_size": 2000,
            "normalization": "tokens",
            "bucket_size": 131_072,
            "optim": "adamw",
            "adam_beta2": 0.98,
            "decay_method": "noam",
            "learning_rate": 0.64,
            "warmup_steps": 400,
            "param_init_method": "xavier_uniform",
            "dropout": [0.0],
            "attention_dropout": [0.0],
            "train_steps": 10**6,
            "save_checkpoint_steps": 100,
            "keep_checkpoint": 2,
        }
        (self.folder / "train.yaml").write_text(json.dumps(config))
        line = [BIN / "eole", "train", "-config", "train.yaml"]
        started = saved = None
        with subprocess.Popen(line, cwd=self.folder, stderr=subprocess.PIPE, text=True) as process:
            log = []
            for message in process.stderr:
                log.append(message)
                if "Start training loop" in message:
                    started = time.perf_counter()
                elif "Step " in message and saved:  # so the checkpoint is whole
                    process.kill()
                    (self.folder / "log").write_text("".join(log))
                    return saved
                elif "Step " in message:
                    step = int(message.partition("Step ")[2].partition("/")[0])
                    if step % 100 == 0 and (spent := time.perf_counter() - started) >= seconds:
                        saved = spent, step
        raise RuntimeError("".join(log[-30:]))

    def translate(self, texts, beam):
        """The translations, and the seconds that they took."""
        self._write("input", texts)
        config = COMPUTE | {"model_path": "model", "src": "input", "beam_size": beam}
        config |= {"batch_type": "sents", "batch_size": 64, "max_length": 100}
        line = [BIN / "python", "-c", TRANSLATE, json.dumps(config)]
        printed = subprocess.run(line, cwd=self.folder, capture_output=True, text=True)
        if printed.returncode:
            raise RuntimeError(printed.stderr)
        found, seconds = json.loads(printed.stdout.splitlines()[-1])
        return [self.pieces.decode(pieces.split()) for pieces in found], seconds

    def _write(self, name, texts):
        lines = [" ".join(pieces) + "\n" for pieces in self.pieces.encode(texts, out_type=str)]
        (self.folder / name).write_text("".join(lines), "utf-8")
