"""Running a job to its end, from wherever it stopped."""

from collections.abc import Generator, Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path

from tqdm import tqdm

from odl_sdk.errors import needs_extra
from odl_sdk.files import PathLike, replacing
from odl_sdk.jobs import local
from odl_sdk.jobs.job import Job, Outcome, Part, Summary
from odl_sdk.jobs.ledger import FAILURES, Ledger, Manifest, opened


def run(
    job: Job, folder: PathLike, *, seed: int | None = None, workers: int | None = None, ray: str | None = None
) -> Summary:
    """Does the parts that `folder` lacks, on `workers` local processes or the cluster at the address `ray`.

    Without a `seed`, a new job draws one and a resumed job keeps its own.
    """
    folder = Path(folder).absolute()
    with opened(folder, job, seed) as ledger:
        manifest = ledger.manifest
        if manifest.finished:
            return manifest.finished
        done = ledger.starts()

        def size(start: int) -> int:
            return min(manifest.part_size, job.total - start)

        with (
            tqdm(total=job.total, initial=sum(map(size, done)), unit="row", disable=None) as bar,
            closing(_outcomes(job, _parts(job, manifest, done), folder, workers, ray)) as outcomes,
        ):
            for outcome in outcomes:
                ledger.add(outcome)
                bar.update(size(outcome.start))
        return _finish(job, ledger, folder)


def _parts(job: Job, manifest: Manifest, done: set[int]) -> Iterator[Part]:
    rows = iter(job.rows)
    for start in range(0, job.total, manifest.part_size):
        part = Part(start, list(islice(rows, manifest.part_size)), manifest.seed)
        if start not in done:
            yield part


def _outcomes(
    job: Job, parts: Iterator[Part], folder: Path, workers: int | None, ray: str | None
) -> Generator[Outcome, None, None]:
    if ray is None:
        return local.outcomes(job.work, parts, folder, workers, job.total)
    with needs_extra("ray"):
        from odl_sdk.jobs import cluster
    return cluster.outcomes(job.work, parts, folder, ray)


def _finish(job: Job, ledger: Ledger, folder: Path) -> Summary:
    for place in (folder, *(folder / name for name in job.outputs)):
        for leftover in place.glob(f".{'[0-9a-f]' * 32}.partial*"):  # of `replacing`, in a killed run
            leftover.unlink()
    job.gather(ledger.lines("records"), folder)
    with replacing(folder / FAILURES) as scratch, scratch.open("wb") as file:
        file.writelines(ledger.lines("failures"))
    failed = sum(1 for _ in ledger.lines("failures"))
    ledger.manifest.finished = summary = Summary(job.total, failed, ledger.manifest.seed)
    ledger.save()
    return summary
