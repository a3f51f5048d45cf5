import signal

import pytest
from cluster import Cluster


def pytest_configure():
    # Fixtures are torn down after Ctrl-C, and now after `kill` too.
    signal.signal(signal.SIGTERM, signal.default_int_handler)


@pytest.fixture(scope="session")
def cluster(tmp_path_factory):
    cluster = Cluster(tmp_path_factory.mktemp("cluster"))
    with pytest.MonkeyPatch.context() as patch:
        for name, value in cluster.environment().items():
            patch.setenv(name, value)
        try:
            cluster.start_master()
            yield cluster
        finally:
            cluster.stop()
