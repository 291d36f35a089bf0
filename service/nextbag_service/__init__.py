"""The HTTP API and the labeling page."""
