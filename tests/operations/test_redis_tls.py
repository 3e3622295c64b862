"""With rediss://, Celery accepts exactly the servers that the application's own client accepts."""

import runpy
import socket
import ssl
import threading
from contextlib import suppress

import pytest
from kombu import Connection
from kombu.exceptions import OperationalError

from harness.certificates import create_certificate
from leadgen.settings import queues


@pytest.mark.parametrize(
    ("host", "options", "is_accepted"),
    [
        ("localhost", "", False),
        ("localhost", "?ssl_ca_certs={certificate}", True),
        ("127.0.0.1", "?ssl_ca_certs={certificate}", False),
        ("localhost", "?ssl_cert_reqs=none&db=2", True),
    ],
)
def test_celery_checks_the_certificate_and_the_host_name(tmp_path, monkeypatch, host, options, is_accepted):
    certificate, key = create_certificate(tmp_path)
    context, received = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), []
    context.load_cert_chain(certificate, key)

    def accept_connection():
        with listener.accept()[0] as plain, suppress(OSError), context.wrap_socket(plain, server_side=True) as secure:
            listener.close()
            received.append(secure.recv(1000))

    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = f"{host}:{listener.getsockname()[1]}"
        monkeypatch.setenv("REDIS_URL", f"rediss://:secret@{address}{options.format(certificate=certificate)}")
        settings = runpy.run_path(queues.__file__)
        (server := threading.Thread(target=accept_connection, daemon=True)).start()
        broker = Connection(
            settings["CELERY_BROKER_URL"],
            ssl=settings["CELERY_BROKER_USE_SSL"],
            transport_options=settings["CELERY_BROKER_TRANSPORT_OPTIONS"],
        )
        with pytest.raises((OperationalError, *broker.connection_errors)):  # The server hangs up in every case.
            broker.connect()
        server.join(60)
    assert (b"secret" in b"".join(received)) == is_accepted
