import pytest

from nextbag_learning.models.auto import detector


@pytest.fixture(autouse=True)
def detector_on_narrow_pools(request, monkeypatch):
    """The variant `auto-detector` is what `auto` does with embeddings, on the tests' few features."""
    if "auto-detector" in request.node.name:
        monkeypatch.setattr(detector, "EMBEDDING_FEATURES", 0)
        monkeypatch.setattr(detector, "GRID_FEATURES", 0)
