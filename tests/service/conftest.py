import pytest
from service.served import serving


@pytest.fixture(scope="package")
def service():
    pytest.importorskip("uvicorn")
    with serving("--threads", 2) as running:
        yield running
