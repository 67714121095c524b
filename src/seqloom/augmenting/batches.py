"""Sending many texts along one leg: in blocks, with progress, and through the cache."""

import logging
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import nullcontext
from dataclasses import dataclass
from hashlib import sha256

import numpy as np
from tqdm import tqdm

from seqloom.augmenting.legs import Leg
from seqloom.decoding.sampling import Sampling
from seqloom.storage.translation_cache import TranslationCache, Translations
from seqloom.text.batching import prediction_batches
from seqloom.threads import in_order, stop_if_interrupted
from seqloom.training.cores import single_threaded_workers

logger = logging.getLogger(__name__)

_LOG_SECONDS = 30
Translate = Callable[[list[str]], list[list[str]]]


@dataclass
class CachedLegs:
    legs: Mapping[str, Leg]
    cache: TranslationCache
    batch_size: int | None = None
    translated: int = 0
    reused: int = 0
    seconds: float = 0  # of waiting for the translators

    def best(self, leg: str, texts: Iterable[str], count: int, beam: int) -> Translations:
        def translate(block: list[str]) -> list[list[str]]:
            return self.legs[leg].best(block, count, beam)

        return self._send(leg, texts, translate, f"{count} best of {beam}", max(count, beam))

    def sample(self, leg: str, texts: Iterable[str], sampling: Sampling) -> Translations:
        def translate(block: list[str]) -> list[list[str]]:
            return [[text] for text in self.legs[leg].sample(block, sampling)]

        return self._send(leg, texts, translate, repr(sampling), width=2)

    def _send(
        self, name: str, texts: Iterable[str], translate: Translate, request: str, width: int
    ) -> Translations:
        leg, sources = self.legs[name], sorted(set(texts) - {""})
        recipe = sha256(f"{leg.identity} {request}".encode()).hexdigest()[:24]
        found = self.cache.find(recipe, sources)
        self.reused += len(found)
        # Cut before the cached ones are taken out, so that a run that was stopped has the same
        # batches as an unbroken one, and rounds alike.
        sizes = np.array([len(source.encode()) for source in sources], np.int64)
        batches = prediction_batches(sizes, leg.block_bytes // width, self.batch_size)
        blocks = [[sources[row] for row in rows if sources[row] not in found] for rows in batches]
        blocks = [block for block in blocks if block]
        logger.info(
            "  %s: %s pieces, %s of them cached", name, f"{len(sources):,}", f"{len(found):,}"
        )
        total = sum(len(source) for block in blocks for source in block)
        with (
            single_threaded_workers() if leg.shares_cores else nullcontext(0) as workers,
            tqdm(
                desc=name,
                total=total,
                unit="char",
                unit_scale=True,
                disable=None if total else True,
            ) as bar,
        ):
            answers = in_order(translate, blocks, workers) if workers else map(translate, blocks)
            done, logged_at = 0, time.perf_counter()
            for block in blocks:
                stop_if_interrupted()
                started = time.perf_counter()
                new = dict(zip(block, next(answers), strict=True))
                self.seconds += time.perf_counter() - started
                self.cache.add(recipe, new)
                self.translated += len(new)
                found |= new
                bar.update(size := sum(map(len, block)))
                done += size
                if bar.disable and time.perf_counter() - logged_at > _LOG_SECONDS:
                    logger.info("    %d%%", 100 * done // total)
                    logged_at = time.perf_counter()
        return found | {"": [""]}
