"""The `nextbag` command, and the supervisor behind `nextbag serve`."""
