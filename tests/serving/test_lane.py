import asyncio
import threading

import pytest
from fastapi import HTTPException

from seqloom.serving import limits
from seqloom.serving.lane import Lane
from seqloom.serving.questions import Question


class Shout(Question):
    model: str = "any"
    ending: str = ""

    def answer(self, model, texts):
        model.calls.append(texts)
        assert model.may_answer.wait(10)
        if "fault" in texts:
            raise KeyError
        return [text.upper() + self.ending for text in texts]

    def work(self, model):
        return [1.0 + 100 * text.count("x") for text in self.texts]


class Model:
    def __init__(self, is_held=False):
        self.calls, self.may_answer = [], threading.Event()
        if not is_held:
            self.may_answer.set()


def together(model, *questions):
    async def ask():
        lane = Lane(model)
        return await asyncio.gather(*map(lane.ask, questions), return_exceptions=True)

    return asyncio.run(ask())


def test_waiting_requests_with_the_same_options_share_a_call():
    asked = [Shout(texts=["a", "b"]), Shout(texts=["c"], ending="!"), Shout(texts=["d"])]
    assert together(model := Model(), *asked) == [["A", "B"], ["C!"], ["D"]]
    assert model.calls == [["a", "b", "d"], ["c"]]


def test_a_fault_stays_with_its_request():
    good, bad = together(Model(), Shout(texts=["a"]), Shout(texts=["fault"]))
    assert (good, type(bad)) == (["A"], KeyError)


@pytest.mark.parametrize(("count", "size"), [(1000, 9), (20, limits.ROUND_WORK // 100)])
def test_a_long_request_takes_turns_with_a_short_one(count, size):
    texts = [f"{number}{'x' * (size + number % 5)}" for number in range(count)]
    long, short = together(model := Model(), Shout(texts=texts), Shout(texts=["a"], ending="!"))
    assert (long, short) == ([text.upper() for text in texts], ["A!"])
    assert sum(map(len, model.calls[: model.calls.index(["a"])])) <= count / 20


def test_a_busy_model_refuses_the_overflow_and_holds_up_no_other():
    async def scene():
        held = Model(is_held=True)
        lane, question = Lane(held), Shout(texts=["a"])
        waiting = [asyncio.create_task(lane.ask(question)) for _ in range(limits.MAX_WAITING)]
        assert await Lane(Model()).ask(question) == ["A"]
        with pytest.raises(HTTPException, match="503"):
            await lane.ask(question)
        held.may_answer.set()
        assert await asyncio.gather(*waiting) == [["A"]] * limits.MAX_WAITING
        assert await lane.ask(question) == ["A"]

    asyncio.run(scene())


def test_work_stops_when_its_client_leaves():
    async def scene():
        lane = Lane(model := Model(is_held=True))
        asking = asyncio.create_task(lane.ask(Shout(texts=["x" * (limits.ROUND_WORK // 100)] * 40)))
        while not model.calls:
            await asyncio.sleep(0)
        asking.cancel()
        model.may_answer.set()
        assert await lane.ask(Shout(texts=["a"])) == ["A"]
        assert len(model.calls) == 2

    asyncio.run(scene())


def test_work_stops_at_the_time_limit(monkeypatch):
    monkeypatch.setattr(limits, "MAX_SECONDS", -1)
    (refusal,) = together(model := Model(), Shout(texts=["a"]))
    assert (refusal.status_code, model.calls) == (503, [])
