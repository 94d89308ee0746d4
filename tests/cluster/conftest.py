"""A Ray cluster of two nodes on loopback. Neither starts in the study's folder or shares its cache."""

import os
import secrets
import signal
import socket
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import psutil
import pytest

HOSTS = ("127.0.0.2", "127.0.0.3")  # Ray would swap 127.0.0.1 for an outward address
CLUSTER_FILE = "ray_bootstrap_config.yaml"  # without one, the head asks a cloud's metadata service
SETTINGS = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_USAGE_STATS_REPORT_URL": "nowhere",  # or the head would report that its reports are off
    "RAY_AUTH_MODE": "token",
    "RAY_AUTH_TOKEN": secrets.token_hex(32),
}


@dataclass
class Cluster:
    address: str
    nodes: list[subprocess.Popen]
    homes: list[Path]

    @property
    def environment(self):
        return {"TICKERTONE_RAY": self.address, **SETTINGS}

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


def start_node(home, host, *options):
    (home / CLUSTER_FILE).write_text("{}")
    own = {"HOME": str(home), "TICKERTONE_CACHE": str(home / "cache"), "PYTHONPATH": ""}
    own["RAY_worker_niceness"] = "0"  # or the tests beside these would starve the workers
    ports = [f"--{name}-port={free_port()}" for name in ("runtime-env-agent", "dashboard-agent-listen")]
    command = [Path(sys.executable).with_name("ray"), "start", "--block", f"--node-ip-address={host}", "--num-cpus=1"]
    with (log := home / "log").open("w") as file:
        node = subprocess.Popen(
            [*command, "--object-store-memory=200000000", *ports, *options],
            cwd=home,
            env=os.environ | SETTINGS | own | {"PYTHONUNBUFFERED": "1"},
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
    cluster = Cluster(f"{HOSTS[0]}:{port}", [], homes)
    try:
        cluster.nodes.append(
            start_node(
                homes[0], HOSTS[0], "--head", f"--port={port}", "--include-dashboard=false", "--disable-usage-stats"
            )
        )
        cluster.nodes.append(start_node(homes[1], HOSTS[1], f"--address={cluster.address}"))
        yield cluster
    finally:
        for number, node in enumerate(cluster.nodes):
            if node.poll() is None:
                cluster.kill(number)
