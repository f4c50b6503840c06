"""Which authorities are trusted for a model's server."""

import ssl

import pytest


@pytest.mark.parametrize("named_in", [None, "models.ca_file", "SSL_CERT_FILE", "CURL_CA_BUNDLE"])
def test_a_private_authority_is_trusted_only_when_named(named_in, serve, stub, certificate_and_key):
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(*certificate_and_key)
    url = stub(lambda handler, body: (200, {"data": [{"embedding": [1, 2]}]}), tls)
    flags = ["--set", "models.embedder=ollama/m", "--set", f"models.embedder_url={url}"]
    environment = {"SSL_CERT_FILE": "", "CURL_CA_BUNDLE": ""}
    if named_in == "models.ca_file":
        flags += ["--set", f"{named_in}={certificate_and_key[0]}"]
    elif named_in:
        environment[named_in] = certificate_and_key[0]

    health = serve(*flags, env=environment).call("doctor")

    assert health["healthy"] == (named_in is not None), health
