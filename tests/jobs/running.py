"""Jobs as real processes, and a Ray cluster for them."""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

_CLUSTER = """
import sys
from ray.cluster_utils import Cluster

cluster = Cluster()
try:
    for _ in range(2):
        cluster.add_node(num_cpus=1, node_ip_address="127.0.0.1", include_dashboard=False)
    print("address", cluster.address, flush=True)
    sys.stdin.read()
finally:
    cluster.shutdown()
"""


def command(*words):
    return [sys.executable, "-m", "odl_sdk", *map(str, words)]


@contextmanager
def two_ray_nodes():
    """Yields the address of a cluster that speaks only on loopback, and the environment for its clients."""
    with tempfile.TemporaryDirectory() as home:
        # Even with usage statistics off, Ray's head asks cloud metadata services where it is unless this
        # file exists, and reports that statistics are off unless the report has no address.
        Path(home, "ray_bootstrap_config.yaml").write_text("{}")
        environment = os.environ | {
            "HOME": home,
            "RAY_TMPDIR": home,
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_USAGE_STATS_REPORT_URL": "",
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # on any system: this machine's address is loopback
            "RAY_raylet_start_wait_time_s": "60",  # for a busy machine
            "PYTHONDONTWRITEBYTECODE": "",  # A node dies if its agents take 15 seconds to import Ray.
        }
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen([sys.executable, "-c", _CLUSTER], env=environment, **pipes) as cluster:
            yield next(line.split()[1] for line in cluster.stdout if line.startswith("address ")), environment


@contextmanager
def killed_when(condition, *words):
    """Yields the job's process once `condition` holds, and then kills it without warning."""
    with subprocess.Popen(command(*words)) as job:
        try:
            while not condition():
                assert job.poll() is None, "the job ended before it could be killed"
                time.sleep(0.005)
            yield job
        finally:
            job.kill()


def progress_bytes(folder):
    path = folder / "progress.sqlite"
    return path.stat().st_size if path.exists() else 0
