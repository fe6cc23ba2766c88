import numpy as np
import pytest

from odl_sdk.training.augment import varied, warped
from odl_sdk.training.rule_made import compose


@pytest.mark.parametrize("seed", range(20))
def test_warping_moves_edges_and_keeps_their_order(seed):
    rng = np.random.default_rng(seed)
    sheet = compose("newspaper", rng)
    after = warped(sheet, 0.02, rng).boxes
    assert not np.allclose(after, sheet.boxes) and after.min() >= 0 and after.max() <= 1
    for axis in (0, 1):
        old, new = sheet.boxes[:, axis::2].ravel(), after[:, axis::2].ravel()
        assert (np.diff(new[old.argsort()]) >= 0).all()
        assert (new[:, None] == new)[old[:, None] == old].all()


@pytest.mark.parametrize("seed", range(20))
def test_a_varied_page_keeps_its_margins(seed):
    rng = np.random.default_rng(seed)
    sheet = compose("magazine", rng)
    assert varied(sheet, 1, rng).extent == pytest.approx(sheet.extent)
