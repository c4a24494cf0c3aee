"""The sandbox's etcd, reached as an operator reaches it: by etcdctl, and by its JSON gateway."""

import json
import shutil
import socket
import subprocess
from base64 import b64encode
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from typing import NamedTuple

from controller.sandbox.cluster import _ETCD_PEER_URL, _ETCD_URL
from tests.support.waiting import PATIENCE

GATEWAY = "--enable-grpc-gateway=true"
_SOCKET = _ETCD_URL.removeprefix("unix://")
_FILLER = b64encode(b"/filler").decode()


class Backup(NamedTuple):
    file: Path
    revision: int


class Etcd:
    def __init__(self, etcdctl, folder):
        self._etcdctl = etcdctl
        self._folder = folder

    def revision(self):
        return json.loads(self._run("get", "/", "--write-out=json"))["header"]["revision"]

    def save(self, file):
        self._run("snapshot", "save", file)
        return Backup(file, json.loads(self._run("snapshot", "status", file, "--write-out=json"))["revision"])

    def replace_data(self, backup):
        """For an etcd that is stopped."""
        shutil.rmtree(self._folder / "data")
        (self._folder / _SOCKET).unlink()
        peers = (
            f"--initial-cluster=default={_ETCD_PEER_URL}",
            f"--initial-advertise-peer-urls={_ETCD_PEER_URL}",
        )
        self._run("snapshot", "restore", backup.file, "--data-dir=data", *peers)

    def raise_and_compact(self, revision):
        """What `--bump-revision --mark-compacted` does, which etcd 3.4 lacks. It needs GATEWAY."""
        missing = revision - self.revision()
        with closing(HTTPConnection("localhost")) as gateway:
            gateway.sock = socket.socket(socket.AF_UNIX)
            gateway.sock.settimeout(PATIENCE)
            gateway.sock.connect(str(self._folder / _SOCKET))
            for _ in range(missing):
                gateway.request("POST", "/v3/kv/put", json.dumps({"key": _FILLER}))
                response = gateway.getresponse()
                answer = response.read()
                assert response.status == 200, answer
        self._run("compact", str(revision))

    def _run(self, *arguments):
        patience = f"--dial-timeout={PATIENCE}s", f"--command-timeout={PATIENCE}s"
        command = [self._etcdctl, f"--endpoints={_ETCD_URL}", *patience, *arguments]
        result = subprocess.run(command, cwd=self._folder, capture_output=True, text=True, check=False)
        assert result.returncode == 0, result.stderr
        return result.stdout
