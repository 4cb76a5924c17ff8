import pytest

from vmem.servers.calls import Request
from vmem.servers.service import Service


@pytest.fixture
def service():
    opened = Service("test-host")
    yield opened
    opened.close()


@pytest.fixture
def call(service):
    return lambda name, /, session=None, **arguments: service.call(name, Request(arguments, None, session))
