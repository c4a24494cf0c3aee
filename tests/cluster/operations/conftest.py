import json

import pytest


@pytest.fixture
def file(tmp_path):
    def write(*objects):
        path = tmp_path / "web.yaml"
        path.write_text("\n---\n".join(map(json.dumps, objects)))
        return path

    return write
