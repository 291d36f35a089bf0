"""Small files that claim to be enormous."""

import itertools
import struct
import subprocess
import sys
import zlib

import numpy as np
import pytest
import soundfile
import tifffile

CAPPED = """
import resource, sys, nextbag
resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
source = nextbag.read(sys.argv[1], featurizer=sys.argv[2])
assert not list(source)
print(*source.left_out.values())
"""


def recording(path):
    soundfile.write(path, np.zeros(49 * 3600, np.int16), 1)


def photograph(path):
    def chunk(content):
        return struct.pack(">I", len(content) - 4) + content + struct.pack(">I", zlib.crc32(content))

    head = b"IHDR" + struct.pack(">IIBBBBB", 50_000, 50_000, 8, 2, 0, 0, 0)
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + chunk(head) + chunk(b"IDAT" + zlib.compress(bytes(10**6))))


def tiled(side, tile):
    def write(path):
        tiles = itertools.chain([zlib.compress(b"0")], itertools.repeat(b"", (side // tile) ** 2 - 1))
        shape = {"shape": (side, side, 3), "dtype": np.uint8, "tile": (tile, tile)}
        tifffile.imwrite(path, tiles, compression="zlib", bigtiff=True, **shape)

    return write


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux limits a process's memory")
@pytest.mark.parametrize(
    ("name", "write", "cause"),
    [
        ("a.wav", recording, "lasts 49 hours; the limit is 48"),
        ("a.png", photograph, "exceeds limit"),
        ("a.tif", tiled(409_600, 4096), "has 409,600 by 409,600 pixels; the limit"),
        ("b.tif", tiled(65_536, 32_768), "has tiles of 32,768 by 32,768 pixels; the limit"),
    ],
)
def test_a_file_past_a_limit_is_refused_in_little_memory(tmp_path, name, write, cause):
    write(tmp_path / name)
    command = [sys.executable, "-c", CAPPED, tmp_path / name, "modulations" if "wav" in name else "textures"]
    assert cause in subprocess.check_output(command, text=True, env={"OPENBLAS_NUM_THREADS": "1"})
