"""The Deployment controllers that tests run, as processes."""

import os
import re

from controller.sandbox.cluster import ALONE
from tests.support.service_accounts import HOME

USE_BUILTIN = os.environ.get("ROLLWRIGHT_TEST_CONTROLLER") == "builtin"
"""Run the tests on the built-in controller, to show that they ask for what Kubernetes does."""

_LONGEST_LOG = 20_000


def review(process, since=0):
    """Print what the process logged, which pytest shows if the test failed. Fail on a traceback, and on
    a request that the shipped RBAC does not allow, which a controller may survive in silence.
    """
    log = process.log(since)
    print(f"--- {process.log_file.name}\n{log[-_LONGEST_LOG:]}")
    assert "Traceback (most recent call last)" not in log, f"{process.name} logged a traceback"
    assert not re.search(rf"serviceaccount:{HOME}:\S+ cannot ", log), "a right is missing from manifests/"


class SharedController:
    """Serves every namespace, and stays up from one test to the next."""

    def __init__(self, sandbox):
        self._sandbox = sandbox
        self._process = None

    def start(self):
        if self._process is None or self._process.poll() is not None:
            sandbox = self._sandbox
            self._process = (
                sandbox.start_builtin(tuned=True)
                if USE_BUILTIN
                else sandbox.start_rollwright(*ALONE, "--track-config")
            )
        return self._process

    def stop(self):
        if self._process:
            self._process.kill()


class OwnControllers:
    """Controllers that live for one test. They are started without waiting for them."""

    def __init__(self, sandbox, namespace):
        self._sandbox = sandbox
        self._namespace = namespace
        self.processes = []

    def start(self, *extra_flags, **options):
        """Rollwright as the only controller, for the test's namespace."""
        return self.run(*ALONE, "-n", self._namespace, *extra_flags, **options)

    def run(self, *flags, **options):
        """Rollwright with exactly these flags. The options are those of `start_rollwright`."""
        self.processes.append(self._sandbox.start_rollwright(*flags, **options))
        return self.processes[-1]

    def start_builtin(self, *flags, tuned=False):
        self.processes.append(self._sandbox.start_builtin(*flags, tuned=tuned))
        return self.processes[-1]

    def close(self):
        for process in self.processes:
            process.kill()
        for process in self.processes:
            review(process)
