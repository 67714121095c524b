import json

from support import command


def translate(run, *arguments, **options):
    return command(run.folder, "seqloom", "translate", "--env=sample", *arguments, **options)


def test_a_long_document_gets_a_line_for_each_line(translation_run):
    lines = [f"My car costs {1000 + n} euros. I see the cat." * bool(n % 3) for n in range(900)]
    result = translate(translation_run, stdin="\r\n".join(lines).encode("utf-16"))
    assert result.stdout.splitlines() == [
        f"Ma voiture coûte {1000 + n} euros. Je vois le chat." * bool(n % 3) for n in range(900)
    ]


def test_json_and_n_best(translation_run):
    result = translate(translation_run, "--json", "--n-best=7", "--beam=2", "I see the cat.", "")
    first, blank = map(json.loads, result.stdout.splitlines())
    assert list(first) == ["text", "translations"] and len(first["translations"]) == 7
    assert list(first["translations"][0]) == ["text", "score"]
    assert blank == {"text": "", "translations": [{"text": "", "score": 0}]}


def test_dates_and_what_is_no_date(translation_run):
    result = translate(translation_run, "--model=dates", "--search=exhaustive", "99-04-26", "hello")
    assert result.stdout == "26/Apr/1999\nhello\n"
    assert "Text 2: the model never saw 'helo'" in result.stderr


def test_a_budget_that_is_hit_is_reported(translation_run):
    result = translate(
        translation_run, "--search=exhaustive", "--budget=2", stdin=b"\nI see the cat."
    )
    assert result.stdout == "\nJe vois le chat.\n"
    assert "Line 2: exhaustive search hit its budget of 2 " in result.stderr


def test_a_missing_model_or_one_of_another_kind(translation_run, sample_run):
    assert "--pipeline=dates`" in translate(sample_run, "--model=dates", "x", check=False).stderr
    assert "seqloom classify" in translate(sample_run, "--model=names", "x", check=False).stderr
    wrong = ["seqloom", "classify", "--env=sample", "--model=dates", "x"]
    assert "seqloom translate" in command(translation_run.folder, *wrong, check=False).stderr
