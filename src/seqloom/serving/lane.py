"""One model's queue. Requests that wait together are answered in one call."""

import asyncio
import time
from collections import deque
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any

from fastapi import HTTPException

from seqloom.serving import limits
from seqloom.serving.questions import Question


@dataclass
class _Job:
    question: Question
    work: list[float]  # of each text
    done: asyncio.Future[list[object]]
    arrived: float = field(default_factory=time.monotonic)
    results: list[object] = field(default_factory=list)

    def next_texts(self, share: float) -> list[str]:
        """At least one, if any is left."""
        start = end = len(self.results)
        while end < len(self.work) and (end == start or self.work[end] <= share):
            share -= self.work[end]
            end += 1
        return self.question.texts[start:end]


class Lane:
    """Each has a thread of its own, so that no model waits for another."""

    def __init__(self, model: Any) -> None:
        self.model = model
        self._thread = ThreadPoolExecutor(1)
        self._waiting: deque[_Job] = deque()
        self._unanswered = 0
        self._worker: asyncio.Task[None] | None = None

    async def ask(self, question: Question) -> list[object]:
        work = question.work(self.model)
        if (total := sum(work)) > limits.MAX_WORK:
            raise HTTPException(
                413,
                f"This is {total / limits.MAX_WORK:.1f} times the work that one request may take. "
                "Send less text at a time, or lower beam, n_best, budget or top.",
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
            least = job.work[len(job.results)]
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
        parts = [job.next_texts(limits.ROUND_WORK / len(jobs)) for job in jobs]
        try:
            results = iter(await self._call(jobs[0].question, [t for part in parts for t in part]))
        except Exception as error:
            for job in jobs:
                if len(jobs) > 1:  # one request's fault is not the others'
                    await self._advance([job])
                elif not job.done.done():
                    job.done.set_exception(error)
            return
        for job, part in zip(jobs, parts, strict=True):
            job.results += [next(results) for _ in part]
            if len(job.results) < len(job.work):
                self._waiting.append(job)
            elif not job.done.done():
                job.done.set_result(job.results)

    async def _call(self, question: Question, texts: list[str]) -> Sequence[object]:
        loop = asyncio.get_running_loop()
        return await loop.run_in_executor(self._thread, question.answer, self.model, texts)


def _busy(reason: str) -> HTTPException:
    return HTTPException(503, f"{reason} Try again shortly.", {"Retry-After": "1"})
