"""The selected metrics of one set of pages against one group of real pages."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from odl_sdk.evaluation.boxes import Boxes, Floats, positions
from odl_sdk.evaluation.groups import Group
from odl_sdk.evaluation.matching import maximum_iou, pairing_score
from odl_sdk.evaluation.metrics import distributions, neatness
from odl_sdk.geometry import trimmed
from odl_sdk.pages import Page

# Torch, POT and scikit-learn take seconds to import, so each waits until its metric is asked for.
if TYPE_CHECKING:
    from odl_sdk.evaluation.metrics.feature_net import FeatureNet
    from odl_sdk.evaluation.metrics.ltsim import LtsimMmd

Scores = dict[str, Any]

FEWEST_TO_DETECT = 10
_REAL_DRAWS = 5


class Entry:
    """Pages that each stand for the real page at their place; None stands for a failure."""

    def __init__(self, pages: Sequence[Page | None]) -> None:
        self.places = [place for place, page in enumerate(pages) if page is not None]
        self._pages = [page for page in pages if page is not None]

    @cached_property
    def boxes(self) -> list[Boxes]:
        return [Boxes.of(page) for page in self._pages]

    @cached_property
    def trimmed_boxes(self) -> list[Boxes]:
        return [Boxes.of(trimmed(page)) for page in self._pages]


class Scorer:
    """Keeps what all rows of a group share. A metric is left out where there are too few pages for it."""

    def __init__(self, group: Group) -> None:
        self.group = group

    def scores(self, entry: Entry, metrics: Sequence[str]) -> Scores:
        scores: Scores = {}
        for metric in metrics if entry.places else ():
            if metric not in scores:
                scores |= getattr(self, f"_{metric}")(entry)
        return scores

    def _alignment(self, entry: Entry) -> Scores:
        return {"alignment": 100 * neatness.alignment(entry.boxes)}

    def _overlap(self, entry: Entry) -> Scores:
        return {"overlap": 100 * neatness.overlap(entry.boxes)}

    def _copies(self, entry: Entry) -> Scores:
        find = self.group.training.copy_finder
        return {"copies": float(np.mean(find(entry.trimmed_boxes)))} if find else {}

    def _iou(self, entry: Entry) -> Scores:
        truths = [self.group.boxes[place] for place in entry.places]
        return {"iou": float(np.mean(list(map(pairing_score, entry.boxes, truths))))}

    def _miou(self, entry: Entry) -> Scores:
        real = self.group.boxes
        matched = maximum_iou(entry.boxes, real)
        scores = {"miou_matched": len(matched) / len(entry.boxes)}
        if not matched.size:
            return scores
        scores["miou"] = float(matched.mean())
        samples = [[draw[place] for place in entry.places] for draw in self._draws]
        if floor := _pooled_miou(samples, real):
            scores |= {"miou_real": floor, "miou_ratio": scores["miou"] / floor}
        alike = [_with_equal_counts(entry.boxes, sample) for sample in samples]
        if floor := _pooled_miou([theirs for _, theirs in alike], real):
            scores["miou_ratio_alike"] = _pooled_miou([ours for ours, _ in alike], real) / floor
        return scores

    @cached_property
    def _draws(self) -> list[list[Boxes]]:
        pool = self.group.pool
        return [[pool[index][1] for index in self.group.sample(draw)] for draw in range(_REAL_DRAWS) if pool]

    def _detection(self, entry: Entry) -> Scores:
        from odl_sdk.evaluation.metrics.detection import blurred_traits, detection, giveaways

        if len(entry.places) < FEWEST_TO_DETECT:
            return {}
        generated = blurred_traits(entry.trimmed_boxes, self.group.rng("blur generated"))
        real = blurred_traits(self.group.boxes, self.group.rng("blur real"))[entry.places]
        pages = [self.group.pages[place] for place in entry.places]
        documents = [f"{page.source}/{page.doc}" if page.doc else str(i) for i, page in enumerate(pages)]
        is_split = len(set(documents)) > 1
        return {
            "detection": detection(generated, real, documents if is_split else list(map(str, entry.places))),
            "detection_folds_by": "document" if is_split else "page",
            "giveaways": giveaways(generated, real),
        }

    def _mmd(self, entry: Entry) -> Scores:
        # The real pages are in random order, so the first few are a fair sample.
        most = self.group.settings.mmd_pages
        if len(entry.places) < 2:
            return {}
        return {"mmd": self._ltsim_mmd(entry.boxes[:most], entry.places[:most])}

    @cached_property
    def _ltsim_mmd(self) -> "LtsimMmd":
        from odl_sdk.evaluation.metrics.ltsim import LtsimMmd

        return LtsimMmd(self.group.boxes[: self.group.settings.mmd_pages])

    def _fid(self, entry: Entry) -> Scores:
        if len(entry.places) <= distributions.NEIGHBOURS:
            return {}
        net, real, accuracy = self._feature_space
        generated = net.features(entry.boxes)
        density, coverage = distributions.density_and_coverage(generated, real)
        fid = distributions.frechet_distance(generated, real)
        return {"fid": fid, "density": density, "coverage": coverage, "fid_net_accuracy": accuracy}

    _density = _coverage = _fid

    @cached_property
    def _feature_space(self) -> tuple["FeatureNet", Floats, float]:
        from odl_sdk.evaluation.metrics.feature_net import FeatureNet

        group = self.group
        examples = [boxes for _, boxes in group.pool] or group.boxes
        net = FeatureNet.trained_on(examples, group.settings.fid_steps, group.settings.fid_width)
        return net, net.features(group.boxes), net.accuracy(group.boxes)


def _pooled_miou(sets: Sequence[Sequence[Boxes]], real: Sequence[Boxes]) -> float:
    scores = [score for pages in sets for score in maximum_iou(pages, real)]
    return float(np.mean(scores)) if scores else 0.0


def _with_equal_counts(a: Sequence[Boxes], b: Sequence[Boxes]) -> tuple[list[Boxes], list[Boxes]]:
    """Both sets, cut until they have equally many pages of each category count."""
    in_a, in_b = (positions(page.multiset for page in pages) for pages in (a, b))
    pairs = [pair for key, places in in_a.items() for pair in zip(places, in_b.get(key, ()), strict=False)]
    return [a[i] for i, _ in pairs], [b[j] for _, j in pairs]
