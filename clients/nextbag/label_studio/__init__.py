"""Labeling a session in Label Studio."""

from nextbag.label_studio.api import LabelStudio
from nextbag.label_studio.connector import Connector

__all__ = ["Connector", "LabelStudio"]
