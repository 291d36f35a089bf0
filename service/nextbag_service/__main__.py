"""Prints `openapi.yaml`."""

import sys
import tempfile
from pathlib import Path

import orjson
import yaml

from nextbag_service.app import create_app
from nextbag_service.openapi import openapi_document
from nextbag_store.store import Store, StoreConfig

with tempfile.TemporaryDirectory() as folder:
    never_connected = Store(StoreConfig(f"unix://{folder}/none", f"unix://{folder}/none", Path(folder)))
    document = orjson.dumps(
        openapi_document(create_app(never_connected, "unused")), option=orjson.OPT_NON_STR_KEYS
    )
    yaml.safe_dump(orjson.loads(document), sys.stdout, sort_keys=False, width=110)
