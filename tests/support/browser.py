"""What the tests in a browser share."""

from playwright.sync_api import expect

PATIENCE_MS = 120_000


def await_charts(page):
    expect(page.locator(".chart:not(:has(svg))")).to_have_count(0, timeout=PATIENCE_MS)
