import re

import httpx
import pytest

from nextbag_service.app import create_app
from nextbag_store.files import Files
from nextbag_store.store import Store, StoreConfig
from tests.servers import TOKEN, Server
from tests.service.wire import operations

PUBLIC = {"/healthz", "/readyz", "/", "/page/{name}", "/docs", "/docs/{name}", "/openapi.json"}
FOR_ANNOTATORS = {
    *("GET ", "GET /next-query", "GET /display", "GET /media"),
    *("POST /answers", "GET /answers", "GET /skips", "DELETE /answers/{answer}"),
    *("GET /media/info", "GET /media/tile", "GET /media/spectrogram"),
    *("GET /search", "POST /search", "GET /instances"),
    *("POST /leases/renew", "POST /leases/release"),
}
ORIGIN = "https://labels.example:8443"


def offline_app(folder, *origins):
    nowhere = f"unix://{folder}/none"
    return create_app(Store(StoreConfig(nowhere, nowhere, folder)), TOKEN, origins)


@pytest.fixture
def routes(tmp_path):
    """From the application itself, so that a new route is walked whether or not it is documented."""
    return [
        (method, re.sub(r"<(?:[^<>]*:)?(\w+)>", r"{\1}", rule.rule))
        for rule in offline_app(tmp_path).url_map.iter_rules()
        for method in sorted(rule.methods - {"OPTIONS"})
    ]


def test_every_route_is_public_or_documented(routes):
    documented = {(method, path) for method, path, _ in operations()}
    assert {route for route in routes if route[0] != "HEAD" and route[1] not in PUBLIC} <= documented
    open_calls = {path for _, path, call in operations() if call.get("security") == []}
    assert open_calls == {"/healthz", "/readyz", "/v1/media"}


def test_every_route_refuses_whoever_may_not_call_it(server, client, http, session, routes):
    def token_for(session_id):
        return http.post("/v1/tokens", json={"name": "a", "session": session_id}).json()

    answer = session.answer("bag-000", "positive", annotator="a")
    own, foreign, revoked = map(token_for, (session.id, client.create_session().id, session.id))
    http.delete(f"/v1/tokens/{revoked['id']}")
    before = http.get(f"/v1/sessions/{session.id}").json()["counts"]

    with httpx.Client(base_url=server.url, trust_env=False, verify=False) as stranger:

        def status(method, path, token):
            url = path.format(
                session=session.id,
                answer=answer.id,
                token_id=own["id"],
                job_id="none",
                import_id="none",
                name="start.js",
            )
            headers = {"Authorization": f"Bearer {token['token']}"} if token else {}
            return stranger.request(method, url, headers=headers).status_code

        for method, path in routes:
            if path == "/v1/media":
                assert status(method, f"{path}?sig=none", own) == 403
                continue
            if path in PUBLIC:
                assert status(method, path, None) in (200, 404), path
                continue
            assert status(method, path, None) == status(method, path, revoked) == 401, (method, path)
            assert status(method, path, foreign) == (200 if path == "/v1/me" else 403), (method, path)
            call = f"{method.replace('HEAD', 'GET')} {path.removeprefix('/v1/sessions/{session}')}"
            if call not in FOR_ANNOTATORS and path != "/v1/me":
                assert status(method, path, own) == 403, (method, path)

    assert http.get(f"/v1/sessions/{session.id}").json()["counts"] == before


@pytest.mark.parametrize(
    ("allowed", "origin", "is_let_in"),
    [
        ([], ORIGIN, False),
        ([ORIGIN], ORIGIN, True),
        (["http://[::1]:3000", f"{ORIGIN}/"], ORIGIN, True),
        (["http://[::1]:3000"], "http://[::1]:3000", True),
        ([ORIGIN], f"{ORIGIN}0", False),
        ([ORIGIN], ORIGIN.replace(".", "-"), False),
        (["https://labels.example"], "https://labels.example.invalid", False),
        ([ORIGIN], "null", False),
        (["*"], ORIGIN, True),
    ],
)
def test_only_allowed_origins_may_read_replies(tmp_path, allowed, origin, is_let_in):
    browser = offline_app(tmp_path, *allowed).test_client()
    asking = {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "authorization"}
    preflight = browser.options("/v1/sessions/any/answers", headers={"Origin": origin} | asking)
    refusal = browser.get("/v1/me", headers={"Origin": origin})
    assert (preflight.status_code, refusal.status_code) == (200, 401)
    for reply in (preflight, refusal):
        assert reply.headers.get("Access-Control-Allow-Origin") == (origin if is_let_in else None)
        assert "Access-Control-Allow-Credentials" not in reply.headers
    assert ("authorization" in preflight.headers.get("Access-Control-Allow-Headers", "")) == is_let_in
    assert ("Retry-After" in refusal.headers.get("Access-Control-Expose-Headers", "")) == is_let_in


def test_a_large_body_never_takes_the_disk_that_is_kept_for_labels(tmp_path, monkeypatch):
    monkeypatch.setattr(Files, "room", lambda files: 0)
    caller = offline_app(tmp_path).test_client()
    reply = caller.post("/v1/sessions", data=bytes(2**21), headers={"Authorization": f"Bearer {TOKEN}"})
    assert reply.status_code == 507


@pytest.mark.integration
def test_serve_hands_its_allowed_origins_to_the_api(tmp_path):
    with Server(tmp_path, "--workers=0", f"--allow-origin={ORIGIN}") as server, server.http() as http:
        assert http.get("/v1/me", headers={"Origin": ORIGIN}).headers["Access-Control-Allow-Origin"] == ORIGIN


def test_a_tied_token_ends_when_the_installations_is_changed(server, http):
    def status(installations_token, tied):
        issued = http.post("/v1/tokens", json={"name": "a", "role": "admin", "tied": tied}).json()["token"]
        api = create_app(server.store(), installations_token).test_client()
        return api.get("/v1/me", headers={"Authorization": f"Bearer {issued}"}).status_code

    assert [status(server.token, True), status("another", False), status("another", True)] == [200, 200, 401]
