"""The process that does one worker's share of an import. It gets its order on standard input."""

import os
import sys
import threading
from pathlib import Path

import orjson

NICENESS = 10


def _end_with_the_worker() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


def main() -> None:
    os.nice(NICENESS)  # before the libraries load, which is work too
    order = orjson.loads(sys.stdin.buffer.readline())
    threading.Thread(target=_end_with_the_worker, daemon=True).start()

    from nextbag_store.store import Store, StoreConfig
    from nextbag_workers.importing.hand import Hand

    config = order.pop("store")
    store = Store(StoreConfig(**config | {"data_dir": Path(config["data_dir"])}))
    Hand(store, **order | {"folder": Path(order["folder"])}).work()


if __name__ == "__main__":
    main()
