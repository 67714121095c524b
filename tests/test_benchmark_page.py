import runpy

from support import ROOT

with_tables = runpy.run_path(str(ROOT / "benchmarks/page.py"))["with_tables"]
PAGE = """| `one` | 1 | old |
| `two` | 2 | old |

## One

<!-- one -->
| run | s |
| a | 1 |

Prose.

| other | s |
| kept | 1 |

## Two

<!-- two -->
| run | s |
| b | 2 |
"""


def test_only_that_benchmarks_tables_are_rewritten():
    output = "chatter\n| run | s | MB |\n| a | 9 | 9 |\n\n| new |\n| x |\n\n"
    expected = PAGE.replace("| 1 | old |", "| 1 | here |").replace(
        "## Two", "| new |\n| x |\n\n## Two"
    )
    expected = expected.replace("| run | s |\n| a | 1 |", "| run | s | MB |\n| a | 9 | 9 |")
    assert with_tables(PAGE, "one", output, "here") == expected
    assert with_tables(expected, "one", output, "here") == expected


def test_every_benchmark_has_its_place_on_the_page():
    page = (ROOT / "docs/benchmarks.md").read_text("utf-8")
    scripts = [p.stem for p in ROOT.glob("benchmarks/*.py") if "check(" in p.read_text("utf-8")]
    for name in set(scripts) - {"measuring"}:
        assert f"<!-- {name} -->" in page and f"| `{name}` |" in page
