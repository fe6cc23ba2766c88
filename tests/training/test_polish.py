import numpy as np
import pytest
import torch

from odl_sdk import Generator
from odl_sdk.evaluation.boxes import Boxes
from odl_sdk.evaluation.matching import matched_iou
from odl_sdk.evaluation.tasks import request_for
from odl_sdk.pages import Page, Region
from odl_sdk.training.batches import Source, validation_batches
from odl_sdk.training.checkpoint import load_network, save_network
from odl_sdk.training.loop import Schedule, fit, nats_per_element
from odl_sdk.training.polish import Drill, Polish
from odl_sdk.training.rewards import Critic, typicality
from odl_sdk.training.rule_made import compose
from odl_sdk.training.sheet import Sheet


def slide(left, width=400):
    return Page(
        id="", doc_type="slide", width=1000, height=500, elements=[Region("text", (left, 100, width, 300))]
    )


def test_typicality_by_hand():
    left, right, half = (0, 0, 0.4, 1), (0.6, 0, 1, 1), (0, 0, 0.2, 1)
    answers, references = np.array([[left, right], [right, half]]), np.array([[left, right], [right, left]])
    assert typicality(answers, references, ["text", "text"]) == pytest.approx([1, 0.75])
    # Boxes of different categories are no partners.
    assert typicality(answers, references, ["image", "text"]) == pytest.approx([0.5, 0.375])


def test_the_critic_prefers_what_the_model_lacks():
    rng = np.random.default_rng(0)
    narrow, wide = (
        [Boxes.of(slide(0, width)) for width in rng.uniform(low, low + 200, 100)] for low in (100, 500)
    )
    odds = Critic(generated=narrow, real=wide, rng=rng).realism([narrow[0], wide[0]], rng)
    assert odds[0] < -2 and odds[1] > 2


def polished(tiny, state, stop_after=None):
    """The real pages are at the far left and right alike; only the drill says that left is right."""
    network, checks = load_network(tiny), []
    sources = [Source.of([Sheet.of(slide(left)) for left in (50, 550)], 1)]
    schedule = Schedule(24, positions=256, check_every=12)
    polish = Polish(network, [Drill([slide(50)] * 60, "sizes", 1, realism=0, typicality=300)], schedule)

    def on_check(average):
        checks.append(average)
        if len(checks) == stop_after:
            raise KeyboardInterrupt

    return fit(network, sources, {}, schedule, state, on_check, objective=polish)


def test_polishing_moves_pages_towards_the_reward_and_resumes_exactly(tiny, tmp_path):
    whole = polished(tiny, tmp_path / "whole")
    with pytest.raises(KeyboardInterrupt):
        polished(tiny, tmp_path / "resumed", stop_after=1)
    torch.testing.assert_close(polished(tiny, tmp_path / "resumed").state_dict(), whole.state_dict())

    save_network(whole, tmp_path / "model")
    requests = [request_for(slide(50), "sizes", np.random.default_rng(0))] * 200
    layouts = Generator(tmp_path / "model").sample_unmasked(requests, seed=0)
    left, right = (
        np.mean([matched_iou(Page.from_layout(a, ""), slide(x)) for a in layouts]) for x in (50, 550)
    )
    assert left > 2 * right


def test_polishing_learns_nothing_from_its_real_pages(tiny, tmp_path):
    sheet = compose("slide", np.random.default_rng(0))
    sources, schedule = [Source.of([sheet], 1)], Schedule(12, learning_rate=1e-3, positions=128)
    start = load_network(tiny)
    batches = validation_batches([sheet], start.config)
    polish = Polish(start, [Drill([slide(50)] * 60, "sizes", 1, realism=0, typicality=30)], schedule)
    held = fit(load_network(tiny), sources, {}, schedule, tmp_path / "held", objective=polish)
    taught = fit(load_network(tiny), sources, {}, schedule, tmp_path / "taught")
    before, after_polish, after_teaching = (nats_per_element(n, batches) for n in (start, held, taught))
    assert abs(after_polish - before) < 0.2 * (before - after_teaching)
