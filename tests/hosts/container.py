"""Labels bags through the image that `.ci/container` built, given the name of its buildah container."""

import subprocess
import sys
import tempfile

import orjson
import psutil

from nextbag import Client
from tests.pools import label_queries, witness_pool
from tests.servers import TOKEN, free_ports, running


def main(container):
    image = orjson.loads(subprocess.check_output(["buildah", "inspect", container]))["OCIv1"]["config"]
    [port], (pool, truth) = free_ports(1), witness_pool()
    # In a chroot, the container is on this machine's network.
    variables = {"NEXTBAG_HOST": "127.0.0.1", "NEXTBAG_PORT": port, "NEXTBAG_TOKEN": TOKEN}
    with tempfile.TemporaryDirectory() as volume:
        subprocess.run(["chown", image["User"], volume], check=True)
        options = [
            f"--volume={volume}:/data",
            *(f"--env={name}={value}" for name, value in variables.items()),
        ]
        command = ["buildah", "run", *options, container, "--", *image["Entrypoint"], *image["Cmd"]]
        for start in range(2):
            with running(*command, stdout=subprocess.PIPE, text=True) as buildah:
                assert "ready" in buildah.stdout.readline()
                inside = psutil.Process(buildah.pid).children(recursive=True)
                [supervisor] = [each for each in inside if each.name() == "nextbag"]
                assert supervisor.uids().real != 0
                client = Client(f"http://127.0.0.1:{port}", TOKEN)
                session = client.session("s") if start else client.create_session("s")
                session.add_bags(pool)
                label_queries(session, truth, 10)
                assert session.next_query(wait=60).queries[0].reason == "margin"
                assert session.status().counts.labeled == 10 * (start + 1)
                supervisor.terminate()
                assert buildah.wait() == 0
    print(f"The image serves as user {image['User']}, stops cleanly and keeps its labels in /data.")


if __name__ == "__main__":
    main(sys.argv[1])
