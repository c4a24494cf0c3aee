"""API objects as dicts, with names for the parts that tests keep asking about."""

PREFIX = "deployment.kubernetes.io/"
RELEASE = "state.rollwright.dev/release"
REVISION = PREFIX + "revision"
HASH_LABEL = "pod-template-hash"


class Object(dict):
    @property
    def name(self):
        return self["metadata"]["name"]

    @property
    def uid(self):
        return self["metadata"]["uid"]

    @property
    def version(self):
        """The resource version. The sandbox has one etcd, so these order the writes to all kinds."""
        return int(self["metadata"]["resourceVersion"])

    @property
    def labels(self):
        return self["metadata"].get("labels", {})

    @property
    def annotations(self):
        return self["metadata"].get("annotations", {})

    @property
    def owners(self):
        return self["metadata"].get("ownerReferences", [])

    @property
    def controller_uid(self):
        return next((owner["uid"] for owner in self.owners if owner.get("controller")), None)

    @property
    def terminating(self):
        return "deletionTimestamp" in self["metadata"]

    @property
    def status(self):
        return self.get("status", {})

    @property
    def observed(self):
        return self.status.get("observedGeneration", 0) >= self["metadata"]["generation"]

    @property
    def size(self):
        return self["spec"]["replicas"]

    @property
    def revision(self):
        """The custom kind keeps it in its status."""
        text = self.status.get("revision", self.annotations.get(REVISION))
        return None if text is None else int(text)

    @property
    def image(self):
        """The tag of the first container of a pod, or of a template."""
        pod = self["spec"].get("template", self)
        return pod["spec"]["containers"][0]["image"].rpartition(":")[2]

    @property
    def ready(self):
        return not self.terminating and self.condition("Ready").get("status") == "True"

    @property
    def finished(self):
        return self.status.get("phase") in ("Succeeded", "Failed")

    def count(self, field):
        """A number in the status, where the server leaves out zeros."""
        return self.status.get(field, 0)

    def condition(self, type_):
        """The condition of this type, or an empty dict."""
        return next((each for each in self.status.get("conditions", []) if each["type"] == type_), {})
