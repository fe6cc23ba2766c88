"""Seeds for the rows of a batch or a job."""

from hashlib import blake2b


def row_seed(seed: int, row: int) -> int:
    """A hash, not a sum, so that batches with neighbouring seeds share no rows. It is below 2^53."""
    return int.from_bytes(blake2b(b"%d %d" % (seed, row), digest_size=8).digest()) >> 11
