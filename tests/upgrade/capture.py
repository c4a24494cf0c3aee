"""Runs the release's controller and command line, and saves what they stored. `make fixtures` runs this."""

import shutil
from contextlib import closing

from controller.sandbox.cluster import ALONE
from tests.support import waiting
from tests.support.api import Api
from tests.support.sandbox import ExtendedSandbox
from tests.upgrade import cases, stored
from tests.upgrade.observations import settle, summaries
from tests.upgrade.versions import CommandLine, released_program

NAMESPACE = "default"


def main():
    release = released_program()
    with ExtendedSandbox() as sandbox, closing(Api(sandbox)) as api:
        cli = CommandLine(release, sandbox, NAMESPACE)
        cli.install_crd()
        controller = sandbox.start_rollwright(*ALONE, program=release)
        waiting.alarms += [sandbox.check, controller.check]
        every_case = (*cases.SETTLED, *cases.WITH_CLOCK, cases.DELETED, *cases.ORDERS)
        deployments = cases.create(api, NAMESPACE, cli, every_case)
        settle(api, NAMESPACE)

        controller.stop()
        for web in cases.only(deployments, cases.DELETED):
            cases.delete_aborted_replica_set(web)
        ordered = cases.only(deployments, *cases.ORDERS)
        cases.in_parallel(lambda web: cli(*cases.ORDERS[cases.case_of(web)], web.name), ordered)
        for web in cases.only(deployments, "manual-step"):
            cli("pull", web.name, sandbox.folder / "pulled")
        listed = summaries(cli)

        shutil.rmtree(stored.FOLDER, ignore_errors=True)
        stored.FOLDER.mkdir()
        for web in deployments:
            stored.save(web, listed[web.name])
        stored.save_pulled(sandbox, sandbox.folder / "pulled")
    print(f"saved {len(deployments)} Deployments and a pulled folder in {stored.FOLDER}")


if __name__ == "__main__":
    main()
