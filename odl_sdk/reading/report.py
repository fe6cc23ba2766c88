"""The table that `odl evaluate --reading` prints."""

import json
from collections.abc import Iterable
from pathlib import Path

from odl_sdk.errors import DataError
from odl_sdk.files import PathLike
from odl_sdk.pages import page_files
from odl_sdk.reading.evaluation import evaluate
from odl_sdk.reading.model import SHIPPED
from odl_sdk.reading.questions import read_questions

# As its paper reports them: 7 billion weights, trained on none of these sets, and asked its own questions.
_LAYOUTLLM = {"cord": 63.10, "sroie": 72.12, "funsd": 79.98}
_NOTE = "LayoutLLM's are its paper's scores. It never trained on CORD or SROIE; the shipped model did."
_COLUMNS = {
    "questions": "Questions",
    "anls": "ANLS",
    "key_rule": "Key rule",
    "layoutllm": "LayoutLLM",
    "without_area": "No area step",
    "everyday": "Everyday wording",
    "same_as_templates": "Those as templates",
    "empty": "Wrongly empty, %",
    "declined": "Rightly empty, %",
}


class Report:
    """Scores for each file of pages with questions, or for the first `limit` pages of each."""

    def __init__(self, paths: Iterable[PathLike], model: PathLike | None, limit: int | None) -> None:
        if limit is not None and limit < 1:
            raise DataError(f"the limit must be at least 1, not {limit}")
        self.rows: dict[Path, dict[str, float]] = {}
        for path in page_files(paths):
            pages = [page for page in read_questions(path) if page.questions][:limit]
            if not pages:
                raise DataError(f"{path}: holds no question")
            self.rows[path] = evaluate(pages, Path(model or SHIPPED))
            if pages[0].source in _LAYOUTLLM:
                self.rows[path]["layoutllm"] = _LAYOUTLLM[pages[0].source]

    def to_json(self) -> str:
        return json.dumps([{"file": str(path)} | row for path, row in self.rows.items()], indent=1) + "\n"

    def to_markdown(self) -> str:
        lines = [["Pages", *_COLUMNS.values()], ["---"] * (1 + len(_COLUMNS))]
        for path, row in self.rows.items():
            scores = (f"{row[name]:.2f}" if name in row else "" for name in list(_COLUMNS)[1:])
            lines.append([path.name, str(row["questions"]), *scores])
        table = "".join(f"| {' | '.join(cells)} |\n" for cells in lines)
        return f"{table}\n{_NOTE}\n"
