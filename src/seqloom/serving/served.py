"""The models that are served. A request picks one by its name, which is never used as a path."""

import asyncio
import logging
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from fastapi import HTTPException
from typing_extensions import TypedDict

from seqloom.errors import SeqloomError
from seqloom.inference.loading import KINDS, PIPELINE_KINDS, as_model, bundle_in
from seqloom.layout import REPRODUCING, is_address
from seqloom.serving.lane import Lane
from seqloom.serving.questions import QUESTIONS, SEGMENTER, Question
from seqloom.storage.bundle import versions
from seqloom.storage.places import UnreachableError, models_folder

logger = logging.getLogger(__name__)

_REMOTE_PAUSE = 5  # seconds between listings of a remote folder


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
        self._damaged: dict[str, object] = {}  # by name: the state of its files then
        self._looking, self._looked = asyncio.Lock(), time.monotonic()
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
            if self._serves_all and name not in self._loaded | self._damaged
        ]

    def _advice(self, question: Question) -> str:
        if question.model in self._damaged:
            return f"{question.model} cannot be opened. The server's log says why."
        for each in self._untrained():
            if each["name"] == question.model:
                return f"{question.model} is not trained yet. Train it with: {each['command']}"
        names = [each["name"] for each in self.about() if each["kind"] == question.kind]
        if not names:
            return "No model of this kind is served."
        return f"No model of that name is served. Choose from: {', '.join(names)}."

    async def _look_again(self) -> None:
        async with self._looking:
            if is_address(self._folder) and time.monotonic() < self._looked + _REMOTE_PAUSE:
                return
            self._looked = time.monotonic()
            try:
                await asyncio.to_thread(self._load_new)
            except Exception as error:  # the models that are loaded go on answering
                logger.warning("Cannot look for new models: %s", error)

    def _load_new(self) -> None:
        """A name that is served keeps its version, so that answers do not change unannounced."""
        for folder in sorted(self._folder.glob("*")) if self._serves_all else ():
            if folder.name in self._loaded or folder.name == REPRODUCING:
                continue
            for latest in versions(folder)[-1:]:
                files = sorted(
                    (str(f), f.stat().st_size, f.stat().st_mtime) for f in latest.iterdir()
                )
                try:
                    if self._damaged.get(folder.name) != files:
                        self._load(latest, folder.name)
                except UnreachableError:
                    raise
                except SeqloomError as error:
                    self._damaged[folder.name] = files
                    logger.warning("Not serving %s. %s", folder.name, error)

    def _load(self, model: str | Path, name: str | None) -> None:
        bundle = bundle_in(self._folder, model, None)
        manifest = bundle.manifest
        stem = str(model).partition("@")[0]
        name = name or (stem if Path(stem).name == stem and stem != ".." else manifest["name"])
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
