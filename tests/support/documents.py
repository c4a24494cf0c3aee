"""Small manifests to read and write."""

from controller.files.reader import read_bytes

HEAD = "apiVersion: example.com/v1\nkind: Thing\nmetadata: {name: a}\n"
THING = {"apiVersion": "example.com/v1", "kind": "Thing", "metadata": {"name": "a"}}
ACCENTED = HEAD + "spec:\n  text: |\n    naïve 😀\n    two\n"


def bodies(data):
    data = data if isinstance(data, bytes) else data.encode()
    return [manifest.body for manifest in read_bytes(data, "app.yaml").manifests]


def line_of(manifest, *path):
    """The line that an error about this field names."""
    return int(str(manifest.error("cause", *path)).split(":")[-2])
