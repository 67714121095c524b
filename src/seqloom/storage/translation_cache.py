"""Translations that are already made, in a SQLite file."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from seqloom.errors import SeqloomError

Translations = dict[str, list[str]]  # by source
_TABLE = "CREATE TABLE IF NOT EXISTS made (recipe, source, found, UNIQUE(recipe, source))"


@dataclass(frozen=True)
class TranslationCache:
    """A `recipe` stands for a translator and all that it was asked."""

    path: Path

    def find(self, recipe: str, sources: Iterable[str]) -> Translations:
        wanted = set(sources)
        with self._opened() as database:
            rows = database.execute("SELECT source, found FROM made WHERE recipe = ?", [recipe])
            return {source: json.loads(found) for source, found in rows if source in wanted}

    def add(self, recipe: str, translations: Mapping[str, list[str]]) -> None:
        rows = [(recipe, k, json.dumps(v, ensure_ascii=False)) for k, v in translations.items()]
        with self._opened() as database:
            database.executemany("INSERT OR REPLACE INTO made VALUES (?, ?, ?)", rows)

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        """As one transaction."""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with closing(sqlite3.connect(self.path)) as database, database:
                database.execute(_TABLE)
                yield database
        except sqlite3.DatabaseError as error:
            is_damaged = error.sqlite_errorcode in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
            advice = " Delete it, and the next run translates afresh." if is_damaged else ""
            raise SeqloomError(f"Cannot use the cache {self.path}: {error}.{advice}") from error
