"""A Ray cluster of two nodes on loopback. Neither starts in the study's folder or shares its cache."""

import os
import signal
import socket
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import psutil
import pytest

# Without these, Ray looks for an outward address and for a cloud's metadata service, whatever its usage settings.
ON_LOOPBACK = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0", "RAY_USAGE_STATS_ENABLED": "0"}
CLUSTER_FILE = "ray_bootstrap_config.yaml"


@dataclass
class Cluster:
    address: str
    nodes: list[subprocess.Popen]
    homes: list[Path]

    @property
    def environment(self):
        return {"TICKERTONE_RAY": self.address, **ON_LOOPBACK}

    def kill(self, number):
        processes = [node := psutil.Process(self.nodes[number].pid), *node.children(recursive=True)]
        for process in processes:
            if process.is_running():
                process.send_signal(signal.SIGKILL)
        self.nodes[number].wait()


def free_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]


def start_node(home, *options):
    (home / CLUSTER_FILE).write_text("{}")
    own = {"HOME": str(home), "TICKERTONE_CACHE": str(home / "cache"), "PYTHONPATH": ""}
    ports = [f"--{name}-port={free_port()}" for name in ("runtime-env-agent", "dashboard-agent-listen")]
    command = [Path(sys.executable).with_name("ray"), "start", "--block", "--node-ip-address=127.0.0.1", "--num-cpus=1"]
    with (log := home / "log").open("w") as file:
        node = subprocess.Popen(
            [*command, "--object-store-memory=200000000", *ports, *options],
            cwd=home,
            env=os.environ | ON_LOOPBACK | own | {"PYTHONUNBUFFERED": "1"},
            stdout=file,
            stderr=subprocess.STDOUT,
        )
    while "Ray runtime started" not in log.read_text():
        assert node.poll() is None, log.read_text()
        time.sleep(0.2)
    return node


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    port, homes = free_port(), [tmp_path_factory.mktemp("node") for _ in range(2)]
    cluster = Cluster(f"127.0.0.1:{port}", [], homes)
    try:
        cluster.nodes.append(
            start_node(homes[0], "--head", f"--port={port}", "--include-dashboard=false", "--disable-usage-stats")
        )
        cluster.nodes.append(start_node(homes[1], f"--address={cluster.address}"))
        yield cluster
    finally:
        for number, node in enumerate(cluster.nodes):
            if node.poll() is None:
                cluster.kill(number)
