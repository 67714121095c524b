"""One model's queue. Requests that wait together are answered in one call."""

import asyncio
import os
import time
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from fastapi import HTTPException

from seqloom.serving import limits
from seqloom.serving.questions import Question

_CORES = min(os.cpu_count() or 1, 4)  # that one long request may use


@dataclass
class _Job:
    question: Question
    work: list[float]  # of each text
    done: asyncio.Future[list[object]]
    arrived: float = field(default_factory=time.monotonic)

    def __post_init__(self) -> None:
        # Texts of like length pad each other least, so they go into the same round.
        self.left = deque(sorted(range(len(self.work)), key=self.work.__getitem__))
        self.results: list[object] = [None] * len(self.work)

    def next_places(self, share: float) -> list[int]:
        """At least one."""
        places: list[int] = []
        for place in self.left:
            share -= self.work[place]
            if places and share < 0:
                break
            places.append(place)
        return places


class Lane:
    """Each has threads of its own, so that no model waits for another."""

    def __init__(self, model: Any) -> None:
        self.model = model
        self._threads = ThreadPoolExecutor(_CORES)
        self._waiting: deque[_Job] = deque()
        self._unanswered = 0
        self._worker: asyncio.Task[None] | None = None

    async def ask(self, question: Question) -> list[object]:
        work = question.work(self.model)
        for what, amount, limit in [
            ("request", sum(work), limits.MAX_WORK),
            ("text", max(work, default=0), limits.MAX_TEXT_WORK),
        ]:
            if amount > limit:
                raise HTTPException(
                    413,
                    f"One {what} may take {limit:,} units of work, and this takes {amount:,.0f}. "
                    "Send less at a time, or lower beam, n_best, budget or top.",
                )
        if self._unanswered >= limits.MAX_WAITING:
            raise _busy(f"{limits.MAX_WAITING} requests are waiting for this model.")
        if not work:
            return []
        job = _Job(question, work, asyncio.get_running_loop().create_future())
        self._waiting.append(job)
        if not self._worker or self._worker.done():
            self._worker = asyncio.create_task(self._work())
        self._unanswered += 1
        try:
            return await job.done
        finally:
            self._unanswered -= 1

    async def _work(self) -> None:
        """It never waits for a batch to fill: one forms while the call before it runs."""
        while self._waiting:
            if jobs := self._next_round():
                await self._advance(jobs)

    def _next_round(self) -> list[_Job]:
        """The first job in line, and those behind it with the same options that fit beside it."""
        options, room = self._waiting[0].question.options(), float(limits.ROUND_WORK)
        jobs: list[_Job] = []
        for _ in range(len(self._waiting)):
            job = self._waiting.popleft()
            if job.done.done():  # its client has gone
                continue
            least = job.work[job.left[0]]
            if time.monotonic() - job.arrived > limits.MAX_SECONDS:
                job.done.set_exception(_busy(f"No answer within {limits.MAX_SECONDS} seconds."))
            elif job.question.options() == options and (not jobs or least <= room):
                jobs.append(job)
                room -= least
            else:
                self._waiting.append(job)
        return jobs

    async def _advance(self, jobs: list[_Job]) -> None:
        """A job with texts left goes to the back, so that a short request never waits for long."""
        taken = [(job, at) for job in jobs for at in job.next_places(limits.ROUND_WORK / len(jobs))]
        try:
            results = await self._call(jobs[0].question, taken)
        except Exception as error:
            for job in jobs:
                if len(jobs) > 1:  # one request's fault is not the others'
                    await self._advance([job])
                elif not job.done.done():
                    job.done.set_exception(error)
            return
        for (job, _), result in zip(taken, results, strict=True):
            job.results[job.left.popleft()] = result
        for job in jobs:
            if job.left:
                self._waiting.append(job)
            elif not job.done.done():
                job.done.set_result(job.results)

    async def _call(self, question: Question, taken: list[tuple[_Job, int]]) -> list[object]:
        texts = [job.question.texts[at] for job, at in taken]
        is_large = sum(job.work[at] for job, at in taken) >= limits.SHARED_WORK
        size = -(-len(texts) // _CORES) if is_large else len(texts)
        loop, answer = asyncio.get_running_loop(), partial(question.answer, self.model)
        parts = [texts[at : at + size] for at in range(0, len(texts), size)]
        calls = [loop.run_in_executor(self._threads, answer, part) for part in parts]
        return [result for results in await asyncio.gather(*calls) for result in results]


def _busy(reason: str) -> HTTPException:
    return HTTPException(503, f"{reason} Try again shortly.", {"Retry-After": "1"})
