"""The report in a real browser, and names that must stay text."""

import os
import shutil

import pytest
from selenium import webdriver

from support import Study, drifting_rows, write_csv

SCRIPT = "<script>document.title='ran'</script>"
NAMES = [SCRIPT, "=1+1", r"a_b $\frac$ 5% & ../x"]


@pytest.fixture(scope="module")
def reported(tmp_path_factory):
    study = Study(tmp_path_factory.mktemp("reported"))
    labels = {"left": "<img src=x onerror=\"document.title='ran'\">", "right": "=1+1"}
    write_csv(
        study / "data.csv",
        [r | {"label": labels[r["label"]]} for r in drifting_rows(range(2015, 2019), 500)],
    )
    study.config["tasks"]["t"] |= {"train_size": 200, "test_size": 70, "shuffled_control": True}
    rows = [
        {
            "task": name,
            "model": name,
            "metric": name,
            "train_period": a,
            "eval_period": b,
            "score": 9 + slope * abs(a - b),
        }
        for name, periods, slope in zip(NAMES, (5, 3, 5), (1, 1, 0), strict=True)
        for a in range(2010, 2010 + periods)
        for b in range(2010, 2010 + periods)
    ]
    write_csv(study / "table.csv", rows[:-2])
    study.config["score_tables"] = {
        "theirs": {"source": "table.csv", "lower_is_better": True, "citation": SCRIPT}
    }
    study.run()
    return study


@pytest.fixture(scope="module")
def page(reported):
    browser, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not browser or not driver:
        pytest.skip("needs chromium and chromedriver")
    options = webdriver.ChromeOptions()
    options.binary_location = browser
    flags = [
        "headless",
        "disable-gpu",
        "disable-quic",
        "disable-background-networking",
        "disable-component-update",
    ]
    for flag in flags + ["no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(f"--{flag}")
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as chrome:
        alone = shutil.copy(reported / "results/report.html", reported / "alone.html")
        chrome.get(alone.as_uri())
        yield chrome


def texts(page, selector):
    return [element.text for element in page.find_elements("css selector", selector)]


def test_the_page_in_a_browser(reported, page):
    assert texts(page, "h2") == [
        "Findings",
        "Tables",
        "Figures",
        "Data audit",
        "Settings and versions",
    ]
    real, control = texts(page, "[data-origin=computed] .finding")
    row = reported.table("degradation").iloc[0]
    assert (
        f"TD is {row.td:.2f} points a year (95% interval {row.td_low:.2f} to {row.td_high:.2f}"
        in real
    )
    assert "At 3 years old, the most observed" in real and "With the dates shuffled" in real
    assert "no evidence" in control
    verdicts = texts(page, "[data-origin=theirs] .finding .tag")
    assert verdicts == [
        f"fine-tuning: {v}" for v in ("degrades", "too few periods to tell", "no evidence")
    ]
    assert "Lower is taken to be better. These scores exceed 1" in texts(page, "#findings")[0]
    assert "Cells missing from the grid: 2." in texts(page, "[data-origin=theirs] .finding")[-1]
    assert "theirs published scores, not ours" in texts(page, "#findings h3")

    images = page.execute_script(
        "return [...document.images].map(i => [i.src.slice(0, 5), i.naturalWidth])"
    )
    assert len(images) == 15 and all(source == "data:" and width > 400 for source, width in images)

    assert page.title == "Temporal Degradation report" and not texts(page, "script")
    assert texts(page, "[data-origin=theirs] strong") == NAMES
    assert "<img src=x" in texts(page, "#audit")[0]


def test_names_stay_text_in_csv_latex_and_paths(reported):
    assert set(reported.table("scores").query("origin == 'theirs'").model) == {
        SCRIPT,
        "'=1+1",
        NAMES[2],
    }
    latex = (reported / "results/degradation.tex").read_text()
    assert r"a\_b \$\textbackslash{}frac\$ 5\% \& ../x" in latex and "<" not in latex
    assert "theirs: published scores, not ours" in latex
    assert len(list(reported.folder.glob("results/figures/theirs/*/*/*/heatmap.pdf"))) == 3
