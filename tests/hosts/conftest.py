import os

import pytest

from tests.hosts.cluster import bucket_takes_files, seaweedfs
from tests.servers import wait_for


@pytest.fixture(scope="module")
def bucket(tmp_path_factory):
    """SeaweedFS's process. The AWS_* variables lead to it meanwhile."""
    with (
        seaweedfs(tmp_path_factory.mktemp("s3")) as (process, variables),
        pytest.MonkeyPatch.context() as environment,
    ):
        for name in [name for name in os.environ if name.startswith("AWS_")]:
            environment.delenv(name)
        for name, value in variables.items():
            environment.setenv(name, value)
        wait_for(bucket_takes_files, 180)
        yield process
