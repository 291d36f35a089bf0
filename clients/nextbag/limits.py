"""The API's limits that the SDK keeps to. It installs without the schemas, so a test holds these equal."""

MEDIA_BYTES = 32 * 1024**2
MEDIA_FILE_BYTES = 64 * 1024**3
MEDIA_PER_CALL = 10_000
META_BYTES = 64 * 1024
BAG_ID_CHARACTERS = 1024
NAME_CHARACTERS = 200
ANSWERS_PER_CALL = 10_000
QUERIES_PER_CALL = 1000
PAGE_SIZE = 10_000
