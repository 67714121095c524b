"""What a translator must offer to be one leg of a round trip, and seqloom's own as one."""

from importlib.metadata import version
from typing import Protocol

from seqloom.decoding.sampling import Sampling
from seqloom.inference.translator import Translator
from seqloom.storage.arrays import Arrays
from seqloom.storage.bundle import Bundle


class Leg(Protocol):
    name: str  # for the report
    identity: str  # changes whenever its answers could
    block_bytes: int  # of sources, times the beam, that it should be given at once
    shares_cores: bool  # several threads may call it, and should

    def best(self, texts: list[str], count: int, beam: int) -> list[list[str]]:
        """From one to `count` translations of each text, best first."""

    def sample(self, texts: list[str], sampling: Sampling) -> list[str]:
        """One translation of each text, which depends only on the text and on `sampling`."""


class BundleLeg:
    block_bytes, shares_cores = 100_000, True

    def __init__(self, bundle: Bundle, device: str | None = None) -> None:
        self._translator = Translator.from_bundle(bundle, device)
        self.name = f"{bundle.manifest['name']} {bundle.manifest.get('version', '')}".strip()
        self.identity = Arrays(bundle.model | {"by": version("seqloom")}, bundle.weights).digest()

    def best(self, texts: list[str], count: int, beam: int) -> list[list[str]]:
        results = self._translator.translate(texts, "beam", beam=beam, n_best=count)
        return [[each["text"] for each in result["translations"]] for result in results]

    def sample(self, texts: list[str], sampling: Sampling) -> list[str]:
        return self._translator.sample(texts, sampling)
