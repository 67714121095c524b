"""`seqloom serve` beside a plain FastAPI handler of the same names model."""

import asyncio
import sys
import time
from itertools import cycle, islice
from statistics import median, quantiles

import pandas as pd
from http_client import SERVE, client, request, running
from measuring import check, in_project, print_table, require_models, spliced

CLIENTS, REQUESTS, LONG_RUN = 32, 6000, 100_000
PLAIN = """
import sys, fastapi, pydantic, seqloom, torch, uvicorn
torch.set_num_threads(1)
model, app = seqloom.load("names"), fastapi.FastAPI()
class Question(pydantic.BaseModel):
    texts: list[str]
@app.post("/v1/classify")
{} classify(question: Question):
    return {{"results": model.classify(question.texts)}}
uvicorn.run(app, port=int(sys.argv[-1]), log_level="warning")
"""
SERVERS = {
    "seqloom": SERVE,
    "plain `def` handler": ["-c", PLAIN.format("def")],
    "plain `async def` handler": ["-c", PLAIN.format("async def")],
}


async def crowd(port, requests):
    """Requests a second, and the number of errors."""
    started, shared = time.perf_counter(), iter(requests)
    done = await asyncio.gather(*(client(port, shared) for _ in range(CLIENTS)))
    return len(requests) / (time.perf_counter() - started), sum(each.count(None) for each in done)


async def beside_a_translation(port, requests):
    texts = [f"Where is the station, and when does train {n} leave?" for n in range(5000)]
    long = asyncio.create_task(client(port, [request("translate", texts, n_best=5)]))
    await asyncio.sleep(0.1)
    times = await client(port, (each for each in islice(requests, 1000) if not long.done()))
    assert None not in await long
    return times


def latencies(times):
    return {"median, ms": median(times), "99th percentile, ms": quantiles(times, n=100)[-1]}


def main(folder):
    require_models(folder, "names", "translation")
    rows = pd.read_parquet(folder / "data/03_primary/names/split_rows.parquet")
    requests = [request("classify", [name]) for name in spliced(rows["text"].tolist(), LONG_RUN)]

    found = {}
    for name, words in SERVERS.items():
        with running(folder, words) as (port, process):
            rates = [asyncio.run(crowd(port, requests[:REQUESTS]))[0] for _ in range(3)]
            found[name] = latencies(asyncio.run(client(port, requests[:2000])))
            found[name][f"requests/s, {CLIENTS} clients"] = median(rates)
            if name == "seqloom":
                before = process.memory_info().rss
                _, errors = asyncio.run(crowd(port, requests))
                growth = process.memory_info().rss / before
                busy = latencies(asyncio.run(beside_a_translation(port, cycle(requests))))
    rate, *plain_rates = (each[f"requests/s, {CLIENTS} clients"] for each in found.values())
    found["seqloom, during a long translation"] = busy
    print_table([{"server": name} | figures for name, figures in found.items()])
    return check(
        [
            ("one name, median ms", found["seqloom"]["median, ms"], "at most", 5),
            ("requests/s ÷ the better plain handler's", rate / max(plain_rates), "at least", 3),
            (f"errors in {LONG_RUN:,} requests", errors, "at most", 0),
            ("memory after them ÷ before", growth, "at most", 1.02),
        ]
    )


if __name__ == "__main__":
    sys.exit(in_project(main, *sys.argv[1:]))
