"""A Hugging Face sequence-to-sequence model as a leg. It runs here: no text leaves the machine."""

import json
import os
from hashlib import sha256
from pathlib import Path
from typing import Any

import torch

from seqloom.decoding.sampling import Sampler, Sampling
from seqloom.errors import SeqloomError, did_you_mean
from seqloom.training.hardware import choose_device

_MARIAN_CODES = {"zh": "cmn_Hans"}
_LENGTH_RATIO, _LENGTH_SLACK = 3, 16


class HuggingFaceLeg:
    block_bytes, shares_cores = 12_000, False

    def __init__(self, model: str, leg: str, prefix: str | None, device: str) -> None:
        """`model` is a name on the hub, or a folder. With no `prefix`, the model's own is used."""
        self.name = Path(model).name if Path(model).is_dir() else model
        self._tokenizer, self._model, version = _load(model)
        source, target = leg.split("-")
        self._options = self._choose_languages(source, target)
        self._prefix = self._usual_prefix(source, target) if prefix is None else prefix
        settings = self._model.generation_config.to_diff_dict()
        facts = [version, leg, self._prefix, settings, self._tokenizer.get_vocab()]
        digest = sha256(json.dumps(facts, sort_keys=True, default=str).encode())
        for weight in self._model.parameters():
            digest.update(weight.detach().contiguous().numpy())
        self.identity = digest.hexdigest()
        self._model.to(choose_device(device))

    def best(self, texts: list[str], count: int, beam: int) -> list[list[str]]:
        found = self._generate(texts, num_beams=max(beam, count), num_return_sequences=count)
        return [found[start : start + count] for start in range(0, len(found), count)]

    def sample(self, texts: list[str], sampling: Sampling) -> list[str]:
        sampler = Sampler(sampling, texts)

        def force_the_draw(_: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
            tokens = sampler.pick(scores, range(len(texts)))
            return torch.full_like(scores, -torch.inf).scatter_(1, tokens[:, None], 0)

        return self._generate(
            texts, num_beams=1, num_return_sequences=1, logits_processor=[force_the_draw]
        )

    @torch.inference_mode()
    def _generate(self, texts: list[str], **search: Any) -> list[str]:
        prefixed = [self._prefix + text for text in texts]
        inputs = self._tokenizer(
            prefixed, return_tensors="pt", padding=True, return_token_type_ids=False
        )
        length = inputs["input_ids"].shape[1]
        most = getattr(self._model.config, "max_position_embeddings", None) or 2**20
        if length > most:
            raise SeqloomError(f"{self.name} reads {most} tokens at most. Lower `piece_bytes`.")
        ids = self._model.generate(
            **inputs.to(self._model.device),
            **self._options,
            **search,
            do_sample=False,
            max_new_tokens=min(most - 1, _LENGTH_RATIO * length + _LENGTH_SLACK),
        )
        return list(self._tokenizer.batch_decode(ids, skip_special_tokens=True))

    def _choose_languages(self, source: str, target: str) -> dict[str, int]:
        """M2M100, NLLB and mBART mark each side with its language's token."""
        if not hasattr(self._tokenizer, "src_lang"):
            return {}
        special = map(str, self._tokenizer.all_special_tokens)
        ids = getattr(self._tokenizer, "lang_code_to_id", None) or {
            token: self._tokenizer.convert_tokens_to_ids(token) for token in special
        }
        for language in (source, target):
            if language not in ids:
                raise SeqloomError(
                    f"{self.name} has no language {language!r}. Spell `language` and `pivots` as "
                    f"it does. {did_you_mean(language, ids)}"
                )
        self._tokenizer.src_lang = source
        return {"forced_bos_token_id": ids[target]}

    def _usual_prefix(self, source: str, target: str) -> str:
        """T5 is told its task, and a Marian model of several languages its target."""
        tasks = getattr(self._model.config, "task_specific_params", None) or {}
        known = {
            name.removeprefix("translation_").replace("_to_", "-"): task.get("prefix", "")
            for name, task in tasks.items()
            if name.startswith("translation_")
        }
        codes = getattr(self._tokenizer, "supported_language_codes", [])
        known |= {f"{source}-{code.strip('<>')}": f"{code} " for code in codes}
        for name in (target, _MARIAN_CODES.get(target)):
            if f"{source}-{name}" in known:
                return str(known[f"{source}-{name}"])
        if len(known) > 1:
            leg, listed = f"{source}-{target}", ", ".join(sorted(known)[:30])
            raise SeqloomError(
                f"{self.name} does not list {leg}, only {listed}. If it can do it, put what it "
                f"must be told in augmentation.prefixes.{leg}."
            )
        return ""


def _load(model: str) -> tuple[Any, Any, str]:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("DISABLE_SAFETENSORS_CONVERSION", "1")  # a request to convert the model
    try:
        import transformers
    except ModuleNotFoundError as error:
        raise SeqloomError(
            f"{model} needs the Hugging Face extra: `pip install 'seqloom[huggingface]'`, or in a "
            "clone `pip install -e '.[huggingface]'`."
        ) from error

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        network, loaded = transformers.AutoModelForSeq2SeqLM.from_pretrained(
            model, trust_remote_code=False, dtype=torch.float32, output_loading_info=True
        )
        tokenizer = transformers.AutoTokenizer.from_pretrained(model, trust_remote_code=False)
    except Exception as error:  # of many kinds, from the hub, torch and the tokenizers
        cause = " ".join(str(error).split())[:300]
        raise SeqloomError(f"Cannot load the Hugging Face model {model}: {cause}") from error
    if missing := sorted(loaded["missing_keys"]):  # they would be random
        raise SeqloomError(f"The Hugging Face model {model} lacks weights, such as {missing[0]}.")
    return tokenizer, network.eval(), transformers.__version__
