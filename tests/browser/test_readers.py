"""The report as its readers use it: on a desk, on a phone, on paper and in a post."""

import struct
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from tests.support.browser import await_charts
from tests.support.studies import MIB, changed, make_matrix, simulate, with_everything

LONG = "the-build-with-a-very-long-name-%{x}"
PHONE = {"viewport": {"width": 390, "height": 700}, "is_mobile": True, "has_touch": True}


def upgrade(threads=(1, 8, 64), builds=("old", LONG)):
    matrix = make_matrix(builds, name="upgrade", axes={"threads": list(threads)}, baseline={"build": "old"})
    study = simulate(matrix, lambda cell: 1 if cell["build"] == "old" else 0.8)
    study = with_everything(study, rss=lambda cell: (300 if cell["build"] == "old" else 3000) * MIB)

    def dated(m):
        version = "8.0.33" if m.cell["build"] == "old" else "8.4.2"
        return replace(m, began=1_772_357_400, notes={"server_version": version})

    return changed(study, lambda m: True, dated)


def legend(gallery, name):
    return gallery.locator(".legend .traces", has_text=name).first.locator(".legendtoggle")


def test_on_a_desk(show):
    page = show(upgrade(), viewport={"width": 1280, "height": 720}, color_scheme="dark")
    assert page.locator("#provenance").inner_text().startswith(f"old is 8.0.33 and {LONG} is 8.4.2")
    assert "measured on 2026-03-01" in page.locator("#provenance").inner_text()
    overall = page.locator("#overall-against-the-baseline")
    expect(overall).to_be_in_viewport(ratio=1)
    assert {"qps", "interval", "verdict", "p95 latency", "peak RSS"} <= {
        *overall.locator("th").all_inner_texts()
    }

    def colours():
        body = page.evaluate("getComputedStyle(document.body).backgroundColor")
        return body, page.locator(".ytitle").first.evaluate("title => getComputedStyle(title).fill")

    assert colours() == ("rgb(19, 24, 31)", "rgb(228, 232, 238)")
    page.emulate_media(color_scheme="light")
    expect(page.locator(".ytitle").first).to_have_css("fill", "rgb(28, 36, 48)")
    await_charts(page)
    assert colours()[0] == "rgb(255, 255, 255)"

    memory = page.locator("[data-kind=memory]")
    memory.locator("select").select_option("vsz_peak_bytes")
    await_charts(page)
    memory.locator(".point").last.hover(force=True)
    expect(memory.locator(".hovertext")).to_have_text(f"{LONG}highest VSZ (GiB): 11.75")
    assert page.locator("#memory-by-variant td").all_inner_texts()[1::4] == ["1.18 GiB", "11.8 GiB"]

    throughput = page.locator("[data-kind=throughput]")
    legend(throughput, "old").click()
    expect(throughput.locator(".scatterlayer .trace")).to_have_count(1)
    throughput.locator("select").select_option("tps")
    expect(throughput.locator(".ytitle")).to_have_text("transactions per second")
    assert throughput.locator(".scatterlayer .trace").count() == 1

    with page.expect_download() as saving:
        throughput.get_by_text("Save").click()
    assert saving.value.suggested_filename.startswith("upgrade-throughput-by-threads-transactions-per-second")
    width, height = struct.unpack(">II", saving.value.path().read_bytes()[16:24])
    assert (width, height > 1000) == (2200, True)

    page.goto("about:blank")
    page.go_back()
    await_charts(page)
    chosen = throughput.locator("select option:checked").inner_text()
    assert throughput.locator(".ytitle").text_content() == chosen


@pytest.mark.slow
def test_on_a_phone(show):
    page = show(upgrade(), **PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    expect(page.locator("#answer")).to_be_in_viewport(ratio=1)
    page.locator("nav a", has_text="Speed").tap()
    menu, heading = (page.locator(each).bounding_box() for each in ("nav", "#speed"))
    assert menu["y"] + menu["height"] <= heading["y"] < 100

    chart = page.locator(".chart").first
    box, before = chart.bounding_box(), page.evaluate("scrollY")
    touch = page.context.new_cdp_session(page)
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] - 70
    for kind, points in [
        ("touchStart", [{"x": x, "y": y}]),
        *(("touchMove", [{"x": x + step / 4, "y": y - step}]) for step in range(10, 130, 10)),
        ("touchEnd", []),
    ]:
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    page.wait_for_function(f"() => scrollY > {before + 50}", timeout=20_000)
    assert chart.evaluate("chart => chart.layout.yaxis.autorange") is True


@pytest.mark.slow
def test_on_paper(show):
    builds = ["old", *(f"build-{number}" for number in range(13))]
    page = show(upgrade(range(1, 9), builds), color_scheme="dark")
    over_time = page.locator("[data-kind=speedOverTime] .chart")
    assert over_time.count() == 6
    # This runs after the page's own listener, and sees what the browser is about to print.
    page.evaluate("""() => addEventListener("beforeprint", () => {
        const all = (selector) => [...document.querySelectorAll(selector)];
        const left = document.body.getBoundingClientRect().left;
        window.printed = {
            charts: all("[data-kind=speedOverTime] .chart:has(.scatterlayer .trace)").length,
            rows: all("#throughput-and-latency tbody tr:not(.group)").length,
            closed: all("details:not([open])").length,
            tooWide: all("table, svg").filter((it) => it.getBoundingClientRect().right > left + 681).length,
            ink: getComputedStyle(document.querySelector(".ytitle")).fill,
        };
    })""")
    assert page.pdf(format="A4").startswith(b"%PDF")
    seen = {"charts": 8, "rows": 8 * 14, "closed": 0, "tooWide": 0, "ink": "rgb(28, 36, 48)"}
    assert page.evaluate("printed") == seen
    expect(over_time).to_have_count(6)
