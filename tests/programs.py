"""Programs from conda-forge. `python -m tests.programs NAME` installs one and prints its path."""

import sys

from nextbag_cli.running.local_redis import VALKEY_SPEC, from_conda_forge

SPECS = {
    "valkey-server": VALKEY_SPEC,
    "redis-server": "redis-server 8.8.*",
    "geckodriver": "geckodriver 0.37.*",
    "weed": "seaweedfs 4.18.*",
    "docker-compose": "docker-compose 5.5.*",
}


def program(name):
    return from_conda_forge(name, SPECS[name])


if __name__ == "__main__":
    print(program(sys.argv[1]))
