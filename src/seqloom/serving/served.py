"""The models that are served. A request picks one by its name, and never reaches the disk."""

import asyncio
import logging
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from fastapi import HTTPException
from typing_extensions import TypedDict

from seqloom.errors import SeqloomError
from seqloom.inference.loading import KINDS, PIPELINE_KINDS, as_model, bundle_in
from seqloom.layout import REPRODUCING
from seqloom.serving.lane import Lane
from seqloom.serving.questions import QUESTIONS, SEGMENTER, Question
from seqloom.storage.bundle import versions
from seqloom.storage.places import models_folder

logger = logging.getLogger(__name__)


class ServedModel(TypedDict):
    name: str
    kind: str
    version: str


class UntrainedModel(TypedDict):
    name: str
    kind: str
    command: str  # that trains it


class Listing(TypedDict):
    models: list[ServedModel]
    untrained: list[UntrainedModel]


class _Loaded(NamedTuple):
    about: ServedModel
    lane: Lane


class ServedModels:
    """The `chosen` ones, each MODEL or NAME=MODEL, or else the latest version of every model."""

    def __init__(self, chosen: Sequence[str], env: str | None) -> None:
        self._folder, self._env, self._serves_all = models_folder(env), env, not chosen
        self._loaded: dict[str, _Loaded] = {}
        self._damaged: set[Path] = set()
        self._looking = asyncio.Lock()
        self._segmenting = Lane(None)
        _warm_up(SEGMENTER, None)
        for choice in chosen:
            name, _, model = choice.partition("=")
            self._load(model or name, name if model else None)
        self._load_new()

    async def lane_for(self, question: Question) -> Lane:
        if question.kind == SEGMENTER:
            return self._segmenting
        if question.model not in self._loaded:
            await self._look_again()
        if not (found := self._loaded.get(question.model)):
            raise HTTPException(404, self._advice(question))
        if (kind := found.about["kind"]) != question.kind:
            raise HTTPException(
                422, f"{question.model} is {KINDS[kind].what}, not {KINDS[question.kind].what}."
            )
        return found.lane

    async def listing(self) -> Listing:
        await self._look_again()
        return {"models": self.about(), "untrained": self._untrained()}

    def about(self) -> list[ServedModel]:
        return [found.about for _, found in sorted(self._loaded.items())]

    def _untrained(self) -> list[UntrainedModel]:
        command = "seqloom run --pipeline={}" + f" --env={self._env}" * bool(self._env)
        return [
            {"name": name, "kind": kind, "command": command.format(name)}
            for name, kind in PIPELINE_KINDS.items()
            if self._serves_all and name not in self._loaded
        ]

    def _advice(self, question: Question) -> str:
        for each in self._untrained():
            if each["name"] == question.model:
                return f"{question.model} is not trained yet. Train it with: {each['command']}"
        names = [each["name"] for each in self.about() if each["kind"] == question.kind]
        return f"No model of that name is served. Those for this: {', '.join(names) or 'none'}."

    async def _look_again(self) -> None:
        async with self._looking:
            await asyncio.to_thread(self._load_new)

    def _load_new(self) -> None:
        """A name that is served keeps its version, so that answers do not change unannounced."""
        for folder in sorted(self._folder.glob("*")) if self._serves_all else ():
            if folder.name in self._loaded or folder.name == REPRODUCING:
                continue
            for latest in set(versions(folder)[-1:]) - self._damaged:
                try:
                    self._load(latest, folder.name)
                except SeqloomError as error:
                    self._damaged.add(latest)
                    logger.warning("Not serving %s. %s", folder.name, error)

    def _load(self, model: str | Path, name: str | None) -> None:
        bundle = bundle_in(self._folder, model, None)
        manifest = bundle.manifest
        is_name = isinstance(model, str) and (self._folder / model.partition("@")[0]).is_dir()
        name = name or (str(model) if is_name and "/" not in str(model) else manifest["name"])
        if name in self._loaded:
            raise SeqloomError(f"Two models are called {name!r}. Use --model OTHER_NAME={model}.")
        loaded = as_model(bundle)
        _warm_up(manifest["kind"], loaded)
        about = ServedModel(name=name, kind=manifest["kind"], version=manifest["version"])
        self._loaded = self._loaded | {name: _Loaded(about, Lane(loaded))}  # others may be reading


def _warm_up(kind: str, model: object) -> None:
    """A first call builds tables and compiles, which no request should wait for."""
    for question in QUESTIONS.values():
        if question.kind == kind:
            question.model_validate({"texts": []}).answer(model, ["Tom is here", "我们在北京"])
