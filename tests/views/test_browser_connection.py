"""What a visitor sees when the server goes out of reach."""

import pytest
from browsing import settle, slider, type_into, visit, wait_until_ready
from playwright.sync_api import expect

KEEP_SOCKET = """
window.WebSocket = class extends WebSocket {
  constructor(...given) {
    super(...given)
    window.socket = this
  }
}
"""


@pytest.fixture
def drop_connection(tab):
    tab.add_init_script(KEEP_SOCKET)
    yield lambda: tab.evaluate("socket.close()")
    # A figure that is laid out afterwards tries to tell the server its size.
    tab.faults[:] = [fault for fault in tab.faults if "not connected so cannot send" not in fault]


def test_a_page_is_covered_without_its_server_and_comes_back_with_it(tab, address, drop_connection):
    visit(tab, f"{address}/reconstruct")
    type_into(tab, "size", "9")
    tab.wait_for_url("**size=9&*")
    tab.route("**/static/**", lambda route: route.abort("connectionrefused"))
    with tab.expect_event("requestfailed"):
        drop_connection()
    cover = tab.get_by_role("alertdialog")
    expect(cover).to_contain_text("The page comes back when the server does.")
    tab.keyboard.press("Escape")
    expect(tab.locator("dialog:modal")).to_be_visible()
    tab.unroute("**/static/**")
    expect(cover).not_to_be_attached()
    wait_until_ready(tab)
    slider(tab, "size").press("ArrowRight")
    expect(tab.get_by_role("status")).to_contain_text("10 spins")
    tab.faults[:] = [fault for fault in tab.faults if "ERR_CONNECTION_REFUSED" not in fault]


def test_the_cover_says_that_a_file_was_lost(tab, address, drop_connection, inputs):
    visit(tab, f"{address}/your_data?resamples=0&check=false")
    tab.locator("input[type=file]").set_input_files(inputs / "clean.csv")
    expect(tab.get_by_text("Source: clean.csv")).to_be_visible()
    settle(tab)
    drop_connection()
    expect(tab.get_by_role("alertdialog")).to_contain_text("but not your file")
    tab.get_by_role("button", name="Reconnect").click()
    expect(tab.get_by_role("alert")).to_contain_text("Your file is gone")
