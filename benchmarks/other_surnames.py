"""Surnames from another source: the lists that Faker's contributors made for each locale."""

import random
from importlib import import_module

from text_unidecode import unidecode

# Faker has no romanised Arabic or Korean names, and no Scottish list.
LISTS = {
    "Chinese": ("zh_CN", "last_romanized_names"),
    "Czech": ("cs_CZ", "last_names"),
    "Dutch": ("nl_NL", "last_names"),
    "English": ("en_GB", "last_names"),
    "French": ("fr_FR", "last_names"),
    "German": ("de_DE", "last_names"),
    "Greek": ("el_GR", "last_names"),
    "Irish": ("ga_IE", "last_names"),
    "Italian": ("it_IT", "last_names"),
    "Japanese": ("ja_JP", "last_romanized_names"),
    "Polish": ("pl_PL", "male_last_names"),
    "Portuguese": ("pt_PT", "last_names"),
    "Russian": ("ru_RU", "last_names"),
    "Spanish": ("es_ES", "last_names"),
    "Vietnamese": ("vi_VN", "last_names"),
}


def other_surnames():
    """Up to 200 names for each language, with Greek and Russian put into Latin letters."""
    rows = []
    for language, (locale, attribute) in LISTS.items():
        provider = import_module(f"faker.providers.person.{locale}").Provider
        names = sorted(set(getattr(provider, attribute)))
        for name in random.Random(0).sample(names, min(200, len(names))):
            rows.append((unidecode(name) if language in ("Greek", "Russian") else name, language))
    return rows
