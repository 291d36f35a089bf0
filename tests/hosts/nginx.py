"""A real nginx in front of a server."""

import contextlib
import os
import shutil
from pathlib import Path

from tests.servers import free_ports, is_listening, running, wait_for

SHIPPED = Path(__file__).parents[2] / "deploy" / "nginx.conf"
DEFAULT = "server { listen 443; location / { proxy_pass http://127.0.0.1:8000; } }"
IMPATIENT_SECONDS = 1  # in place of nginx's 60, so that a test need not wait that long


@contextlib.contextmanager
def nginx(folder, site, api_port=None):
    """Yields its port. Only the site's ports and folders are changed."""
    [port] = free_ports(1)
    for shipped, here in {
        "listen 443": f"listen 127.0.0.1:{port}",
        "127.0.0.1:8000": f"127.0.0.1:{api_port}",
        "/etc/nextbag": str(folder),
        "/var/log/nginx": str(folder),
    }.items():
        site = site.replace(shipped, here)
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    (folder / "nginx.conf").write_text(f"""
        daemon off; master_process off; pid nginx.pid; events {{}}
        http {{
            {" ".join(f"{kind}_temp_path {kind};" for kind in kinds)}
            access_log off; proxy_read_timeout {IMPATIENT_SECONDS}s;
            {site}
        }}""")
    program = shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin")
    assert program, "These tests need nginx."
    with running(program, "-p", folder, "-c", "nginx.conf", "-e", "errors.log") as process:
        wait_for(lambda: process.poll() is not None or is_listening(port))
        assert process.poll() is None, (folder / "errors.log").read_text()
        yield port
