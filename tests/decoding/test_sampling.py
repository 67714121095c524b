from collections import Counter

import torch
from scipy.stats import chisquare

from seqloom.decoding.sampling import Sampler, Sampling


def test_draws_follow_the_tempered_top_k():
    scores = torch.randn(500, generator=torch.Generator().manual_seed(0)) * 2
    sampler = Sampler(Sampling("0", temperature=0.5, top_k=3), range(4000))
    counts = Counter(sampler.pick(scores.expand(4000, -1), range(4000)).tolist())
    best, tokens = scores.topk(3)
    assert set(counts) == set(tokens.tolist())
    expected = 4000 * (best.double() / 0.5).softmax(0)
    assert chisquare([counts[token] for token in tokens.tolist()], expected).pvalue > 0.001


def test_a_ruled_out_token_is_never_drawn():
    scores = torch.tensor([-torch.inf, -1.0, -torch.inf]).expand(200, -1)
    assert Sampler(Sampling("0", 10, 10), range(200)).pick(scores, range(200)).eq(1).all()


def test_a_sample_depends_on_its_seed_and_not_on_its_batch(translator):
    texts = ["I see the cat.", "Where is he? We want it.", "", "Colourless ideas sleep."]
    together = translator.sample(texts, Sampling("1", 3, 10))
    assert together == [translator.sample([text], Sampling("1", 3, 10))[0] for text in texts]
    assert together != translator.sample(texts, Sampling("2", 3, 10))
    greedy = [r["translations"][0]["text"] for r in translator.translate(texts, "greedy")]
    assert translator.sample(texts, Sampling("1", 3, top_k=1)) == greedy
