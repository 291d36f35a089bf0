"""Labeling in rounds: through sheets that people fill in offline, or through any callable."""

from nextbag.campaign.importing import ImportedSheet, read_sheet
from nextbag.campaign.rounds import SKIP, Outcome, run_campaign
from nextbag.campaign.sheets import FaultySheet
from nextbag.campaign.writing import NoBagsLeft, WrittenSheet, write_sheet

__all__ = [
    "SKIP",
    "FaultySheet",
    "ImportedSheet",
    "NoBagsLeft",
    "Outcome",
    "WrittenSheet",
    "read_sheet",
    "run_campaign",
    "write_sheet",
]
