"""The dates pipeline beside the textbook recipe. Prints Markdown, and fails on a missed target."""

import sys
import time

import pandas as pd
import torch
from measuring import check, command, in_project, print_table, read_metrics
from torch import nn

SEEDS = (0, 1, 2)
MAX_EPOCHS = 200


class Textbook(nn.Module):
    """Embeddings of 16, LSTMs of 32 and general attention, decoded a step at a time."""

    def __init__(self, characters):
        super().__init__()
        self.source, self.target = nn.Embedding(characters, 16), nn.Embedding(characters, 16)
        self.encoder, self.decoder = nn.LSTM(16, 32, batch_first=True), nn.LSTMCell(16, 32)
        self.general, self.output = nn.Linear(32, 32), nn.Linear(64, characters)

    def forward(self, source, length, target=None):
        states, last = self.encoder(self.source(source))
        keys, state = self.general(states), (last[0][0], last[1][0])
        token, scores = torch.zeros(len(source), dtype=torch.int64), []
        for place in range(length):
            state = self.decoder(self.target(token), state)
            context = ((keys @ state[0][:, :, None]).softmax(1) * states).sum(1)
            scores.append(self.output(torch.cat([context, state[0]], 1)))
            token = scores[-1].argmax(1) if target is None else target[:, place]
        return torch.stack(scores, 2)


def textbook(rows):
    """Trains on 4,000 dates, in batches of 32 with Adam at 1e-3, until every test date is right."""
    torch.manual_seed(0)
    torch.set_num_threads(1)  # it is slower with more
    letters = "^" + "".join(sorted(set("".join(rows["text"] + rows["target"]))))
    train, test = (
        [
            torch.tensor([list(map(letters.index, t)) for t in part[side]])
            for side in ("text", "target")
        ]
        for part in (
            rows[rows["part"] == "train"].sample(4000, random_state=0),
            rows[rows["part"] == "test"],
        )
    )
    model, length, seconds = Textbook(len(letters)), train[1].shape[1], 0
    optimiser = torch.optim.Adam(model.parameters(), lr=1e-3)
    for _ in range(MAX_EPOCHS):
        started = time.perf_counter()
        for batch in torch.randperm(4000).split(32):
            source, target = train[0][batch], train[1][batch]
            optimiser.zero_grad()
            nn.functional.cross_entropy(model(source, length, target), target).backward()
            optimiser.step()
        seconds += time.perf_counter() - started
        with torch.no_grad():
            right = float((model(test[0], length).argmax(1) == test[1]).all(1).double().mean())
        if right == 1:
            break
    return {"system": "textbook recipe, training alone", "exact match": right, "s": seconds}


def main(folder):
    runs = []
    for seed in SEEDS:
        seconds, peak = command(
            folder, "kedro", "run", "--pipeline=dates", f"--params=dates.seed={seed}"
        )
        right = read_metrics(folder, "dates")["test"]["exact_match"]
        runs.append(
            {"system": f"seqloom, seed {seed}, whole command", "exact match": right}
            | {"s": seconds, "MB": peak}
        )
    peer = textbook(pd.read_parquet(folder / "data/03_primary/dates/split_rows.parquet"))
    print_table([*runs, peer])
    return check(
        [
            ("exact match, worst seed", min(run["exact match"] for run in runs), "at least", 1),
            ("whole command ÷ textbook", max(run["s"] for run in runs) / peer["s"], "at most", 0.5),
        ]
    )


if __name__ == "__main__":
    sys.exit(in_project(main))
