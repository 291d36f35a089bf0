"""The stated limits of the API, each set well above real use."""

KIB = 1024
MIB = 1024 * KIB
GIB = 1024 * MIB

# Parsed, `[]` takes 30 times its size, so bytes alone would not bound the memory.
JSON_BODY_BYTES = 16 * MIB
JSON_BODY_VALUES = 2_000_000
JSON_BODY_CONTAINERS = 250_000
JSON_UPLOAD_BYTES = 128 * MIB
JSON_UPLOAD_VALUES = 16_000_000
JSON_UPLOAD_CONTAINERS = 2_000_000
NPZ_BYTES = 8 * GIB  # as sent, and again once inflated
NPZ_SIDE_ARRAY_BYTES = 256 * MIB  # `offsets`, `bag_ids`, `labels` and `groups`, which are held whole
NPZ_INFLATION = 100  # deflate reaches 1,032 on a run of zeros
NPZ_FREE_INFLATION_BYTES = 64 * MIB  # sparse features and padded ids may inflate this far at any ratio
BACKUP_BYTES = 4096 * GIB
MEDIA_BYTES = 32 * MIB  # one part of a file, or a file within JSON
MEDIA_FILE_BYTES = 64 * GIB
IMPORT_BYTES = 1024 * GIB
FILES_PER_IMPORT = 250_000
FORM_TEXT_BYTES = MIB
META_BYTES = 64 * KIB
INSTANCE_META_BYTES = 64 * MIB
META_DEPTH = 16

BAG_ID_CHARACTERS = 1024
NAME_CHARACTERS = 200
URL_BYTES = 8190  # the most that gunicorn allows; bag ids travel in query strings
FEATURES = 65_536
SPARSE_FEATURES = 2**22
SPARSE_VALUES = 16_000_000  # the non-zero values of one call, which are held whole
FEATURE_MAGNITUDE = 1e15  # squared distances still fit a float32
INSTANCES_PER_BAG = 1_000_000
BAGS_PER_UPLOAD = 1_000_000
LABELS_PER_UPLOAD = 20_000  # they are recorded in one step, during which Redis serves nobody else
BAGS_PER_PREDICTION = 20_000
ANSWERS_PER_CALL = 10_000
MARKS_PER_ANSWER = 1000
NOTE_CHARACTERS = 4000
WORDS_CHARACTERS = 2000  # of a description or a search
EXAMPLE_BYTES = 32 * MIB
MEDIA_PER_CALL = 10_000
CLASSES = 256
SHUFFLED_BAGS = 2000
QUERIES_PER_CALL = 1000
PAGE_SIZE = 10_000
AUDIT_BAGS = 10_000
ANSWERS_PER_BAG = 15
WAIT_SECONDS = 300
LEASE_SECONDS = 365 * 24 * 3600

MEDIA_TYPES = (
    "image/jpeg",
    "image/png",
    "image/webp",
    "image/gif",
    "image/tiff",
    "audio/wav",
    "audio/mpeg",
    "audio/ogg",
    "audio/flac",
    "audio/mp4",
    "text/plain",
)
