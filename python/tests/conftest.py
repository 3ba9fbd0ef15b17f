import signal
import subprocess
import sys

import pytest
import threestar

# A job in the background inherits an ignored Ctrl-C, and the tests that send one would never end.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def command():
    def run(*arguments):
        line = [sys.executable, "-m", "threestar", *map(str, arguments)]
        done = subprocess.run(line, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


@pytest.fixture(scope="session")
def graph():
    return threestar.generate_mmsb(600, 4, alpha0=0.3, degree=40, seed=3)


@pytest.fixture(scope="session")
def model(graph):
    return threestar.fit(graph.edges, k=4)


@pytest.fixture(scope="session")
def tagging():
    return threestar.generate_mmsf(80, 80, 200, 3, p=0.1, seed=3)
