"""Each metric on cases worked out by hand. Pages are 100 x 100."""

import math
from itertools import permutations

import numpy as np
import pytest
from evaluation.drawn import column_pages, page
from pytest import approx
from scipy.optimize import linprog

from odl_sdk.evaluation.boxes import Boxes
from odl_sdk.evaluation.matching import matched_iou, maximum_iou, pairing_score
from odl_sdk.evaluation.metrics.copies import CopyFinder
from odl_sdk.evaluation.metrics.detection import blurred_traits, detection, giveaways
from odl_sdk.evaluation.metrics.distributions import density_and_coverage, frechet_distance
from odl_sdk.evaluation.metrics.feature_net import FeatureNet
from odl_sdk.evaluation.metrics.ltsim import LtsimMmd, transport_costs
from odl_sdk.evaluation.metrics.neatness import alignment, overlap
from odl_sdk.evaluation.metrics.traits import TRAIT_NAMES, traits


def boxes(*elements):
    return Boxes.of(page(*elements))


def strip(width, category="text"):
    """Two of these have an IoU of the lesser width over the greater."""
    return boxes((category, 0, 0, width, 10))


def columns(count, seed):
    return [Boxes.of(real) for real in column_pages(count, seed)]


def shaken(pages, noise, seed=0):
    rng = np.random.default_rng(seed)
    return [Boxes(one.labels, one.edges + rng.normal(0, noise, one.edges.shape)) for one in pages]


def test_alignment():
    # Left edges 2 apart for the first two; the third's nearest line is the second's right edge, 48 away.
    three = boxes(("text", 10, 0, 20, 10), ("text", 12, 20, 40, 6), ("text", 80, 90, 20, 10))
    expected = (-2 * math.log(0.98) - math.log(1 - 0.48)) / 3
    assert alignment([three]) == approx(expected)
    # Lone and empty pages score 0, and change nothing for a longer page beside them.
    assert alignment([three, strip(10), boxes()]) == approx(expected / 3)


def test_alignment_compares_like_with_like():
    corner_to_corner = boxes(("text", 0, 0, 10, 10), ("text", 10, 10, 10, 10))
    assert alignment([corner_to_corner]) == approx(-math.log(0.9))


def test_overlap():
    # 100 shared: a quarter of the first, and all of the second. The third has no area.
    nested = boxes(("image", 0, 0, 20, 20), ("text", 5, 5, 10, 10), ("text", 1, 1, 0, 5))
    assert overlap([nested]) == approx((0.25 + 1) / 3)
    assert overlap([nested, strip(10), boxes()]) == approx((0.25 + 1) / 9)


def test_matched_iou_pairs_within_categories_and_counts_the_unpaired():
    a = page(("text", 0, 0, 40, 10), ("title", 0, 50, 10, 10))
    assert matched_iou(a, page(("title", 0, 50, 10, 10), ("text", 0, 0, 10, 10))) == approx((0.25 + 1) / 2)
    assert matched_iou(a, page(("title", 0, 0, 40, 10), ("text", 0, 50, 10, 10))) == 0
    assert matched_iou(a, page(("text", 0, 0, 80, 20), size=(200, 200))) == approx(0.5)
    assert (matched_iou(a, page()), matched_iou(page(), page())) == (0, 1)


def test_matched_iou_is_not_greedy():
    # Taking the best pair first, 40 with 50, would leave 20 with 80: 0.8 + 0.25 against 0.5 + 0.625.
    a, b = (page(*[("text", 0, 0, width, 10) for width in widths]) for widths in ((40, 80), (50, 20)))
    assert matched_iou(a, b) == approx((0.5 + 0.625) / 2)


def test_maximum_iou_with_unequal_groups():
    generated = [strip(10), strip(80), strip(50, "image"), strip(50, "table")]
    real = [strip(40), strip(100), strip(20), strip(25, "image")]
    # 10 with 20, 80 with 100, the images with each other; the table has no partner.
    assert sorted(maximum_iou(generated, real)) == approx([0.5, 0.5, 0.8])
    assert sorted(maximum_iou(real, generated)) == approx([0.5, 0.5, 0.8])
    assert maximum_iou([strip(10)], [strip(10, "image")]).size == 0


def test_maximum_iou_equals_trying_every_pairing():
    alike = [one for one in columns(80, seed=0) if one.multiset == ("text",) * 3 + ("title",)]
    generated, real = alike[:3], alike[3:8]
    best = max(sum(map(pairing_score, generated, order)) for order in permutations(real, 3))
    assert maximum_iou(generated, real).sum() == approx(best)


def test_frechet_distance():
    cross = np.array([[1.0, 0], [-1, 0], [0, 1], [0, -1]])
    # Means 5 apart. Variances are 2/3 against 6 and 2/3: (sqrt(6) - sqrt(2/3))^2 = 8/3.
    assert frechet_distance(cross * [3, 1] + [3, 4], cross) == approx(25 + 8 / 3)
    # Singular and at right angles, so the cross term is 0 and each trace is 4.
    assert frechet_distance(np.array([[1.0, 1], [-1, -1]]), np.array([[1.0, -1], [-1, 1]])) == approx(8)
    assert frechet_distance(cross, cross) == approx(0, abs=1e-9)


def test_density_and_coverage():
    real = np.array([[0.0], [1], [3], [10]])
    # With k = 2 the radii are 3, 2, 3 and 9. The point 0.5 lies in three balls, and 50 in none.
    assert density_and_coverage(np.array([[0.5], [50]]), real, neighbours=2) == approx((3 / 4, 3 / 4))


def test_ltsim_transport():
    left, right = ("text", 0, 0, 10, 10), ("text", 30, 0, 10, 10)
    others = [boxes(left), boxes(("image", *left[1:])), boxes(right), boxes(left, right), boxes()]
    # Apart, GIoU is -1/2, which costs (1 + 1/2) / 4. With both boxes, half of the mass moves that far.
    assert transport_costs(boxes(left), others) == approx([0, 0.5, 0.375, 0.1875, 1])
    assert transport_costs(boxes(), [boxes(), boxes(left)]) == approx([0, 1])


def test_ltsim_transport_equals_a_linear_program():
    by_length = {len(one): one for one in columns(10, seed=0)}
    a, b = by_length[4], by_length[7]
    singles = [[Boxes(one.labels[[i]], one.edges[[i]]) for i in range(len(one))] for one in (a, b)]
    costs = np.array([transport_costs(single, singles[1]) for single in singles[0]])
    sums = np.vstack([np.kron(np.eye(4), np.ones(7)), np.kron(np.ones(4), np.eye(7))])
    best = linprog(costs.ravel(), A_eq=sums, b_eq=[1 / 4] * 4 + [1 / 7] * 7).fun
    assert transport_costs(a, [b]) == approx([best])


def test_ltsim_mmd_leaves_out_self_pairs():
    text, image, table = (strip(10, category) for category in ("text", "image", "table"))
    # Any two that differ are 0.5 apart, which is the scale too: the kernel is 1 or 1/e.
    mmd, far = LtsimMmd([text, image]), 1 / math.e
    assert mmd([table, table]) == approx(1 + far - 2 * far)
    assert mmd([text, image]) == approx(far + far - 2 * (1 + far) / 2)
    assert mmd([text, image], origins=[0, 1]) == approx(0)


def test_copies_are_above_nine_tenths():
    ten = [("text", 10 * i, 50, 8, 8) for i in range(10)]
    find = CopyFinder([strip(100), boxes(*ten), boxes()])
    extra = ("image", 0, 0, 5, 5)
    suspects = [strip(91), strip(89), strip(100, "image"), boxes(*ten, extra), boxes(*ten[:8]), boxes()]
    assert find(suspects) == [True, False, False, True, False, False]


def test_copies_equal_comparing_every_pair():
    long = [Boxes.of(page(*(e for one in column_pages(3, seed) for e in flat(one)))) for seed in range(15)]
    training = columns(40, seed=0) + long
    cut = [Boxes(one.labels[1:], one.edges[1:]) for one in long]
    pages = shaken(training, 0.006) + shaken(cut, 0.002)
    expected = [any(pairing_score(one, other) > 0.9 for other in training) for one in pages]
    assert 10 < sum(expected) < len(pages) - 10
    assert CopyFinder(training)(pages) == expected


def flat(one):
    return [(region.category, *(number / 8 for number in region.bbox)) for region in one.elements]


def test_traits():
    two_columns = boxes(("title", 10, 5, 80, 10), ("text", 10, 20, 30, 60), ("text", 50, 25, 41, 25))
    row = dict(zip(TRAIT_NAMES, traits([boxes(), two_columns])[1], strict=True))
    expected = {
        "left margin": 0.1,
        "right margin": 0.09,
        "bottom margin": 0.2,
        "fill": 0.08 + 0.18 + 0.1025,
        "median height": 0.25,
        "mean text width": 0.355,
        "mean image width": -1,
        "shared left": 2 / 3,
        "nearly shared right": 2 / 3,
        "least gap below": 0.05,
        "greatest gap below": 0.05,
        "least gap to the right": 0.1,
        "boxes with a gap below": 1 / 3,
        "fill of row 1, column 1": 15 * (10 + 5) / 625,
    }
    assert {name: row[name] for name in expected} == approx(expected)


@pytest.mark.parametrize(("noise", "low", "high"), [(0, 0.4, 0.6), (0.02, 0.95, 1)])
def test_detection_is_chance_for_pages_of_one_kind(noise, low, high):
    rng = np.random.default_rng(0)
    real, generated = columns(150, seed=1), shaken(columns(150, seed=2), noise)
    documents = [str(index // 2) for index in range(150)]
    assert low <= detection(blurred_traits(generated, rng), blurred_traits(real, rng), documents) <= high


def test_detection_cannot_learn_a_document_by_heart():
    # Each document has a value of its own on either side, which tells nothing about any other document.
    rng = np.random.default_rng(0)
    generated, real = (np.repeat(rng.random((30, 3)), 10, axis=0) for _ in range(2))
    assert detection(generated, real, [str(index // 10) for index in range(300)]) < 0.65
    assert detection(generated, real, [str(index) for index in range(300)]) > 0.9


def test_giveaways_name_what_differs():
    real = traits(columns(30, seed=1))
    generated = real.copy()
    generated[:, TRAIT_NAMES.index("top margin")] = 0.5
    assert giveaways(generated, real)[0].startswith("top margin: distance 1.00, quartiles 0.500 0.500 0.500")


def test_the_feature_net_learns_geometry_and_ignores_order_and_batch():
    training, real, other = columns(200, seed=0), columns(80, seed=1), columns(80, seed=2)
    net = FeatureNet.trained_on(training, steps=80, width=32)
    assert net.accuracy(real) > 0.8
    clean, noisy = (
        frechet_distance(net.features(x), net.features(real)) for x in (other, shaken(other, 0.05))
    )
    assert noisy > 5 * clean
    backwards = Boxes(real[0].labels[::-1], real[0].edges[::-1])
    assert net.features([backwards])[0] == approx(net.features(real)[0], abs=1e-4)
    assert np.isfinite(net.features([boxes(), strip(10, "unheard of")])).all()
