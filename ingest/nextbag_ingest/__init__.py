"""Files to bags and media: the readers and the featurizers, and what a plug-in needs to add its own."""

from nextbag_ingest.contents import Contents, Entry, Loaded, Media
from nextbag_ingest.destination import Destination, read_for_new_session, record_of, session_changes
from nextbag_ingest.errors import Option, ReadError
from nextbag_ingest.examples import featurize_example, featurize_words
from nextbag_ingest.featurizers import FeaturizerKind
from nextbag_ingest.importing import Clash, Counts, Import, Stored, Target
from nextbag_ingest.opening import read
from nextbag_ingest.options import ReadOptions
from nextbag_ingest.readers import Reader
from nextbag_ingest.source import Bag, Source

__all__ = [
    "Bag",
    "Clash",
    "Contents",
    "Counts",
    "Destination",
    "Entry",
    "FeaturizerKind",
    "Import",
    "Loaded",
    "Media",
    "Option",
    "ReadError",
    "ReadOptions",
    "Reader",
    "Source",
    "Stored",
    "Target",
    "featurize_example",
    "featurize_words",
    "read",
    "read_for_new_session",
    "record_of",
    "session_changes",
]
