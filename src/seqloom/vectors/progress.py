"""How far a word-vector run has come."""

import logging
import time

from tqdm import tqdm

logger = logging.getLogger(__name__)

_LOG_SECONDS = 30


class Progress:
    """Words a second and the time left: a bar on a terminal, and else a line now and then."""

    def __init__(self, words: int, resumed: int, epochs: int) -> None:
        self._words, self._resumed, self._epochs = words, resumed, epochs
        self._done = 0.0  # epochs, in this run
        self._started = self._logged = time.monotonic()
        self._bar = tqdm(
            total=words * epochs,
            initial=words * resumed,
            unit=" words",
            unit_scale=True,
            disable=None,
        )

    def __enter__(self) -> "Progress":
        return self

    def __exit__(self, *_: object) -> None:
        self._bar.close()

    def advance(self, share: float) -> None:
        before, self._done = self._done, round(self._done + share, 12)
        self._bar.update(int(self._done * self._words) - int(before * self._words))
        now, position = time.monotonic(), self._resumed + self._done
        ends_epoch = abs(position - round(position)) < 1e-6
        due = now - self._logged >= (1 if ends_epoch else _LOG_SECONDS)
        if self._bar.disable and (due or position > self._epochs - 1e-6):
            pace = max(now - self._started, 1e-9) / self._done
            left = tqdm.format_interval(max(0, self._epochs - position) * pace)
            speed = f"{self._words / pace:,.0f}"
            logger.info("  epoch %.1f/%d, %s words/s, %s left", position, self._epochs, speed, left)
            self._logged = now
