import shutil

import pytest

from odl_sdk.cli import main
from odl_sdk.engines.loading import why_missing
from odl_sdk.model_folder import SHIPPED


@pytest.fixture(scope="session")
def exported(tmp_path_factory):
    """A copy of the shipped model, with graphs of its present weights."""
    folder = shutil.copytree(SHIPPED, tmp_path_factory.mktemp("models") / "exported")
    if why_missing("onnx", folder):
        assert main(["export", str(folder)]) == 0
    return folder
