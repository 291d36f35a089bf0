"""A real Label Studio on loopback, and annotators who make the calls that its labeling page makes."""

import os
import socket
import subprocess
from pathlib import Path

import httpx

from tests.servers import wait_for

PROGRAM = Path(__file__).parents[1] / ".venv-label-studio/bin/label-studio"
OWNER = "annotator-1@example.com"
PASSWORD = "a-password-for-tests"
LEGACY_TOKEN = "a0legacy0token0for0tests"
NO_REPORTING = {
    "COLLECT_ANALYTICS": "false",
    "LATEST_VERSION_CHECK": "false",
    "SENTRY_DSN": "",
    "FRONTEND_SENTRY_DSN": "",
}


class LabelStudioServer:
    def __init__(self, data_dir):
        self.data_dir = Path(data_dir)
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"

    def __enter__(self):
        return self.start()

    def __exit__(self, *exception):
        self.kill()

    def start(self):
        options = ["--no-browser", "--internal-host=127.0.0.1", f"--port={self.port}"]
        options += [f"--username={OWNER}", f"--password={PASSWORD}", f"--user-token={LEGACY_TOKEN}"]
        with (self.data_dir / "log").open("a") as log:
            self.process = subprocess.Popen(
                [PROGRAM, "start", *options, "--enable-legacy-api-token"],
                env=os.environ | NO_REPORTING | {"LABEL_STUDIO_BASE_DATA_DIR": str(self.data_dir)},
                cwd=self.data_dir,
                stdout=log,
                stderr=log,
            )
        try:
            wait_for(self._is_ready, 600)
        except BaseException:
            self.kill()
            raise
        return self

    def _is_ready(self):
        assert self.process.poll() is None, f"Label Studio ended: see {self.data_dir}/log"
        try:
            return httpx.get(f"{self.url}/health", verify=False, trust_env=False).is_success
        except httpx.TransportError:
            return False

    def kill(self):
        self.process.kill()
        self.process.wait()


def choosing(*choices, to_name="details"):
    return [{"from_name": "label", "to_name": to_name, "type": "choices", "value": {"choices": choices}}]


class Annotator:
    def __init__(self, server, email):
        self.email = email
        self.http = httpx.Client(base_url=server.url, timeout=60, trust_env=False)
        form = "/user/login/" if email == OWNER else "/user/signup/"
        self.http.get(form)
        fields = {"email": email, "password": PASSWORD, "csrfmiddlewaretoken": self.http.cookies["csrftoken"]}
        assert self.http.post(form, data=fields).is_redirect

    def call(self, method, path, json=None, **params):
        response = self.http.request(method, path, json=json, params=params).raise_for_status()
        return response.json() if response.content else None

    def next_task(self, project):
        """None where the page would say "No More Tasks"."""
        response = self.http.post("/api/dm/actions", params={"id": "next_task", "project": project}, json={})
        return None if response.status_code == 404 else response.raise_for_status().json()

    def submit(self, task, *choices):
        return self.call("POST", f"/api/tasks/{task['id']}/annotations/", {"result": choosing(*choices)})

    def skip(self, task):
        return self.call(
            "POST", f"/api/tasks/{task['id']}/annotations/", {"result": [], "was_cancelled": True}
        )

    def update(self, annotation, *choices):
        changes = {"result": choosing(*choices), "was_cancelled": False}
        self.call("PATCH", f"/api/annotations/{annotation['id']}/", changes)

    def delete(self, annotation):
        self.call("DELETE", f"/api/annotations/{annotation['id']}/")

    def tasks(self, project):
        return self.call("GET", "/api/tasks/", project=project, page_size=1000)["tasks"]
