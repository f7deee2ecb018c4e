from pathlib import Path

import certifi
import pytest


@pytest.fixture(scope="session")
def one_certificate(tmp_path_factory):
    """Each new client reads every trusted certificate, and no server here uses any."""
    end = "-----END CERTIFICATE-----\n"
    path = tmp_path_factory.mktemp("trust") / "one.pem"
    path.write_text(Path(certifi.where()).read_text("utf-8").partition(end)[0] + end, "utf-8")
    return path


@pytest.fixture
def serve(monkeypatch, no_outside_settings, one_certificate):
    """Points a provider's package at a server, which is started if its class is given."""
    monkeypatch.setenv("SSL_CERT_FILE", str(one_certificate))
    started = []

    def serve(wire, **changes):
        if isinstance(wire, type):
            started.append(wire := wire())
        wire.reset()
        vars(wire).update(changes)
        for name, value in wire.environment().items():
            monkeypatch.setenv(name, value)
        return wire

    yield serve
    for wire in started:
        wire.close()
