"""Annotators who answer, correct, undo and upload through every fault, and note what was acknowledged."""

import random
import threading
import time
import uuid
from collections import Counter, defaultdict
from dataclasses import dataclass, field

import httpx
import numpy as np

from tests.store.reference import Said

UPLOAD_BAGS = 12
ANSWERS_PER_SESSION = 60  # for each annotator; then on to the next session, so that models stay small
THINKING_SECONDS = 0.1
RETRY_SECONDS = 0.1
PATIENCE_SECONDS = 120
CLASSES = ("negative", "positive")


class Violation(Exception):
    pass


def require(condition, complaint):
    if not condition:
        raise Violation(complaint)


@dataclass
class Ledger:
    """What the clients of one session have been told."""

    answers_per_bag: int
    answers: dict = field(default_factory=dict)  # id -> Said
    details: dict = field(default_factory=dict)  # id -> note and marked instances
    uploads: list = field(default_factory=list)
    doubtful_uploads: list = field(default_factory=list)  # given up on with no clear reply
    lessees: dict = field(default_factory=lambda: defaultdict(set))  # bag -> who has its lease or a vote
    model_version: int = 0


@dataclass
class Books:
    ledgers: dict = field(default_factory=dict)
    tally: Counter = field(default_factory=Counter)
    lock: threading.Lock = field(default_factory=threading.Lock)

    def count(self, what):
        with self.lock:
            self.tally[what] += 1


def is_positive(bag_id):
    return int(bag_id.rpartition("/")[2]) % 3 == 0


def upload_of(name):
    """Bag ids and their instances, which follow from the upload's name."""
    generator = np.random.default_rng(list(name.encode()))
    bags = {}
    for number in range(UPLOAD_BAGS):
        bag_id = f"{name}/{number}"
        bags[bag_id] = generator.normal(size=(generator.integers(2, 6), 6)).astype(np.float32)
        bags[bag_id][-1, :2] += 4 * is_positive(bag_id)
    return bags


class Caller:
    def __init__(self, server, books, name, seed):
        self.name, self._http, self._books = name, server.http(), books
        self._random = random.Random(f"{seed} {name}")

    def _call(self, method, path, key=None, retry=True, also=(), **request):
        """Sends the same request until the reply is clear. Without `retry`, returns None if it is not."""
        headers = {"Idempotency-Key": key or uuid.uuid4().hex}
        deadline = time.monotonic() + PATIENCE_SECONDS
        while True:
            try:
                reply = self._http.request(method, f"/v1/sessions{path}", headers=headers, **request)
            except httpx.TransportError:
                self._books.count("broken connections")
            else:
                if reply.is_success or reply.status_code in also:
                    return reply.json() if reply.content else {}
                require(reply.status_code in (503, 507), f"{method} {path}: {reply.status_code} {reply.text}")
                require(reply.status_code == 507 or "Retry-After" in reply.headers, "503 with no Retry-After")
                self._books.count(f"replies {reply.status_code}")
            if not retry:
                return None
            require(time.monotonic() < deadline, f"{method} {path} never went through")
            time.sleep(RETRY_SECONDS)


class Annotator(Caller):
    def __init__(self, server, books, name, team, answers_per_bag, seed):
        super().__init__(server, books, name, seed)
        self._team, self._answers_per_bag = team, answers_per_bag
        self._sessions = self._uploads = 0
        self.current_queries = []  # when each query from a current model was asked for, and when it came
        self._sent = []
        self.session_id = None

    def _join_next_session(self):
        self._sessions += 1
        self.session_id, self._sent, self._written = f"{self._team}-{self._sessions}", [], 0
        settings = {"id": self.session_id, "answers_per_bag": self._answers_per_bag}
        self._call("POST", "", key=self.session_id, json=settings)
        self._ledger = self._books.ledgers.setdefault(self.session_id, Ledger(self._answers_per_bag))

    def _upload(self):
        self._uploads += 1
        name = f"{self.name}/{self._uploads}"
        bags = [{"bag_id": bag_id, "instances": rows.tolist()} for bag_id, rows in upload_of(name).items()]
        reply = self._call("POST", f"/{self.session_id}/bags", retry=self._chance(0.5), json={"bags": bags})
        if reply is None:
            self._ledger.doubtful_uploads.append(name)
            time.sleep(RETRY_SECONDS)
            return
        require(sorted([reply["added"], reply["unchanged"]]) == [0, UPLOAD_BAGS], f"Half of {name}: {reply}")
        self._ledger.uploads.append(name)
        self._books.count("uploads")

    def _ask(self):
        ledger, asked_at = self._ledger, time.monotonic()
        seen_before = ledger.model_version
        reply = self._call(
            "GET", f"/{self.session_id}/next-query", params={"annotator": self.name, "wait": 1}
        )
        version = reply["model_version"]
        require(version >= seen_before, f"{self.session_id}: model {version} replaced model {seen_before}")
        require(reply["stale"] or version >= self._written, f"Model {version} lacks answer {self._written}")
        with self._books.lock:
            ledger.model_version = max(ledger.model_version, version)
            for query in reply["queries"]:
                lessees = ledger.lessees[query["bag_id"]]
                lessees.add(self.name)
                require(len(lessees) <= ledger.answers_per_bag, f"{query['bag_id']} went to {lessees}")
        if reply["queries"] and not reply["stale"]:
            self.current_queries.append((asked_at, time.monotonic()))
        return next((query["bag_id"] for query in reply["queries"]), None)

    def _send(self, key, bag_id, label, marks):
        body = {"bag_id": bag_id, "label": label, "annotator": self.name, "note": key}
        body["marks"] = [{"instance": instance} for instance in marks]
        return self._call("POST", f"/{self.session_id}/answers", key=key, json=body)["answers"][0]["id"]

    def _answer(self, bag_id, label):
        request = (uuid.uuid4().hex, bag_id, label, self._random.sample([0, 1], self._random.randint(0, 2)))
        self._written = answer = self._send(*request)
        require(answer not in self._ledger.answers, f"{self.session_id}: two answers got the id {answer}")
        self._ledger.answers[answer] = Said(bag_id, self.name, "label", label, self._answers_per_bag)
        self._ledger.details[answer] = request[0], request[3]
        self._sent.append((request, answer))
        self._books.count("answers")
        return answer

    def _undo(self, answer):
        self._call("DELETE", f"/{self.session_id}/answers/{answer}")
        self._ledger.answers[answer].undone = True
        self._books.count("undos")

    def _repeat_an_old_request(self):
        """As a proxy or an offline queue might, long after it was corrected or undone."""
        request, answer = self._random.choice(self._sent)
        require(self._send(*request) == answer, f"{self.session_id}: answer {answer} was applied again")
        self._books.count("late repeats")

    def _chance(self, probability):
        return self._random.random() < probability

    def _round(self):
        if self.session_id is None or len(self._sent) >= ANSWERS_PER_SESSION:
            self._join_next_session()
        if (bag_id := self._ask()) is None:
            self._upload()
            return
        label, other = CLASSES[:: -1 if is_positive(bag_id) else 1]
        answer = self._answer(bag_id, label)
        if self._chance(0.1):
            correction = self._answer(bag_id, other)
            if self._chance(0.7):
                self._undo(correction)
        elif self._chance(0.1):
            with self._books.lock:
                self._ledger.lessees[bag_id].remove(self.name)
            self._undo(answer)
        if self._chance(0.05):
            self._repeat_an_old_request()
        if self._chance(0.07):
            self._upload()

    def work(self, done):
        with self._http:
            while not done.wait(self._random.uniform(0, THINKING_SECONDS)):
                self._round()
