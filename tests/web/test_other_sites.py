"""What a page from a second loopback origin can do in the same browser."""

import json
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

TRIES = """async ([url, change]) => {
  const loads = (tag, path) => new Promise((resolve) => {
    const element = Object.assign(document.createElement(tag), { src: url + path });
    element.onload = () => resolve(true);
    element.onerror = () => resolve(false);
    document.body.append(element);
  });
  const answers = (path, options) => fetch(url + path, options).then(() => true, () => false);
  const post = { method: "POST", body: change };
  const headers = { "Content-Type": "application/json" };
  return {
    read: await answers("/api/setup"),
    opaque_read: await answers("/api/setup", { mode: "no-cors" }),
    change: await answers("/api/collect", { ...post, headers }),
    blind_change: await answers("/api/collect", { ...post, mode: "no-cors" }),
    image: await loads("img", "/static/icon.svg"),
    script: await loads("script", "/static/api.js"),
  };
}"""


@pytest.fixture
def other_site(tmp_path):
    (folder := tmp_path / "other").mkdir()
    handler = partial(SimpleHTTPRequestHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield folder, server.server_port
        server.shutdown()


def test_another_site_can_neither_read_nor_change_nor_frame(site, browser, other_site):
    folder, port = other_site
    site.lane("left")
    url = site.address().removesuffix("/#")
    change = json.dumps({"who": "other site", "lane": "left", "collect": True})
    with browser.new_context() as context:
        context.set_default_timeout(120_000)
        (folder / "index.html").write_text(
            f'<iframe src="{url}/"></iframe><a href="{url}/">link</a>'
            f'<form method="post" enctype="text/plain" action="{url}/api/collect">'
            """<input name='{"lane": "left", "collect": true, "who": "a' value='b"}'>"""
            "<button>send</button></form>"
        )
        page = context.new_page()
        # Another site altogether, and one that differs only by its port.
        for host in ("localhost", "127.0.0.1"):
            page.goto(f"http://{host}:{port}")
            assert not any(page.evaluate(TRIES, [url, change]).values())
            assert not page.frames[1].locator("header").count()
            page.get_by_role("button").click()
            expect(page.locator("body")).to_contain_text("other web sites are refused")
        assert not site.cell("SELECT collect FROM lanes WHERE name = 'left'")

        # A plain link works, and from the page itself so do the same requests.
        page.goto(f"http://localhost:{port}")
        page.get_by_role("link").click()
        expect(page.get_by_role("heading", name="left")).to_be_visible()
        own = page.evaluate(
            TRIES.replace('await loads("script", "/static/api.js")', "1"), [url, change]
        )
        assert all(own.values())
        assert site.cell("SELECT who FROM audit ORDER BY id DESC") == "other site"
