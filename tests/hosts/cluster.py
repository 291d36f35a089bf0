"""Two APIs and three workers that share only a Redis, behind TLS and a password, and a bucket."""

import contextlib
import random

import httpx
import obstore
import orjson
from obstore.exceptions import BaseError
from obstore.store import S3Store
from rq import Worker

from nextbag import Client
from nextbag_store.queue import TRAINING
from nextbag_store.store import Store, StoreConfig
from tests.programs import program
from tests.servers import (
    NEXTBAG,
    TOKEN,
    clean_environment,
    external_redis,
    free_ports,
    is_listening,
    running,
    self_signed,
    wait_for,
)

PASSWORD = "a-password-for-tests"
ACCESS_KEY, SECRET_KEY = "an-access-key", "a-secret-key"
S3_URL = "s3://nextbag/files"
CACHE_MB = 3


@contextlib.contextmanager
def redis_with_tls(folder):
    """Yields its URL."""
    key, certificate = self_signed(folder)
    settings = ["--tls-key-file", key, "--tls-cert-file", certificate, "--tls-auth-clients", "no"]
    settings += ["--requirepass", PASSWORD, "--aof-use-rdb-preamble", "no"]  # a log that can be searched
    with external_redis(folder, *settings, server=program("redis-server"), port_setting="--tls-port") as port:
        yield f"rediss://:{PASSWORD}@127.0.0.1:{port}?ssl_ca_certs={certificate}"


@contextlib.contextmanager
def seaweedfs(folder):
    """Yields its process, and the variables that reach its S3 gateway."""
    (folder / "data").mkdir(parents=True)
    names = [f"{part}.port{kind}" for part in ("master", "volume", "filer", "s3") for kind in ("", ".grpc")]
    ports = dict(zip(names, free_ports(len(names)), strict=True))
    identity = {"name": "tests", "credentials": [{"accessKey": ACCESS_KEY, "secretKey": SECRET_KEY}]}
    (folder / "s3.json").write_bytes(orjson.dumps({"identities": [identity | {"actions": ["Admin"]}]}))
    options = [
        *("-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-s3.ip.bind=127.0.0.1", "-master.telemetry=false"),
        *("-dir=data", "-volume.max=20", "-master.volumeSizeLimitMB=64", "-volume.minFreeSpace=0"),
        *("-s3", "-s3.config=s3.json", "-s3.port.iceberg=0"),
        *("-filer.localSocket=filer.sock", "-s3.localSocket=s3.sock"),
        *(f"-{name}={port}" for name, port in ports.items()),
    ]
    with (
        (folder / "log").open("w") as log,
        running(program("weed"), "server", *options, cwd=folder, stdout=log, stderr=log) as process,
    ):
        wait_for(lambda: is_listening(ports["s3.port"]), 180)
        httpx.post(
            f"http://127.0.0.1:{ports['filer.port']}/buckets/nextbag/", timeout=120, trust_env=False
        ).raise_for_status()
        yield (
            process,
            {
                "AWS_ENDPOINT_URL": f"http://127.0.0.1:{ports['s3.port']}",
                "AWS_ALLOW_HTTP": "true",
                "AWS_REGION": "us-east-1",
                "AWS_ACCESS_KEY_ID": ACCESS_KEY,
                "AWS_SECRET_ACCESS_KEY": SECRET_KEY,
            },
        )


def bucket_takes_files():
    """SeaweedFS listens some time before it has a volume to write to."""
    with contextlib.suppress(BaseError):
        return obstore.put(S3Store.from_url(f"{S3_URL}-probe"), "probe", b"probe")


class Cluster:
    """Expects the AWS_* variables in the environment."""

    def __init__(self, folder, redis_url, stack):
        self.folder, self.redis_url, self._stack = folder, redis_url, stack
        self.log = folder / "log"
        self._store = Store(StoreConfig(redis_url, redis_url, folder / "tests", S3_URL, CACHE_MB * 2**20))
        self.apis = {port: self._start(f"api-{port}", "api", f"--port={port}") for port in free_ports(2)}
        workers = [self._start(f"worker-{number}", "worker", "--threads=1") for number in range(3)]
        self.workers = {worker.pid: worker for worker in workers}
        wait_for(self._is_up, 180)

    def _is_up(self):
        processes = [*self.apis.values(), *self.workers.values()]
        assert all(process.poll() is None for process in processes), self.log.read_text()
        return len(self._store.queue.workers()) == len(self.workers) and all(map(is_listening, self.apis))

    def _start(self, host, *command):
        options = [
            f"--data-dir={self.folder / 'hosts' / host}",
            f"--s3-url={S3_URL}",
            f"--file-cache-mb={CACHE_MB}",
        ]
        environment = clean_environment(NEXTBAG_REDIS_URL=self.redis_url, NEXTBAG_TOKEN=TOKEN)
        with self.log.open("a") as log:
            return self._stack.enter_context(
                running(*NEXTBAG, *command, *options, env=environment, stderr=log)
            )

    def take_worker_of(self, session_id):
        """The process that has the session warm, which no longer counts as one of the cluster's."""
        queue, uid = self._store.queue, wait_for(lambda: self._store.find(session_id)).uid

        def live_holders():
            queue.request_training(uid, "wanted")  # its annotators may have just moved on
            holder = queue.redis.get(f"nextbag:claim:{uid}")
            workers = Worker.all(queue=queue.queue(TRAINING, holder.decode())) if holder else []
            return [worker.pid for worker in workers if worker.pid in self.workers]

        [pid] = wait_for(live_holders)
        return self.workers.pop(pid)

    def http(self):
        """Sends each request to any API, as a load balancer would."""

        def balance(request):
            request.url = request.url.copy_with(port=random.choice(list(self.apis)))

        return httpx.Client(
            base_url="http://127.0.0.1",
            headers={"Authorization": f"Bearer {TOKEN}"},
            event_hooks={"request": [balance]},
            timeout=120,
            trust_env=False,
        )

    def client(self, api=0, **options):
        return Client(f"http://127.0.0.1:{list(self.apis)[api]}", TOKEN, **options)

    def store(self):
        return self._store

    def objects(self):
        return {each["path"] for each in obstore.list(S3Store.from_url(S3_URL)).collect()}
