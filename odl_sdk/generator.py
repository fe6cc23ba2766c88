"""Generating layouts: one at a time, or in batches on every core."""

import os
from collections.abc import Iterable, Mapping
from typing import Any, Literal, overload

from odl_sdk import _core
from odl_sdk.compiler import Compiler
from odl_sdk.constraints import Constraints, Request, parse
from odl_sdk.crew import Crew
from odl_sdk.engines.loading import load_engines
from odl_sdk.errors import ConstraintError, ModelError, OdlError
from odl_sdk.files import PathLike
from odl_sdk.layout import Layout
from odl_sdk.model_folder import locate, read_config
from odl_sdk.seeds import row_seed

_QUICK_CANDIDATES = 16  # more take long enough to need a worker thread, which Ctrl-C can stop
_ROWS_PER_CHUNK = 4  # times an engine's rows: enough to refill them, few enough to share out evenly


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Generator:
    """A loaded model. Threads may share one, and it survives fork and pickling.

    `model` is a folder or a Hugging Face name, and by default the shipped model.
    `threads` is how many a batch uses, and by default one a core.
    """

    def __init__(
        self, model: PathLike | None = None, *, device: str = "cpu", threads: int | None = None
    ) -> None:
        if threads is not None and not (hasattr(threads, "__index__") and threads >= 1):
            raise ModelError(f"threads: expected a whole number from 1, got {threads!r}")
        self.folder = locate(model).resolve()
        self.config = read_config(self.folder)
        self.device = device
        self.threads = int(threads or available_cores())
        self._compiler = Compiler(self.config)
        self._engines = load_engines(self.folder, self.config, device)
        # Popping and appending are atomic, so there is no lock for a forked child to inherit.
        self._idle: list[_core.Engine] = []

    def __getstate__(self) -> dict[str, Any]:
        return {"model": self.folder, "device": self.device, "threads": self.threads}

    def __setstate__(self, state: dict[str, Any]) -> None:
        Generator.__init__(self, **state)

    @property
    def doc_types(self) -> dict[str, list[str]]:
        """Each type's usual categories."""
        return {name: list(usual.categories) for name, usual in self.config.doc_types.items()}

    @property
    def parameters(self) -> int:
        return self.config.parameters

    def usual_page(self, doc_type: str) -> tuple[float, float]:
        return self.config.doc_types[self._compiler.doc_type(doc_type)].page

    def generate(self, constraints: Request, **sampling: Any) -> Layout:
        """A layout that meets every constraint. Keywords override `seed`, `temperature` and `candidates`."""
        parsed = parse(constraints, **sampling)
        result: Layout | OdlError
        if parsed.candidates > _QUICK_CANDIDATES:
            (result,) = self._run([parsed], {}, stop_at_error=False, masked=True)
        else:
            batch = _core.Batch([self._compiler.compile(parsed)], True)
            self._work(batch, 1)
            result = self._compiler.result(parsed, batch, 0)
        if isinstance(result, OdlError):
            raise result
        return result

    @overload
    def generate_batch(
        self, requests: Iterable[Request], *, errors: Literal["raise"] = ..., **sampling: Any
    ) -> list[Layout]: ...
    @overload
    def generate_batch(
        self, requests: Iterable[Request], *, errors: Literal["return"], **sampling: Any
    ) -> list[Layout | OdlError]: ...
    def generate_batch(
        self, requests: Iterable[Request], *, errors: str = "raise", **sampling: Any
    ) -> list[Any]:
        """One layout a request, in order. With `errors="return"`, a failed request's place holds its error.

        With a `seed`, each row's comes from it and the row's index; without, a request keeps its own.
        """
        if errors not in ("raise", "return"):
            raise ConstraintError(f'errors: expected "raise" or "return", got {errors!r}')
        return self._run(requests, sampling, stop_at_error=errors == "raise", masked=True)

    def paginate(self, constraints: Request, **sampling: Any) -> list[Layout]:
        """Flows the request's elements, in order, over as many pages as they need."""
        from odl_sdk.pagination import paginate

        return paginate(self, constraints, **sampling)

    def sample_unmasked(self, requests: Iterable[Request], **sampling: Any) -> list[Layout]:
        """The model's own pages, which may overlap and break constraints: a baseline for evaluation."""
        return self._run(requests, sampling, stop_at_error=True, masked=False)

    def _work(self, batch: _core.Batch, rows: int) -> None:
        try:
            engine = self._idle.pop()
        except IndexError:
            engine = self._engines.make()
        batch.work(engine, rows)
        self._idle.append(engine)

    def _run(
        self, requests: Iterable[Request], sampling: dict[str, Any], stop_at_error: bool, masked: bool
    ) -> list[Any]:
        if isinstance(requests, Mapping | Constraints | str) or not isinstance(requests, Iterable):
            raise ConstraintError("requests: expected a list of requests")
        pending = list(requests)
        seed = parse({"doc_type": ""}, **sampling).seed
        results: list[Layout | OdlError | None] = [None] * len(pending)
        size = max(1, min(_ROWS_PER_CHUNK * self._engines.rows, -(-len(pending) // self.threads)))
        rows = range(len(pending))
        crew = Crew([rows[start : start + size] for start in rows[::size]], self.threads)

        def run_chunk(indices: range) -> None:
            parsed, compiled = {}, []
            for index in indices:
                options = sampling if seed is None else sampling | {"seed": row_seed(seed, index)}
                try:
                    constraints = parse(pending[index], **options)
                    compiled.append(self._compiler.compile(constraints))
                    parsed[index] = constraints
                except ConstraintError as error:
                    results[index] = error
            batch = _core.Batch(compiled, masked)
            with crew.watching(batch):
                self._work(batch, min(self._engines.rows, len(compiled)))
            for place, (index, constraints) in enumerate(parsed.items()):
                results[index] = self._compiler.result(constraints, batch, place)
            if stop_at_error and any(isinstance(results[index], OdlError) for index in indices):
                crew.stop()

        crew.run(run_chunk)
        for index, result in enumerate(results if stop_at_error else []):
            if isinstance(result, OdlError):
                result.args = (f"request {index}: {result}",)
                raise result
        return results
