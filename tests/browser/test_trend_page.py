from playwright.sync_api import expect

from benchlab.report.trend import page
from benchlab.stats.trend import trend
from tests.support.studies import nightly


def test_the_trend_is_charted_with_its_change_and_names_stay_text(show):
    name = "<b>new</b>"
    studies = nightly(lambda night, build: 0.8 if night >= 12 and build == name else 1, ("pinned", name))
    shown = show(studies, lambda every, file: file.write_text(page(trend(every, None, {}, 0.03))))
    expect(shown.locator(".trend .point")).to_have_count(20)
    expect(shown.locator(".trend .annotation-text")).to_contain_text(["%"])
    expect(shown.locator("#answer")).to_contain_text(f"for the worse in {name}")
