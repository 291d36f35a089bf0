"""The wire contract of Nextbag as marshmallow schemas: the source of `openapi.yaml`."""
