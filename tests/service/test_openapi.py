"""`openapi.yaml` against itself, and against a real server."""

import subprocess
import sys

import jsonschema_rs
import pytest

from nextbag import Media
from nextbag_schemas import limits
from tests.pools import witness_pool
from tests.servers import Server, clean_environment
from tests.service.test_access import offline_app
from tests.service.wire import OPENAPI, SPEC, operations

PROBLEM = SPEC["components"]["responses"]["Problem"]
CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
# Most requests name a real session and bag, or they would get no further than a 404.
CONFIG = """
[dictionaries]
sessions = {{ values = ["{session}"] }}
bags = {{ values = ["bag-000", "bag-001", "bag-030", "bag-059"] }}
labels = {{ values = ["positive", "negative"] }}
answers = {{ values = [3, 4, 5] }}

[parameters]
"path.session" = {{ dictionary = "sessions", probability = 0.95 }}
"path.answer" = {{ dictionary = "answers", probability = 0.7 }}
"query.bag_id" = {{ dictionary = "bags", probability = 0.7 }}
"body.bag_id" = {{ dictionary = "bags", probability = 0.9 }}
"body.answers[*].bag_id" = {{ dictionary = "bags", probability = 1 }}
"body.media[*].bag_id" = {{ dictionary = "bags", probability = 1 }}
"body.bag_ids[*]" = {{ dictionary = "bags", probability = 1 }}
"body.label" = {{ dictionary = "labels", probability = 0.8 }}
"""


def test_every_call_has_examples_that_fit_their_schemas():
    components = {"components": SPEC["components"]}
    for method, path, call in operations():
        bodies = [call.get("requestBody", {}), *call["responses"].values(), PROBLEM]
        for forms in (body["content"].values() for body in bodies if "content" in body):
            examples = [(form["schema"], form["example"]) for form in forms if "example" in form]
            assert examples, (method, path)
            for schema, example in examples:
                jsonschema_rs.Draft202012Validator(schema | components).validate(example)


def test_the_example_requests_work_in_the_order_of_a_campaign(http):
    calls = {call["operationId"]: (method, path, call) for method, path, call in operations()}
    campaign = "create_session change_session add_bags add_media issue_token predict_bags start_audit"
    for name in f"{campaign} renew_leases release_leases add_answers delete_session".split():
        method, path, call = calls[name]
        body = (
            call["requestBody"]["content"]["application/json"]["example"] if "requestBody" in call else None
        )
        reply = http.request(method, path.format(session="apples"), json=body)
        assert reply.is_success, (name, reply.text)


@pytest.mark.integration
@pytest.mark.timeout(1200)
@pytest.mark.parametrize(
    "settings",
    [{"model": "nsk"}, {"model": "milic", "multi_label": True, "answers_per_bag": 2}],
    ids=["binary", "multi-label"],
)
def test_generated_requests_get_no_5xx_and_no_reply_outside_the_spec(tmp_path, settings):
    with Server(tmp_path / "data", "--workers=1") as server, server.client() as client:
        session, (pool, truth) = client.create_session("apples", **settings), witness_pool(features=2)
        session.add_bags(pool)
        session.add_media({"bag-000": Media("text/plain", b"text")})
        for annotator in ("a", "b"):
            session.answer_many(
                [{"bag_id": b, "label": truth[b], "annotator": annotator} for b in list(truth)[:15]]
            )
        (tmp_path / "schemathesis.toml").write_text(CONFIG.format(session=session.id))

        command = [sys.executable, "-m", "schemathesis.cli", "run", str(OPENAPI), f"--url={server.url}"]
        command += [f"--header=Authorization: Bearer {server.token}", f"--checks={CHECKS}", "--seed=1"]
        command += ["--phases=examples,coverage,fuzzing", "--max-examples=25", "--generation-database=none"]
        command += ["--suppress-health-check=too_slow", f"--request-timeout={limits.WAIT_SECONDS + 60}"]
        # Deleting comes last, or the other calls would find no session.
        for choice in ("--exclude-operation-id", "--include-operation-id"):
            run = subprocess.run(
                [*command, f"{choice}=delete_session"],
                cwd=tmp_path,
                env=clean_environment(PYTHONHASHSEED="0"),
                capture_output=True,
                text=True,
            )
            assert run.returncode == 0, run.stdout + run.stderr


def test_every_parameter_that_a_call_takes_is_in_the_spec(tmp_path):
    documented = {call["operationId"]: call.get("parameters", ()) for _, _, call in operations()}
    for view in offline_app(tmp_path).view_functions.values():
        if view.__name__ in documented:
            arguments = view._apidoc.get("arguments", {}).get("parameters", ())
            schemas = (each["schema"] for each in arguments if each["in"] == "query")
            taken = {field.data_key or name for schema in schemas for name, field in schema.fields.items()}
            assert taken == {each["name"] for each in documented.pop(view.__name__) if each["in"] == "query"}
    assert not documented
