"""An evaluation's results, as JSON and as Markdown."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from odl_sdk.evaluation.settings import BASELINES, Settings
from odl_sdk.evaluation.tasks import PAPER_NAMES

Row = dict[str, Any]

# Heading and number format of each column.
_COLUMNS = {
    "type": ("Type", ""),
    "task": ("Task", ""),
    "method": ("Method", ""),
    "pages": ("Pages", "d"),
    "answered": ("Answered", ".1%"),
    "detection": ("Detection", ".3f"),
    "detection_reuse": ("Reuse's", ".3f"),
    "detection_excess": ("Excess", "+.3f"),
    "copies": ("Copies", ".1%"),
    "copies_real": ("Real pages'", ".1%"),
    "iou": ("IoU", ".3f"),
    "iou_noisy": ("Noisy input's", ".3f"),
    "iou_gain": ("Gain", "+.3f"),
    "miou": ("mIoU", ".3f"),
    "miou_matched": ("Matched", ".0%"),
    "miou_real": ("Real against real", ".3f"),
    "miou_ratio": ("Ratio", ".2f"),
    "miou_ratio_alike": ("Ratio, alike", ".2f"),
    "fid": ("FID", ".2f"),
    "density": ("Density", ".2f"),
    "coverage": ("Coverage", ".2f"),
    "mmd": ("LTSim-MMD", ".4f"),
    "alignment": ("Alignment x100", ".3f"),
    "overlap": ("Overlap x100", ".2f"),
}
_NAMES = ("type", "task", "method")
_COMPARISONS = (
    *("detection_reuse", "detection_excess", "copies_real", "iou_noisy", "iou_gain"),
    *("miou_real", "miou_ratio", "miou_ratio_alike"),
)
_SUMMARY = (*_NAMES, "answered", "detection", "copies", "iou", "miou", *_COMPARISONS)
_WEAK_NET = 0.65


@dataclass(frozen=True)
class Report:
    """A row for each type, task and method; docs/evaluation.md explains the keys."""

    settings: Settings
    rows: list[Row]

    def row(self, type: str, method: str, task: str | None = None) -> Row:
        return {tuple(row[name] for name in _NAMES): row for row in self.rows}[type, task, method]

    def to_json(self) -> str:
        report = {"format": 1, "settings": asdict(self.settings), "rows": self.rows}
        return json.dumps(report, indent=1, ensure_ascii=False, allow_nan=False) + "\n"

    def to_markdown(self) -> str:
        """Every row's metrics, then each method beside the baselines that it is judged by, then notes."""
        parts = [_table(self.rows, [key for key in _COLUMNS if key not in _COMPARISONS])]
        judged = [row for row in self.rows if row["method"] not in BASELINES]
        if any(key in row for row in judged for key in _COMPARISONS):
            parts.append(_table(judged, [key for key in _COLUMNS if key in _SUMMARY]))
        parts.append([f"- {_plain(note)}" for note in dict.fromkeys(self._notes())])
        return "\n\n".join("\n".join(lines) for lines in parts if lines) + "\n"

    def _notes(self) -> Iterator[str]:
        for row in self.rows:
            if row.get("detection_folds_by") == "page":
                yield f"{row['type']}: the pages are of one document, so detection's folds are split by page."
            if (accuracy := row.get("fid_net_accuracy", 1)) < _WEAK_NET:
                yield f"{row['type']}: FID says little, as its net spots only {accuracy:.0%} of noisy pages."
            if strangers := row.get("unknown_categories"):
                names = ", ".join(map(repr, strangers[:10]))
                yield f"{row['type']}: {row['method']} has categories that match no real page's: {names}."
            if row.get("answered") == 0:
                yield f"{row['type']}: {row['method']} answered nothing: {row['first_failure']}"


def _table(rows: Sequence[Row], keys: Sequence[str]) -> list[str]:
    """Padded, so that it reads in a terminal too. Columns with no figure are left out."""
    columns = []
    for key in keys:
        heading, form = _COLUMNS[key]
        if key in _NAMES or any(key in row for row in rows):
            cells = [_cell(key, row.get(key), form) for row in rows]
            width = max(map(len, [heading, "---", *cells]))
            pad, rule = (str.ljust, "-" * width) if key in _NAMES else (str.rjust, ":".rjust(width, "-"))
            columns.append([pad(text, width) for text in (heading, rule, *cells)])
    return [f"| {' | '.join(line)} |" for line in zip(*columns, strict=True)]


def _cell(key: str, value: Any, form: str) -> str:
    if value is None:
        return ""
    return PAPER_NAMES[value] if key == "task" else _plain(format(value, form))


def _plain(text: str) -> str:
    """Names come from users' files, and must stay text."""
    return re.sub(r"[\\|<>\[\]`*&]", r"\\\g<0>", " ".join(text.split()))
