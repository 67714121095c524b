import json
import os
import shutil
import signal
import socket
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests
from support import FIXTURES, close_to, command, sample_names, serving

from seqloom.serving import limits


def post(server, path, **body):
    return requests.post(f"{server.url}/v1/{path}", json=body, timeout=60)


@pytest.mark.parametrize(
    ("path", "options", "texts"),
    [
        ("classify", {"top": 2, "priors": "uniform"}, ["Nakashima", "", "42"]),
        ("translate", {"n_best": 2, "beam": 3}, ["Where is the church?", ""]),
        ("translate", {"model": "dates", "search": "Exhaustive"}, ["99-04-26"]),
        ("segment", {"mode": "search", "pos": True}, ["😀我们在北京大学", ""]),
        ("entities", {}, ["鲁迅曾在北京大学任教。"]),
        ("vectors/lookup", {}, ["king", "two words"]),
        ("vectors/neighbours", {"top": 2}, ["king"]),
        ("vectors/analogy", {}, ["man king woman", "man"]),
        ("vectors/sentence", {}, ["the king rules"]),
        ("vectors/similarity", {}, ["king\tqueen"]),
    ],
)
def test_results_are_those_of_the_command(server, path, options, texts):
    flags = [f"--{k.replace('_', '-')}" + f"={v}" * (v is not True) for k, v in options.items()]
    typed = "".join(f"{text}\n" for text in texts).encode()
    printed = command(server.folder, "seqloom", *path.split("/"), *flags, "--json", stdin=typed)
    expected = close_to([*map(json.loads, printed.stdout.splitlines())])
    assert post(server, path, texts=texts, **options).json() == {"results": expected}
    assert post(server, path, texts=[], **options).json() == {"results": []}


def test_clients_at_once_each_get_their_own_answers(server, classifier):
    names = [name for name, _ in sample_names()]
    asked = [(names[at : at + 1 + at % 7], 1 + at % 2) for at in range(0, 1500, 5)] + [
        (names * 3, 1)
    ]
    with ThreadPoolExecutor(16) as pool:
        answers = pool.map(lambda each: post(server, "classify", texts=each[0], top=each[1]), asked)
    for (texts, top), answer in zip(asked, answers, strict=True):
        assert answer.json()["results"] == close_to(classifier.classify(texts, top))


@pytest.mark.parametrize(
    ("path", "body", "status", "says"),
    [
        ("classify", {"model": "reviews"}, 404, "seqloom run --pipeline=reviews"),
        ("classify", {"model": str(FIXTURES / "classifier_format_1")}, 404, "from: names"),
        ("classify", {"model": "../06_models/names"}, 404, "from: names"),
        ("classify", {"model": "dates"}, 422, "dates is a translator"),
        ("classify", {"priors": {"Klingon": 1}}, 422, "no label 'Klingon'"),
        ("classify", {"tops": 1}, 422, "tops: Extra"),
        ("classify", {"texts": "Smith"}, 422, "texts: Input should be a valid list"),
        ("classify", {"texts": ["a", "\ud800"]}, 422, "texts.1"),
        ("classify", {"texts": ["a"] * (limits.MAX_TEXTS + 1)}, 422, "at most 10000 items"),
        ("classify", {"texts": ["a" * (limits.MAX_CHARACTERS + 1)]}, 422, "at most 20000"),
        ("classify", {"texts": ["a" * 5000] * 1000}, 413, "Too Large"),
        ("translate", {"texts": ["Hello there. " * 100] * 20, "beam": 100}, 413, "One request"),
        ("translate", {"texts": ["Hello there. " * 200], "beam": 100}, 413, "One text"),
        ("translate", {"n_best": 3000}, 422, "n_best"),
        ("translate", {"search": "greedy", "n_best": 2}, 422, "Greedy"),
        ("vectors/neighbours", {"texts": ["king"] * 1000, "top": 9000}, 413, "top"),
        ("segment", {"userdict": "/etc/hostname"}, 422, "userdict: Input should be a valid list"),
    ],
)
def test_refusals_are_short_and_name_the_cause(server, path, body, status, says):
    answer = post(server, path, **{"texts": ["Smith"]} | body)
    assert (answer.status_code, says in answer.text, len(answer.text) < 500) == (status, True, True)


def test_bodies_that_are_not_plain_json(server):
    def status(data, kind="application/json"):
        headers = {"Content-Type": kind}
        return requests.post(f"{server.url}/v1/classify", data, headers=headers).status_code

    assert status('{"texts": ["a"]}', "text/plain") == 415  # which another site's form could send
    assert status('{"texts": [') == 422
    assert status(b"\xff\xfe\xfd") in (400, 422)
    assert status("[" * 100_000) in (400, 422)
    assert status(b" " * 65_536 for _ in range(limits.MAX_BODY_BYTES // 65_536 + 1)) == 413


def test_a_foreign_host_name_is_refused(server):
    def status(host):
        return requests.get(f"{server.url}/health", headers={"Host": host}).status_code

    assert (status("localhost:8000"), status("other.example")) == (200, 400)


def test_no_text_is_logged(server):
    post(server, "classify", texts=["Secretova"], priors="Secretova")
    post(server, "translate", texts=["Secretova 秘"], Secretova=1)
    requests.get(f"{server.url}/v1/classify?texts=Secretova")
    assert server.log().splitlines() == [
        f"Serving at {server.url}/ (dates, embeddings, entities, names, translation)"
    ]


def test_openapi_describes_requests_and_results(server):
    api = requests.get(f"{server.url}/openapi.json").json()
    assert {"/v1/classify", "/v1/vectors/analogy", "/v1/models", "/health"} < set(api["paths"])
    schemas = api["components"]["schemas"]
    assert "n_best" in schemas["Translate"]["properties"]
    assert schemas["LabelProbability"]["required"] == ["label", "probability"]


def test_a_new_model_is_found_and_a_damaged_one_harms_no_other(tmp_path):
    models = tmp_path / "data/06_models"
    shutil.copytree(FIXTURES / "classifier_format_1", models / "broken/1")
    (models / "broken/1/model.json").write_text("{}")
    with serving(tmp_path) as server:
        assert post(server, "classify", texts=["Kim"]).status_code == 404
        shutil.copytree(FIXTURES / "classifier_format_1", models / "names/1")
        assert post(server, "classify", texts=["Kim"]).json()["results"][0]["labels"]
        listing = requests.get(f"{server.url}/v1/models").json()
        assert [each["name"] for each in listing["models"]] == ["names"]
        assert server.log().count("Not serving broken") == 1
        assert "cannot be opened" in post(server, "classify", model="broken", texts=[]).text
        shutil.copytree(models / "names/1", models / "broken/1", dirs_exist_ok=True)
        assert post(server, "classify", model="broken", texts=["Kim"]).ok


def test_ctrl_c_answers_what_is_under_way_and_ends_quietly(server):
    texts = [f"Where is the church of number {n}? " * 5 for n in range(100)]
    with serving(server.folder, "--model=translation") as own, ThreadPoolExecutor() as pool:
        asked = [pool.submit(post, own, "translate", texts=texts, n_best=n) for n in range(90, 96)]
        time.sleep(0.5)
        os.kill(own.process.pid, signal.SIGINT)
        own.process.join(60)
        assert own.process.exitcode == 0 and "Traceback" not in own.log()
        assert {each.result().status_code for each in asked} <= {200, 503}


def test_only_chosen_models_are_served(server):
    options = ["--model=dates@1", f"--model=shop={FIXTURES / 'classifier_format_1'}"]
    with serving(server.folder, *options, "--allow-host=proxy.example:8443") as chosen:
        listing = requests.get(f"{chosen.url}/v1/models", headers={"Host": "proxy.example"}).json()
        assert [each["name"] for each in listing["models"]] == ["dates", "shop"]
        assert post(chosen, "classify", texts=["Kim"]).status_code == 404


def test_a_port_in_use(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = f"--port={taken.getsockname()[1]}"
        assert "already in use" in command(tmp_path, "seqloom", "serve", port, check=False).stderr
