"""Logging in and out in Chromium: over the page's own HTTPS, and behind nginx. All on loopback."""

import shutil
import socket
import ssl
import subprocess
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection, HTTPSConnection
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.devices.peers import free_port
from tests.web.browser import dialog_of, press
from tests.web.floor import wait_for

PASSWORD = "correct horse"
NGINX_SITE = Path(__file__).parents[2] / "deploy" / "nginx.conf"
# The certificate is the test's own. That a strict client accepts it is checked apart.
TRUSTING = {"ignore_https_errors": True}


@pytest.fixture
def pem_files(tmp_path):
    files = {"certificate": tmp_path / "page.pem", "key": tmp_path / "page.key"}
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=page"
    names = ["-addext", "subjectAltName=IP:127.0.0.1,DNS:localhost"]
    paths = ["-out", files["certificate"], "-keyout", files["key"]]
    subprocess.run(["openssl", *request.split(), *names, *paths], check=True, capture_output=True)
    return files


@contextmanager
def nginx(folder, site, port):
    program = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
    assert program, "This test needs nginx: run scripts/install-peers.sh."
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    scratch = "".join(f"{kind}_temp_path {folder}/{kind};" for kind in kinds)
    (folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {folder}/nginx.pid; events {{}}"
        f"http {{ access_log off; {scratch}\n{site} }}"
    )

    def listens():
        assert process.poll() is None
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return True

    with subprocess.Popen([program, "-e", "stderr", "-c", folder / "nginx.conf"]) as process:
        try:
            wait_for(listens)
            yield
        finally:
            process.terminate()


def status_of(connection, path, **headers):
    with closing(connection):
        connection.request("GET", path, headers=headers)
        return connection.getresponse().status


def log_in(page, guess=PASSWORD):
    page.get_by_label("Password").fill(guess)
    page.keyboard.press("Enter")


def test_over_https_a_logout_holds_with_the_network_cut_and_ends_its_links(floor, visit, pem_files):
    floor.lane("left")
    floor.add("left")
    trust = ssl.create_default_context(cafile=pem_files["certificate"])
    with floor.served(password=PASSWORD, **pem_files) as (url, _):
        host = url.removeprefix("http://")
        page = visit(f"https://{host}", **TRUSTING)
        log_in(page, "wrong")
        expect(page.get_by_text("Wrong password.")).to_be_visible()
        log_in(page)
        expect(page.locator(".lane")).to_be_visible()
        token = page.evaluate("localStorage.token")
        link = page.evaluate(
            """async () => (await import("/static/session.js")).withSession(
                (await (await import("/static/api.js")).post("export", { format: "csv" })).url)"""
        )

        def status(path, **headers):
            return status_of(HTTPSConnection(host, context=trust), path, **headers)

        assert status("/api/live", Authorization=f"Bearer {token}") == 200
        page.context.set_offline(True)
        press(page, "Log out")
        expect(page.get_by_label("Password")).to_be_visible()
        expect(page.locator(".lane")).to_have_count(0)
        assert token not in page.evaluate("JSON.stringify(localStorage)")
        page.context.set_offline(False)
        wait_for(lambda: not page.evaluate("localStorage.session"))
        expect(page.get_by_label("Password")).to_be_visible()
        assert status("/api/live", Authorization=f"Bearer {token}") == 401
        assert status(f"/{link}") == 401


def test_the_shipped_nginx_site_serves_the_whole_page(floor, visit, pem_files, tmp_path):
    floor.lane("left")
    floor.add("left")
    port = free_port()
    with floor.served(password=PASSWORD, names=["grader.example"]) as (url, server):
        site = NGINX_SITE.read_text().replace("listen 443", f"listen 127.0.0.1:{port}")
        site = site.replace("/etc/catchline", str(tmp_path)).replace("http://127.0.0.1:8080", url)
        with nginx(tmp_path, site, port):
            trust = ssl.create_default_context(cafile=pem_files["certificate"])
            for name, status in [("grader.example", 401), ("other.example", 403)]:
                connection = HTTPSConnection("127.0.0.1", port, context=trust)
                assert status_of(connection, "/catchline/api/live", Host=name) == status

            page = visit(f"https://127.0.0.1:{port}/catchline/#lots", **TRUSTING)
            log_in(page)
            press(page, "Take over")
            press(dialog_of(page), "Take over")
            expect(page.locator(".on-duty")).to_have_text("Mei")
            press(page, "Export")
            with page.expect_download() as download:
                press(dialog_of(page), "Export")
            assert download.value.path().read_bytes().startswith(b"PK")
            server.stop()  # nginx answers 502 in its place.
            expect(page.locator("#banner")).to_contain_text("No connection")


def test_a_plain_proxy_does_not_open_a_page_that_has_no_password(site, tmp_path):
    port = free_port()
    plain = f"server {{ listen 127.0.0.1:{port}; location / {{ proxy_pass {site.url}; }} }}"
    assert status_of(HTTPConnection(site.url.removeprefix("http://")), "/api/live") == 200
    with nginx(tmp_path, plain, port):
        assert status_of(HTTPConnection("127.0.0.1", port), "/api/live") == 403
