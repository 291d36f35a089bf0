"""Imports of uploaded files, on real workers."""

import contextlib

import psutil
import pytest

from benchmarks.sample_documents import write_pdf
from nextbag import NotFound
from nextbag.importing import import_data
from tests.ingest.samples import TABLE, photo_folder, write
from tests.servers import Server, all_gone, files_holding, wait_for


@pytest.fixture
def empty(client):
    return client.create_session()


def post(http, session, files, **options):
    parts = [("files", item) for item in files.items()]
    return http.post(f"/v1/sessions/{session.id}/imports", files=parts, data=options)


def imported(session, path, **options):
    return session.imports.wait(session.imports.start(path, **options).id)


def test_the_workers_make_what_the_command_makes(tmp_path, client, empty, server):
    folder = tmp_path / "papers"
    write(folder, "refs.csv", "title,abstract,doi,included\nSeals,They leak.,10.1/s,1\nAgain,Yes.,10.1/s,\n")
    write(folder, 'sub/é "1".txt', "Valves stick.")
    write(folder, "torn.pdf", "words-of-an-upload")
    for copy in ("a.pdf", "b.pdf"):
        write_pdf(folder / copy, [["Filters clog."]])
    state = imported(empty, folder, describe="leaking seals", strategy="most_positive")
    local = import_data(
        client, f"{empty.id}-local", folder, describe="leaking seals", strategy="most_positive"
    )

    assert (state.status, state.done, state.total, state.added, state.labeled) == ("done", 6, 6, 3, 1)
    assert list(empty.bags()) == list(local.session.bags())
    assert empty.media("10.1/s") == local.session.media("10.1/s")
    for status in (empty.status(), local.session.status()):
        assert (status.descriptions, status.strategy) == ({"positive": "leaking seals"}, "most_positive")
    expected = {**dict.fromkeys(local.left_out, "left_out"), **dict.fromkeys(local.duplicates, "duplicate")}
    assert {problem.name: problem.kind for problem in state.problems} == expected
    assert state.problems[-1].message.startswith("papers/torn.pdf cannot be read")
    assert [each.id for each in empty.imports] == [state.id]
    wait_for(lambda: not files_holding(server.data_dir, "words-of-an-upload"))


def test_a_preview_asks_and_is_corrected_without_another_upload(client, http, empty):
    table = "paper,summary,verdict\na,Café one.,keep\nb,Two.,drop\n".encode("cp1252")
    reply = post(http, empty, {"t.csv": table}, preview="true", set_classes="true", sheet="")
    assert reply.status_code == 202
    imports, import_id = empty.imports, reply.json()["id"]

    def after(**changes):
        return imports.wait(imports.resume(import_id, **changes).id)

    state = imports.wait(import_id)
    assert (state.status, {"option": "encoding", "value": "cp1252"} in state.problems[0].parts) == (
        "waiting",
        True,
    )
    state = after(preview=True, encoding="cp1252")
    assert (state.problem_count, state.columns.names) == (1, ["paper", "summary", "verdict"])
    state = after(preview=True, bag_column="paper", text_column="summary", label_column="verdict")
    assert state.columns.roles == {"paper": "bag", "summary": "text", "verdict": "label"}
    assert (state.problems, state.understood.classes, state.preview.bag_ids) == (
        [],
        ["drop", "keep"],
        ["a", "b"],
    )
    shown = client.session(state.preview.session)
    assert (shown.media("a").data.decode(), empty.status().counts.bags) == ("Café one.", 0)
    assert shown.id not in [status.id for status in client.sessions()]

    assert after(positive="keep").status == "done"
    assert (empty.status().positive_class, [bag.label for bag in empty.bags()]) == ("keep", ["keep", "drop"])
    wait_for(lambda: http.get(f"/v1/sessions/{shown.id}").status_code == 404)
    assert http.put(f"/v1/sessions/{empty.id}/imports/{import_id}", json={}).status_code == 409


def test_names_are_never_paths(tmp_path, http, empty):
    outside = write(tmp_path, "labels.csv", "bag,label\na.txt,1\n")
    files = {"../../a.txt": "One.", str(tmp_path / "b.txt"): "Two.", "C:/x/../c.txt": "Three."}
    assert empty.imports.wait(post(http, empty, files).json()["id"]).status == "done"
    assert {bag.bag_id for bag in empty.bags()} == {"a.txt", f"{tmp_path}/b.txt"[1:], "x/c.txt"}
    assert list(tmp_path.iterdir()) == [outside]
    state = empty.imports.wait(post(http, empty, {"a.txt": "One."}, labels=str(outside)).json()["id"])
    assert (state.status, "names nothing that was uploaded" in state.problems[0].message) == ("failed", True)


@pytest.mark.parametrize(
    ("files", "options", "message"),
    [
        ({"a": "1", "a/b.txt": "2"}, {}, "a file and a folder"),
        ({"..": "1"}, {}, "cannot be a file's name"),
        ({"x" * 300: "1"}, {}, "too long"),
        ({"a.txt": "1"}, {"weights": "/models"}, "weights: Unknown field"),
        ({"a.txt": "1"}, {"sheet": ["a", "b"]}, "more than once"),
    ],
)
def test_a_faulty_form_starts_nothing(http, empty, files, options, message):
    reply = post(http, empty, files, **options)
    assert (reply.status_code, message in reply.text, list(empty.imports)) == (422, True, [])


def test_a_form_that_breaks_off_starts_nothing(http, empty):
    body = b'--b\r\nContent-Disposition: form-data; name="files"; filename="a.txt"\r\n\r\nHalf'
    headers = {"Content-Type": "multipart/form-data; boundary=b"}
    reply = http.post(f"/v1/sessions/{empty.id}/imports", content=body, headers=headers)
    assert (reply.status_code, list(empty.imports)) == (400, [])


@pytest.mark.parametrize("ending", ["cancel", "delete"])
def test_the_files_go_with_the_import_or_its_session(tmp_path, server, client, empty, ending):
    words = f"words-{empty.id}"
    state = imported(empty, write(tmp_path, "a.txt", words), preview=True)
    with pytest.raises(NotFound):
        client.create_session().imports.get(state.id)
    assert files_holding(server.data_dir, words)
    if ending == "cancel":
        assert empty.imports.cancel(state.id).status == "cancelled"
    else:
        empty.delete()
    wait_for(lambda: not files_holding(server.data_dir, words))


def test_the_command_makes_a_session_unless_the_import_fails(tmp_path, cli, client):
    table, name = write(tmp_path, "a.csv", TABLE), tmp_path.name
    result = cli("imports", "start", name, table, "--bag-column", "none")
    assert (result.exit_code, "--bag-column none names none" in result.stderr) == (1, True)
    labels = write(tmp_path, "l.csv", "bag,label\nb3,yes\n")
    assert "Added 3 bags and 3 labels" in cli("imports", "start", name, table, "--labels", labels).stdout
    assert client.session(name).status().classes == ["no", "yes"]
    assert "done" in cli("imports", "list", name).stdout


def importers(server):
    found = []
    for process in server.children():
        with contextlib.suppress(psutil.Error):
            found += [process] if "nextbag_workers.importing" in process.cmdline() else []
    return found


@pytest.mark.integration
def test_an_import_spreads_and_survives_killed_processes(tmp_path):
    folder = photo_folder(tmp_path / "photos", each=300)
    with Server(tmp_path / "data", "--workers=2") as server, server.client() as client:
        session = client.create_session()
        import_id = session.imports.start(folder, featurizer="textures").id
        wait_for(lambda: len(importers(server)) == 2 and session.imports.get(import_id).added)
        session.answer(session.next_query().queries[0].bag_id, "positive")
        first, second = importers(server)
        assert session.imports.get(import_id).status == "running"
        first.kill()
        psutil.Process(second.ppid()).kill()
        wait_for(lambda: all_gone([second]))

        state = session.imports.wait(import_id)
        assert (state.status, state.added + state.unchanged, state.problems) == ("done", 600, [])
        assert [bag.media_type for bag in session.bags()] == ["image/jpeg"] * 600

        other = client.create_session()
        import_id = other.imports.start(folder, featurizer="textures").id
        wait_for(lambda: other.imports.get(import_id).added)
        other.imports.cancel(import_id)
        wait_for(lambda: not importers(server))
        assert (other.imports.get(import_id).status, 0 < other.status().counts.bags < 600) == (
            "cancelled",
            True,
        )
