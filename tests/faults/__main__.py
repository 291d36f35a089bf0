"""Kills, pauses and starves a real `nextbag serve` while eight clients label; then checks every write.

It mounts its small disk in a namespace of its own, so it needs Linux, but not root.
"""

import os
import random
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import click

from tests.faults.checks import check_everything
from tests.faults.clients import PATIENCE_SECONDS, Annotator, Books
from tests.faults.faults import FAULTS, schedule
from tests.faults.owner import Owner
from tests.servers import Server, wait_for

CLIENTS = 8
DISK = "256m"
RECOVERY_SECONDS = 5


class Run:
    def __init__(self, server, seed):
        self.server, self.books, self.random = server, Books(), random.Random(seed)
        self.recoveries = defaultdict(list)
        self.annotators = [
            Annotator(
                server, self.books, f"client-{number}", *[("single", 1), ("double", 2)][number % 2], seed
            )
            for number in range(CLIENTS)
        ]
        self.owner = Owner(server, self.books, seed)
        self._clients = []

    def _wait_for(self, condition):
        """A client that has seen a violation ends the run."""
        wait_for(
            lambda: [each.result() for each in self._clients if each.done()] or condition(), PATIENCE_SECONDS
        )

    def _await_recovery(self):
        """Seconds until every client has asked anew, and got a query from a model with all its answers."""
        since = time.monotonic()

        def first_queries():
            return [
                min((came for asked, came in each.current_queries[-200:] if asked >= since), default=None)
                for each in self.annotators
            ]

        self._wait_for(lambda: all(first_queries()))
        return max(first_queries()) - since

    def go(self, faults, answers):
        done = threading.Event()
        with ThreadPoolExecutor(CLIENTS + 1) as threads:
            self._clients = [threads.submit(each.work, done) for each in (*self.annotators, self.owner)]
            try:
                self._await_recovery()
                for number, name in enumerate(schedule(faults, self.random), 1):
                    FAULTS[name](self.server, self.random)
                    self.recoveries[name].append(seconds := self._await_recovery())
                    click.echo(f"{number:4}  {name:26}{seconds:5.2f} s", err=True)
                    self._wait_for(lambda due=answers * number / faults: self.books.tally["answers"] >= due)
            finally:
                done.set()
        for client in self._clients:
            client.result()

    def report(self):
        everything = [seconds for times in self.recoveries.values() for seconds in times]
        click.echo(f"\n{'Recovery, in seconds':26}{'faults':>7}{'median':>8}{'worst':>7}")
        for name, times in [*sorted(self.recoveries.items()), ("all", everything)]:
            click.echo(f"{name:26}{len(times):7}{statistics.median(times):8.2f}{max(times):7.2f}")
        slow = sum(seconds > RECOVERY_SECONDS for seconds in everything)
        click.echo(f"\nSlower than {RECOVERY_SECONDS} s: {slow} of {len(everything)} faults.")
        click.echo(", ".join(f"{count:,} {what}" for what, count in self.books.tally.most_common()))


@click.command(help=__doc__)
@click.option("--faults", default=204, show_default=True)
@click.option("--answers", default=10_000, show_default=True, help="At least this many.")
@click.option("--seed", default=0, show_default=True)
@click.option("--log", type=click.File("a"), default=os.devnull, help="A file for the server's log.")
@click.option("--disk", type=click.Path(path_type=Path), hidden=True)
def main(faults, answers, seed, log, disk):
    if disk is None:
        with tempfile.TemporaryDirectory() as folder:
            again = [sys.executable, "-m", "tests.faults", *sys.argv[1:], f"--disk={folder}"]
            sys.exit(subprocess.call(["unshare", "--map-root-user", "--mount", *again]))
    subprocess.run(["mount", "-t", "tmpfs", "-o", f"size={DISK}", "tmpfs", disk], check=True)

    started = time.monotonic()
    with Server(disk / "data", "--workers=2", stderr=log) as server:
        run = Run(server, seed)
        run.go(faults, answers)
        server.kill()  # so that the checks read what is on disk
        check_everything(server.start(), run.books, run.owner)
    run.report()
    click.echo(f"Every acknowledged write is stored once. Seed {seed}, {time.monotonic() - started:.0f} s.")


if __name__ == "__main__":
    main()
