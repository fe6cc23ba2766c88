"""Scoring methods and sets of layouts against real pages, beside the baselines."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property

from tqdm import tqdm

from odl_sdk.errors import DataError, OdlError
from odl_sdk.evaluation.gallery import save_sheet
from odl_sdk.evaluation.groups import Group, TrainingSet, groups_of
from odl_sdk.evaluation.layout_files import flaw
from odl_sdk.evaluation.methods import Answer, Job, Method, noisy_input
from odl_sdk.evaluation.report import Report, Row
from odl_sdk.evaluation.scoring import Entry, Scorer, Scores
from odl_sdk.evaluation.settings import BASELINES, Settings
from odl_sdk.files import PathLike
from odl_sdk.layout import Layout
from odl_sdk.pages import Page

# A row's task, method and pages, and what it says besides the metrics.
Contender = tuple[str | None, str, Sequence[Page | None], Row]


class Evaluation:
    """Real pages to score against. It keeps its indexes, nets and baselines, so later runs are quick.

    Without `training` pages there is no figure for copies, and no baseline that is made of them.
    """

    def __init__(
        self, pages: Iterable[Page], training: Iterable[Page] = (), settings: Settings | None = None
    ):
        self.settings = settings or Settings()
        groups = groups_of(list(pages), TrainingSet(list(training)), self.settings)
        self._tables = [_GroupTable(group) for group in groups]

    def jobs(self) -> list[Job]:
        """Every request that a method is given, in order."""
        return [table.group.job(task) for table in self._tables for task in self.settings.tasks]

    def run(
        self,
        methods: Mapping[str, Method] | None = None,
        *,
        layouts: Mapping[str, Sequence[Layout]] | None = None,
        gallery: PathLike | None = None,
    ) -> Report:
        """Scores `methods` on each task, and sets of `layouts` that answer no request of ours, by name."""
        methods, layouts = methods or {}, layouts or {}
        for name in BASELINES:
            if name in methods or name in layouts:
                raise DataError(f"{name!r} is the name of a baseline")
        rows = []
        for table in tqdm(self._tables, desc="evaluating", unit="type", leave=False, disable=None):
            group = table.group
            for task, name, pages, facts in table.contenders(methods, layouts):
                row = {"type": group.name, "task": task, "method": name, "pages": len(pages)}
                rows.append(row | facts | table.scores(task, name, pages))
                if gallery is not None:
                    save_sheet(gallery, f"{group.name} {task or ''} {name}", pages, group.pages)
        return Report(self.settings, rows)


class _GroupTable:
    """The rows of one group."""

    def __init__(self, group: Group) -> None:
        self.group = group
        self._scorer = Scorer(group)
        self._baseline_scores: dict[tuple[str, tuple[str, ...]], Scores] = {}

    def contenders(
        self, methods: Mapping[str, Method], sets: Mapping[str, Sequence[Layout]]
    ) -> Iterator[Contender]:
        group, settings = self.group, self.group.settings
        for name in ("real", "sample", "reuse"):
            if name in settings.baselines and name in self._baselines:
                yield None, name, self._baselines[name], {}
        for name, layouts in sets.items():
            mine = [layout for layout in layouts if layout.doc_type.lower() == group.doc_type]
            # No more than there are real pages: most metrics change with the size of a set.
            chosen = group.rng("layouts").permutation(len(mine))[: len(group.pages)]
            if mine:
                pages, facts = _pages_of([mine[index] for index in chosen])
                # Nothing says how many requests lay behind a set, so it has no share answered.
                facts = facts if None in pages else {}
                if strangers := group.strange_categories(mine):
                    facts["unknown_categories"] = strangers
                yield None, name, pages, facts
        for task in settings.tasks if methods else ():
            if task == "refinement" and "noisy" in settings.baselines:
                yield task, "noisy", self._baselines["noisy"], {}
            for name, method in methods.items():
                answers = method(group.job(task))
                if len(answers) != len(group.pages):
                    raise OdlError(f"{name} gave {len(answers)} answers to {len(group.pages)} requests")
                yield task, name, *_pages_of(answers)

    def scores(self, task: str | None, name: str, pages: Sequence[Page | None]) -> Scores:
        """The selected metrics, and the baselines' figures that they are judged by."""
        metrics = [metric for metric in self.group.settings.metrics if task or metric != "iou"]
        if name == "real":
            metrics = [metric for metric in metrics if metric in ("copies", "alignment", "overlap")]
        if name in BASELINES:
            return self._baseline(name, *metrics)
        entry = Entry(pages)
        scores = self._scorer.scores(entry, metrics)
        if "detection" in scores and "reuse" in self._baselines:
            reuse = self._baseline("reuse", "detection")["detection"]
            scores |= {"detection_reuse": reuse, "detection_excess": scores["detection"] - max(reuse, 0.5)}
        if "copies" in scores:
            scores["copies_real"] = self._baseline("real", "copies")["copies"]
        if "iou" in scores and task == "refinement":
            inputs = [page and noisy for page, noisy in zip(pages, self._baselines["noisy"], strict=True)]
            before = self._scorer.scores(Entry(inputs), ["iou"])["iou"]
            scores |= {"iou_noisy": before, "iou_gain": scores["iou"] - before}
        return scores

    @cached_property
    def _baselines(self) -> dict[str, Sequence[Page | None]]:
        group = self.group
        pages: dict[str, Sequence[Page | None]] = {"real": group.as_labelled}
        pages["noisy"], _ = _pages_of(noisy_input(group.job("refinement")))
        if group.pool:
            pages["sample"] = [group.pool[index][0] for index in group.sample()]
            pages["reuse"] = [group.pool[index][0] for index in group.closest()]
        return pages

    def _baseline(self, name: str, *metrics: str) -> Scores:
        if (name, metrics) not in self._baseline_scores:
            self._baseline_scores[name, metrics] = self._scorer.scores(Entry(self._baselines[name]), metrics)
        return self._baseline_scores[name, metrics]


def _pages_of(answers: Sequence[Answer]) -> tuple[list[Page | None], Row]:
    """The answers as pages, and an account of the failures among them."""
    pages: list[Page | None] = []
    failures: list[Exception] = []
    for answer in answers:
        if isinstance(answer, Layout) and (reason := flaw(answer)):
            answer = DataError(reason)
        if isinstance(answer, Exception):
            failures.append(answer)
        pages.append(None if isinstance(answer, Exception) else Page.from_layout(answer, str(len(pages))))
    facts: Row = {"answered": 1 - len(failures) / len(answers)}
    if failures:
        facts |= {
            "failures": dict(Counter(type(e).__name__ for e in failures)),
            "first_failure": str(failures[0]),
        }
    return pages, facts
