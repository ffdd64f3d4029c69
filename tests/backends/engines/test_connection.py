from concurrent.futures import ThreadPoolExecutor

import pytest
import trustme

import interpreter
from tests.support import free_port


def test_proxies_and_certificate_bundles_do_not_come_between(containers, monkeypatch, tmp_path):
    trustme.CA().cert_pem.write_to_path(tmp_path / "company.pem")
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "company.pem"))
    monkeypatch.setenv("https_proxy", f"http://127.0.0.1:{free_port()}")
    monkeypatch.setenv("no_proxy", "")
    assert interpreter.execute("6 * 7").value == "42"


def test_closing_one_sandbox_does_not_disturb_other_connections(containers, caplog):
    with ThreadPoolExecutor(4) as pool:
        values = list(
            pool.map(lambda n: interpreter.execute(f"{n} # {'x' * 10**5}").value, range(12))
        )
    assert (values, caplog.text) == ([str(n) for n in range(12)], "")


def test_an_engine_with_the_wrong_certificate_gets_no_code(
    remote_docker, engine, monkeypatch, tmp_path
):
    for name in ("cert.pem", "key.pem"):
        (tmp_path / name).write_bytes((remote_docker.folder / name).read_bytes())
    trustme.CA().cert_pem.write_to_path(tmp_path / "ca.pem")
    with monkeypatch.context() as patch:
        patch.setenv("DOCKER_CERT_PATH", str(tmp_path))
        with pytest.raises(interpreter.SandboxError, match=r"CERTIFICATE_VERIFY.*DOCKER_CERT_PATH"):
            interpreter.execute("1")
