"""Clients that are generated from `openapi.yaml` label a session, and download what it holds."""

import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from nextbag import Media
from nextbag_learning import load_model
from tests.service.wire import OPENAPI

pytestmark = pytest.mark.integration

LOOPS = Path(__file__).parent / "generated"
NODE_MODULES = OPENAPI.parent / "node_modules"
PICTURE = bytes(range(256))


def python_client(run, folder):
    (folder / "config.yaml").write_text("post_hooks: []")
    options = [f"--path={OPENAPI}", "--meta=none", "--output-path=generated", "--config=config.yaml"]
    # In an environment of its own, as it would hold httpx back.
    run([sys.executable, "-m", "uv", "tool", "run", "openapi-python-client@0.29.1", "generate", *options])
    return [sys.executable, shutil.copy(LOOPS / "loop.py", folder)]


def typescript_client(run, folder):
    assert NODE_MODULES.exists(), "Run npm ci first."
    (folder / "node_modules").symlink_to(NODE_MODULES)
    run([NODE_MODULES / ".bin/openapi-typescript", OPENAPI, "--output", "generated.d.ts"])
    options = ["--strict", "--skipLibCheck", "--module", "nodenext", "--target", "es2022"]
    run([NODE_MODULES / ".bin/tsc", *options, shutil.copy(LOOPS / "loop.mts", folder)])
    return ["node", "loop.mjs"]


@pytest.mark.parametrize("generate", [python_client, typescript_client])
def test_a_generated_client_labels_and_downloads(server, client, session, tmp_path, generate):
    session.add_media({"bag-000": Media("image/png", PICTURE)})
    run = partial(subprocess.run, cwd=tmp_path, env=server.environment(), check=True)
    run([*generate(run, tmp_path), session.id])

    assert pq.read_table(tmp_path / "export")["state"].to_pylist().count("labeled") == 12
    assert (tmp_path / "media").read_bytes() == PICTURE
    assert "nextbag_workers" in (tmp_path / "metrics").read_text()
    assert load_model(tmp_path / "model").classes == ["negative", "positive"]
    assert client.restore(tmp_path / "backup", f"{session.id}-again").status().counts.labeled == 12
