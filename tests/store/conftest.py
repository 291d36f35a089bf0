import pytest

from nextbag_store.store import Store, StoreConfig
from tests.servers import external_redis


@pytest.fixture(scope="module")
def redis_url(tmp_path_factory):
    with external_redis(tmp_path_factory.mktemp("redis")) as port:
        yield f"redis://127.0.0.1:{port}"


@pytest.fixture
def store(redis_url, tmp_path):
    """An empty store, which no API or worker uses."""
    store = Store(StoreConfig(redis_url, redis_url, tmp_path / "store"))
    store.redis.flushall()
    return store
