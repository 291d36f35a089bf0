import subprocess
import sys

import pytest

from tests.faults.faults import FAULTS


@pytest.mark.integration
@pytest.mark.timeout(600)
def test_one_fault_of_each_kind_loses_nothing(pytestconfig, tmp_path):
    options = [f"--faults={len(FAULTS)}", "--answers=800", f"--log={tmp_path / 'server.log'}"]
    subprocess.run([sys.executable, "-m", "tests.faults", *options], cwd=pytestconfig.rootpath, check=True)
