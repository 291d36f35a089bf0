"""Random histories through the API, held against a reference that fits on a page."""

import base64
import uuid
from dataclasses import replace

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule
from hypothesis.stateful import run_state_machine_as_test as run_machine

from tests.store.reference import Said, outcome, predecessor, weighed

CLASSES = ["owl", "wren", "jay"]
BAG_IDS = ["a", "b/c", "д", "4"]
bag_ids = st.sampled_from(BAG_IDS)
annotators = st.sampled_from(["ann", "bob", "c:d"])
labels = st.sampled_from(CLASSES)


def bag(bag_id, shift=0):
    return {"bag_id": bag_id, "instances": [[BAG_IDS.index(bag_id) + shift, 1.0]]}


class Session(RuleBasedStateMachine):
    def __init__(self, http):
        super().__init__()
        self.http, self.id = http, uuid.uuid4().hex
        self.bags, self.answers, self.requests = [], {}, []
        self.media = {}
        self.leases = set()  # (bag id, annotator)

    def call(self, method, path="", status=None, **request):
        reply = self.http.request(method, f"/v1/sessions/{self.id}{path}", **request)
        assert reply.status_code == status if status else reply.is_success, reply.text
        return reply.json() if reply.content else None

    def standing(self, bag_id):
        return [said for said in self.answers.values() if said.bag_id == bag_id and not said.undone]

    def state(self, bag_id):
        return outcome(self.standing(bag_id))[0]

    def can_take(self, bag_id, annotator):
        lessees = {name for leased, name in self.leases if leased == bag_id}
        voters = {said.annotator for said in self.standing(bag_id) if said.action == "label"}
        has_seen = annotator in lessees | {
            said.annotator for said in self.standing(bag_id) if said.action != "mark"
        }
        has_room = not lessees or len(lessees) + len(voters) < self.answers_per_bag
        return self.state(bag_id) == "open" and has_room and not has_seen

    @initialize(answers_per_bag=st.integers(1, 3))
    def create(self, answers_per_bag):
        self.answers_per_bag = answers_per_bag
        body = {"id": self.id, "classes": CLASSES, "model": "nsk", "answers_per_bag": answers_per_bag}
        self.http.post("/v1/sessions", json=body).raise_for_status()
        self.upload(BAG_IDS[:2])

    @rule(sent=st.lists(bag_ids, min_size=1, unique=True))
    def upload(self, sent):
        new = [bag_id for bag_id in sent if bag_id not in self.bags]
        reply = self.call("POST", "/bags", json={"bags": list(map(bag, sent))})
        assert (reply["added"], reply["unchanged"]) == (len(new), len(sent) - len(new))
        self.bags += new

    @rule()
    def upload_with_a_changed_bag(self):
        self.call("POST", "/bags", 409, json={"bags": [bag(BAG_IDS[-1]), bag(BAG_IDS[0], shift=9)]})

    def send(self, said, **fields):
        body = {"bag_id": said.bag_id, "annotator": said.annotator, **fields}
        request = {"json": body, "headers": {"Idempotency-Key": uuid.uuid4().hex}}
        if said.bag_id not in self.bags:
            self.call("POST", "/answers", 404, **request)
            return
        said = weighed(said, self.standing(said.bag_id))
        rival = predecessor(said, self.standing(said.bag_id))
        repeats = rival is not None and vars(replace(rival, needed=said.needed)) == vars(said)
        [answer] = self.call("POST", "/answers", **request)["answers"]
        assert (answer["id"] in self.answers) == repeats  # saying it again adds nothing
        self.answers.setdefault(answer["id"], said)
        self.requests.append((request, answer["id"]))
        self.leases.discard((said.bag_id, said.annotator))

    @rule(bag_id=bag_ids, annotator=annotators, label=labels)
    def answer(self, bag_id, annotator, label):
        self.send(Said(bag_id, annotator, "label", label, self.answers_per_bag), label=label)

    @rule(bag_id=bag_ids, votes=st.dictionaries(annotators, labels, min_size=2))
    def answer_together(self, bag_id, votes):
        for annotator, label in votes.items():
            self.answer(bag_id, annotator, label)

    @rule(bag_id=bag_ids, annotator=annotators, label=labels)
    def overrule(self, bag_id, annotator, label):
        self.send(Said(bag_id, annotator, "label", label, 1, True), label=label, final=True)

    @rule(data=st.data(), annotator=annotators)
    def mark(self, data, annotator):
        bag_id, marks = data.draw(st.sampled_from(self.bags)), [{"instance": 0, "label": []}]
        body = {"bag_id": bag_id, "annotator": annotator, "marks": marks, "note": uuid.uuid4().hex}
        [answer] = self.call("POST", "/answers", json=body)["answers"]
        self.answers[answer["id"]] = Said(bag_id, annotator, "mark", None, 1)

    @rule(data=st.data(), text=st.sampled_from([b"one", b"another"]))
    def attach(self, data, text):
        self.media[bag_id := data.draw(st.sampled_from(self.bags))] = text
        file = {"bag_id": bag_id, "content_type": "text/plain", "data": base64.b64encode(text).decode()}
        self.call("POST", "/media", json={"media": [file]})

    @rule(bag_id=st.sampled_from(BAG_IDS[1:]))
    def delete(self, bag_id):
        self.call("DELETE", "/bags", 204 if bag_id in self.bags else 404, params={"bag_id": bag_id})
        self.bags = [each for each in self.bags if each != bag_id]
        self.media.pop(bag_id, None)
        self.answers = {id: said for id, said in self.answers.items() if said.bag_id != bag_id}
        self.requests = [(request, id) for request, id in self.requests if id in self.answers]
        self.leases = {lease for lease in self.leases if lease[0] != bag_id}

    @rule(bag_id=bag_ids, annotator=annotators, action=st.sampled_from(["skip", "exclude"]))
    def pass_over(self, bag_id, annotator, action):
        self.send(Said(bag_id, annotator, action, None, self.answers_per_bag), **{action: True})

    @precondition(lambda self: self.requests)
    @rule(data=st.data())
    def retry(self, data):
        request, answer_id = self.requests[data.draw(st.integers(0, 99)) % len(self.requests)]
        [answer] = self.call("POST", "/answers", **request)["answers"]
        assert (answer["id"], answer["undone"]) == (answer_id, self.answers[answer_id].undone)

    @precondition(lambda self: self.answers)
    @rule(data=st.data())
    def undo(self, data):
        answer_id = data.draw(st.sampled_from(list(self.answers)))
        self.answers[answer_id].undone = True
        assert self.call("DELETE", f"/answers/{answer_id}")["undone"]

    @rule(annotator=annotators, n=st.integers(1, 3))
    def ask(self, annotator, n):
        held = {bag_id for bag_id, name in self.leases if name == annotator}
        free = {bag_id for bag_id in self.bags if self.can_take(bag_id, annotator)}
        reply = self.call("GET", "/next-query", params={"annotator": annotator, "n": n, "wait": 60})
        given = {query["bag_id"] for query in reply["queries"]}
        assert (reply["stale"], len(given)) == (False, min(n, len(held | free)))
        assert given <= held or held <= given <= held | free
        assert reply["model_version"] >= max(self.answers, default=0)
        self.leases |= {(bag_id, annotator) for bag_id in given}

    @rule(annotator=annotators)
    def release(self, annotator):
        self.call("POST", "/leases/release", json={"annotator": annotator})
        self.leases = {lease for lease in self.leases if lease[1] != annotator}

    @rule(answers_per_bag=st.integers(1, 3))
    def change_the_number_of_opinions(self, answers_per_bag):
        for bag_id in self.bags if answers_per_bag < self.answers_per_bag else ():
            standing = self.standing(bag_id)
            eased = [replace(said, needed=min(said.needed, answers_per_bag)) for said in standing]
            if outcome(standing)[0] == "open" != outcome(eased)[0]:
                for said in standing:
                    said.needed = min(said.needed, answers_per_bag)
        self.answers_per_bag = answers_per_bag
        self.call("PATCH", json={"answers_per_bag": answers_per_bag})

    @rule()
    def go_on_from_a_backup(self):
        backup = self.http.get(f"/v1/sessions/{self.id}/backup").raise_for_status().content
        self.call("DELETE")
        self.http.post("/v1/backups", content=backup).raise_for_status()
        self.leases.clear()

    @invariant()
    def the_service_agrees(self):
        listed = self.call("GET", "/bags")["bags"]
        for each in listed:
            is_marked = any(said.action == "mark" for said in self.standing(each["bag_id"]))
            assert (bool(each["marks"]), bool(each["media_type"])) == (
                is_marked,
                each["bag_id"] in self.media,
            )
        bags = [(each["bag_id"], each["state"], each["label"]) for each in listed]
        assert bags == [(bag_id, *outcome(self.standing(bag_id))) for bag_id in self.bags]

        history = self.call("GET", "/answers", params={"limit": 1000})["answers"]
        assert [(each["id"], each["annotator"], each["label"], each["undone"]) for each in history] == [
            (id, said.annotator, said.label, said.undone) for id, said in self.answers.items()
        ]

        self.leases = {lease for lease in self.leases if self.state(lease[0]) == "open"}
        leases = self.call("GET", "/leases")["leases"]
        assert {(lease["bag_id"], lease["annotator"]) for lease in leases} == self.leases

    def teardown(self):
        for bag_id, text in self.media.items():
            assert self.http.get(f"/v1/sessions/{self.id}/media", params={"bag_id": bag_id}).content == text
        counts = self.call("GET")["counts"]
        self.call("DELETE")
        outcomes = [outcome(self.standing(bag_id)) for bag_id in self.bags]
        for state in ("labeled", "review", "excluded"):
            assert counts[state] == sum(found == state for found, _ in outcomes)
        assert counts["bags"] == counts["instances"] == len(self.bags)
        assert counts["classes"] == {name: outcomes.count(("labeled", name)) for name in CLASSES}


def test_any_history_leaves_what_the_reference_says(http):
    quick = settings(
        max_examples=12,
        stateful_step_count=30,
        derandomize=True,
        deadline=None,
        suppress_health_check=[HealthCheck.too_slow],
    )
    run_machine(lambda: Session(http), settings=quick)
