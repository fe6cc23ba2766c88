"""Large jobs that survive being killed: a `Job` is cut into parts, which `run` shares out and records."""

from odl_sdk.jobs.job import Job, Part, Summary
from odl_sdk.jobs.runner import run

__all__ = ["Job", "Part", "Summary", "run"]
