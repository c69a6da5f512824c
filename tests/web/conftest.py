import pytest

from catchline.line.record.raw.storage import Storage
from tests.web.browser import PATIENCE_MS, chromium
from tests.web.floor import Floor


@pytest.fixture
def floor(tmp_path):
    floor = Floor(tmp_path)
    with floor.record:
        yield floor


@pytest.fixture
def client(floor):
    with floor.client() as client:
        yield client


@pytest.fixture(scope="package")
def _served(tmp_path_factory):
    floor = Floor(tmp_path_factory.mktemp("page"))
    with floor.record, floor.served():
        yield floor


@pytest.fixture
def site(_served):
    """One record and one server for all tests. Each adds lanes of its own, and sees only those."""
    _served.running, _served.overrides, _served.storage = [], {}, Storage()
    return _served


@pytest.fixture(scope="package")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def visit(browser):
    """Opens an address as a new visitor. A script's error, or a breach of the policy, fails."""
    contexts, errors = [], []

    def note(message):
        if message.type == "error" and "Failed to load resource" not in message.text:
            errors.append(message.text)

    def visit(url, who="Mei", locale="en-GB", **device):
        contexts.append(browser.new_context(locale=locale, **device))
        contexts[-1].set_default_timeout(PATIENCE_MS)
        page = contexts[-1].new_page()
        page.on("console", note)
        page.on("pageerror", lambda error: errors.append(error.stack))
        if who:
            page.add_init_script(f"localStorage.setItem('who', {who!r})")
        page.goto(url)
        return page

    yield visit
    for context in contexts:
        context.close()
    assert not errors
