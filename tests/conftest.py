import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def public_data():
    """The folder of public data sets, which may not be redistributed with the project."""
    folder = os.environ.get("NEXTBAG_PUBLIC_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("NEXTBAG_PUBLIC_DATA does not name a folder of public data sets")
    return Path(folder)
