"""The HTML report, as a browser shows it."""

import html
import json
import re
import shutil
import subprocess

import pytest
from conftest import clrun, copy_job

BROWSER = next(filter(shutil.which, ["chromium-headless-shell", "google-chrome", "chromium"]), None)
pytestmark = pytest.mark.skipif(not BROWSER, reason="neither Chromium nor Chrome is installed")

# Added to a copy of the page. It looks, types into the filter, and looks again.
PROBE = """<script>
function look() {
  const shown = (selector) => [...document.querySelectorAll(selector)].filter((each) => each.checkVisibility());
  return {cases: shown(".case").map((each) => each.innerText.split("\\n")[0]), text: document.body.innerText,
          kernels: shown("h3").map((each) => each.innerText), marked: shown(".marked").map((each) => each.innerText),
          height: document.body.scrollHeight, pictures: shown("img").map((each) => each.alt),
          foreign: document.querySelectorAll("i, [href], [src]:not([src^='data:'])").length};
}
const views = [look()];
for (const text of WORDS) {
  const input = document.querySelector("input");
  input.value = text;
  input.dispatchEvent(new Event("input"));
  views.push(look());
}
document.body.innerText = "@@" + JSON.stringify(views) + "@@";
</script>"""


def views_of(page, *typed):
    probed = page.with_name("probed.html")
    probed.write_text(page.read_text() + PROBE.replace("WORDS", json.dumps(typed)))
    # Its sandbox does not start as root.
    browser = [BROWSER, "--headless", "--no-sandbox", "--window-size=1200,800", f"--user-data-dir={page.parent}"]
    dom = subprocess.run([*browser, "--dump-dom", probed.as_uri()], capture_output=True, text=True, check=True).stdout
    return json.loads(html.unescape(re.findall(r"@@(\[.*)@@", dom)[-1]))


def test_failures_come_first_and_passes_are_folded(save, tmp_path):
    save(copy_job(sweep={"n": list(range(1, 100))}), "many.json")
    wrong = copy_job('y[i] = i % 8 ? x[i] : 0; if (!i) printf("<i>");  // </td><i>')
    wrong["code"][0] = wrong["code"][0].replace(" k(", " zeroing(")
    wrong["buffers"]["y"]["shape"] = [8, 8]
    folder = save(wrong, 'z"<i>.json').parent
    clrun(folder, "--report", tmp_path / "r.html", code=1)
    first, filtered, nothing, cleared = views_of(tmp_path / "r.html", "PASSED n=42", "nonsense", "")
    assert first["kernels"] == ["zeroing"] and len(first["cases"]) == 1 and 'z"<i>.json' in first["cases"][0]
    assert first["height"] < 1000 and first["foreign"] == 0 and "Passed (99)" in first["text"]
    assert first["pictures"] == ["where it is wrong"] and "the first column" in first["text"]
    assert len(re.findall(r"\bon \S", first["text"])) == 1
    assert filtered["kernels"] == ["k"] and len(filtered["cases"]) == 1 and "n=42" in filtered["cases"][0]
    assert nothing["cases"] == [] and cleared == first


def test_source_is_annotated(save, tmp_path):
    job = copy_job("y[i] = x[i * 8 % n] * 0 + i;  // </code><i>", params={"n": 1024}, local=64, expect="y[i] = i")
    job["buffers"]["y"]["shape"] = [32, 32]
    clrun(save(job), "--explain", "y[1, 1]", "--profile", "--report", tmp_path / "r.html")
    (view,) = views_of(tmp_path / "r.html")
    path, profile = view["marked"]
    assert "// </code><i>" in path and "writes y[1, 1] = 33" in path and "1152/256" in profile
    assert "uncoalesced: loads from x" in view["text"] and view["pictures"] == ["the result"] and view["foreign"] == 0
