"""One model for a whole job, however many processes, machines and restarts it takes."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from odl_sdk.errors import ModelError
from odl_sdk.generator import Generator
from odl_sdk.model_folder import CONFIG, locate, read_config


def fingerprint(paths: Iterable[Path]) -> str:
    """Of the files' contents, so that moving them changes nothing."""
    whole = hashlib.sha256()
    for path in paths:
        with path.open("rb") as file:
            whole.update(hashlib.file_digest(file, "sha256").digest())
    return whole.hexdigest()[:16]


def _fingerprint_of(folder: Path) -> str:
    read_config(folder)
    return fingerprint([folder / CONFIG, *sorted(folder.glob("*.safetensors"))])


@dataclass(frozen=True)
class JobModel:
    """Names a model to workers, each of which loads it once."""

    name: str | None
    fingerprint: str

    @classmethod
    def named(cls, name: str | None = None) -> "JobModel":
        if name and Path(name).exists():
            name = str(Path(name).resolve())
        return cls(name, _fingerprint_of(locate(name)))

    def load(self) -> Generator:
        return _load(self)


@cache
def _load(model: JobModel) -> Generator:
    generator = Generator(model.name, threads=1)
    if _fingerprint_of(generator.folder) != model.fingerprint:
        raise ModelError(f"the model in {generator.folder} is not the one that this job started with")
    return generator
