"""Electors in the test's process, which lead by doing nothing."""

import asyncio
from contextlib import suppress

from controller.manager.election import Elector
from controller.model.lease import Scope
from tests.support.kube import client_for

NEVER_RUNS_OUT = 3600  # so a successor shows that the Lease was released


class Candidates:
    def __init__(self, stack, link, namespace):
        self._stack, self._link, self._namespace = stack, link, namespace
        self.leading = set()
        self.terms = self.most_at_once = 0
        self.tasks = {}
        self.handed_over = {}
        self._stopping = {}

    async def enter(self, name, *namespaces, duration=NEVER_RUNS_OUT, kubeconfig=None, knows=None):
        """By default it knows the version 7 under its own name, once it has stopped leading."""
        known, stopping = {}, self._stopping.setdefault(name, asyncio.Event())

        async def lead(handed_over):
            self.terms += 1
            self.handed_over[name] = handed_over
            self.leading.add(name)
            self.most_at_once = max(self.most_at_once, len(self.leading))
            try:
                await stopping.wait()
            finally:
                self.leading.remove(name)
                known.update(knows or {name: 7})

        api = await self._stack.enter_async_context(client_for(kubeconfig or self._link.kubeconfig))
        elector = Elector(api, self._namespace, Scope(frozenset(namespaces)), duration, known.copy)
        self.tasks[name] = asyncio.create_task(elector.run(lead))
        self._stack.push_async_callback(self.leave, name)
        return elector, api

    async def stop(self, name):
        """End a leader in good order."""
        self._stopping[name].set()
        await self.tasks[name]

    async def leave(self, name):
        self.tasks[name].cancel()
        with suppress(asyncio.CancelledError):
            await self.tasks[name]
