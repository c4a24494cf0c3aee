"""A tracker and its gauges, which follow the passes over a `Scene`."""

from prometheus_client.parser import text_string_to_metric_families

from controller.model.resources import KINDS
from controller.reconcile.release_gauges import connect_release_gauges
from controller.reconcile.tracker import RolloutTracker
from controller.telemetry.metrics import Metrics
from tests.support.snapshots import START


class Tracked:
    """Each pass takes a second. With `forgetful`, each is made by a new leader."""

    def __init__(self, scene, *, forgetful=False):
        self.scene, self.endings, self.served = scene, [], list(KINDS.values())
        self.tracker = RolloutTracker(
            lambda *ended: self.endings.append(ended[-1]), lambda: START + scene.now
        )
        reconcile = scene.reconcile

        def tracked_pass(at=None):
            if forgetful:
                self.tracker.forget()
            before, done = scene.snapshot().deployment, reconcile(at or scene.now + 1)
            self.tracker.reported(before, done.report)
            return done

        scene.reconcile = tracked_pass

    def delete(self):
        self.tracker.changed(self.scene.snapshot().deployment, None, None)

    def samples(self, name):
        return gauge_samples(self.tracker.latest(), self.served, name)


def gauge_samples(rollouts, served, name):
    metrics = Metrics()
    connect_release_gauges(metrics, lambda: rollouts, lambda: served)
    families = text_string_to_metric_families(metrics.prometheus_text().decode())
    return [each for family in families for each in family.samples if each.name == f"rollwright_{name}"]
