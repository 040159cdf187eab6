"""Run a derivata command on a Dask cluster started on this machine: `make verify-cluster`."""

import subprocess
import sys

from distributed import LocalCluster

if __name__ == "__main__":
    with LocalCluster(threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
        command = [sys.executable, "-m", "derivata", *sys.argv[1:], "--scheduler", cluster.scheduler_address]
        status = subprocess.run(command, check=False).returncode
    sys.exit(status)
