"""Requests as bytes, for what no well-behaved client would send."""

import io
import socket
import zipfile
from http.client import HTTPResponse
from pathlib import Path

import numpy as np
import yaml

OPENAPI = Path(__file__).parents[2] / "openapi.yaml"
SPEC = yaml.load(OPENAPI.read_text(), yaml.CSafeLoader)
NPZ = {"Content-Type": "application/x-npz"}


def operations():
    for path, calls in SPEC["paths"].items():
        yield from ((method.upper(), path, call) for method, call in calls.items() if method != "parameters")


def npy_header(descr, shape):
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(header, {"descr": descr, "fortran_order": False, "shape": shape})
    return header.getvalue()


def npz(compression=zipfile.ZIP_STORED, **arrays):
    """One bag of one instance, but for the arrays given. A tuple holds an .npy file's raw pieces."""
    body = io.BytesIO()
    with zipfile.ZipFile(body, "w", compression, compresslevel=1) as archive:
        for name, array in ({"instances": [[1.0]], "offsets": [0, 1], "bag_ids": ["a"]} | arrays).items():
            with archive.open(
                zipfile.ZipInfo(f"{name}.npy") if not compression else f"{name}.npy", "w"
            ) as file:
                if isinstance(array, tuple):
                    file.writelines(array)
                else:
                    np.save(file, array)
    return body.getvalue()


def send(server, text, seconds=60):
    connection = socket.create_connection(("127.0.0.1", server.port), seconds)
    connection.sendall(text.encode())
    return connection


def head(server, request, *headers):
    return "\r\n".join(
        [f"{request} HTTP/1.1", "Host: a", f"Authorization: Bearer {server.token}", *headers, "\r\n"]
    )


def reply_on(connection):
    reply = HTTPResponse(connection)
    reply.begin()
    return reply
