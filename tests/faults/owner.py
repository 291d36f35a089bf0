"""An owner who imports files, attaches media and deletes bags through every fault, in a session apart."""

import base64

from tests.faults.clients import PATIENCE_SECONDS, Caller, require
from tests.servers import wait_for

PAUSE_SECONDS = 1.0
IMPORT_SECONDS = 15.0
IMPORT_BAGS = 5


class Owner(Caller):
    SESSIONS = "owned", "imported"

    def __init__(self, server, books, seed):
        super().__init__(server, books, "owner", seed)
        self._media, self._imports = {}, {}

    def _add_two_bags(self, name):
        bag_ids = [f"{name}-a", f"{name}-b"]
        bags = [{"bag_id": bag_id, "instances": [[len(bag_id), 1.5]]} for bag_id in bag_ids]
        self._call("POST", "/owned/bags", json={"bags": bags})
        texts = {bag_id: f"The text of {bag_id}.".encode() for bag_id in bag_ids}
        media = [
            {"bag_id": bag_id, "content_type": "text/plain", "data": base64.b64encode(text).decode()}
            for bag_id, text in texts.items()
        ]
        self._call("POST", "/owned/media", json={"media": media})
        self._media |= texts
        self._books.count("media")

    def _delete_one(self):
        bag_id = self._random.choice(sorted(self._media))
        self._call("DELETE", "/owned/bags", params={"bag_id": bag_id}, also=[404])  # a retry finds it gone
        del self._media[bag_id]
        self._books.count("deletions")

    def _import(self, name):
        bag_ids = [f"{name}-{number}" for number in range(IMPORT_BAGS)]
        table = "bag_id,x,y\n" + "".join(f"{bag_id},0.5,1.5\n" for bag_id in bag_ids)
        started = self._call("POST", "/imported/imports", files={"files": ("bags.csv", table.encode())})
        self._imports[started["id"]] = bag_ids
        self._books.count("imports")

    def work(self, done):
        with self._http:
            for session_id in self.SESSIONS:
                self._call("POST", "", key=session_id, json={"id": session_id, "model": "nsk"})
            turn = 0
            while not done.wait(PAUSE_SECONDS):
                self._add_two_bags(f"turn-{turn}")
                self._delete_one()
                if turn % round(IMPORT_SECONDS / PAUSE_SECONDS) == 0:
                    self._import(f"import-{turn}")
                turn += 1

    def check(self, client):
        owned, imported = client.session("owned"), client.session("imported")
        stored = {bag.bag_id: owned.media(bag.bag_id).data for bag in owned.bags()}
        require(stored == self._media, "A deleted bag is back, or another has lost its media")
        for import_id, bag_ids in self._imports.items():
            wait_for(
                lambda id=import_id: imported.imports.get(id).status not in ("queued", "running"),
                PATIENCE_SECONDS,
            )
            require(
                (state := imported.imports.get(import_id)).status == "done", f"An import ended as {state}"
            )
            require({bag.bag_id for bag in imported.bags()} >= set(bag_ids), f"{state} lacks bags")
