"""What a session accepts, so that an input past it is refused before anything is stored.

These are the API's limits, and a test holds them equal.
"""

BAG_ID_CHARACTERS = 1024
CLASSES = 256
FEATURES = 65_536
FEATURE_MAGNITUDE = 1e15
INSTANCES_PER_BAG = 1_000_000
MEDIA_BYTES = 32 * 1024**2
MEDIA_FILE_BYTES = 64 * 1024**3
META_BYTES = 64 * 1024
