"""The manual's examples run and print what it shows, and its links resolve.

The blocks of a page are taken in order, in one folder that starts with copies of jobs/ and kernels/.

- A block whose first line is a comment such as `// flip.json` or `# scale.py` is saved under that name.
- Any other `json` block is a whole job, which must pass. Fragments are tagged `jsonc`.
- In a `console` block, each `$ command` is run by bash and must print the lines below it. Times, rates and device
  names may differ, and a line `...` stands for any number of lines. The exit code must suit the verdict that is shown,
  or be shown by `$ echo $?`.
- Output that a CPU driver cannot reproduce goes in a `text` block, which is not run.
"""

import os
import re
import shutil
import sys

import pytest
from conftest import BUILD, PACKAGE, ROOT, clrun

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)

BLOCK = re.compile(r"(?ms)^```(\w*)\n(.*?)^```$")
COMMAND = re.compile(r"(?m)^\$ ((?:.*\\\n)*.*)\n")
NUMBER = r"\d[\d.]*(?:e[+-]\d+)?"
MACHINE_DEPENDENT = {
    r"(?m)^(?:  device   |on ).+": "<device>",
    # The tests set CLRUN_DEVICE, which the command that repeats a failure spells out.
    r" --device cpu\b": "",
    rf"\b{NUMBER} ?(?:ns|us|ms|s)\b": "<time>",
    rf"\b{NUMBER} [kMGT]?(?:B|FLOP)/s(?: \({NUMBER}% of {NUMBER}\))?": "<rate>",
    rf"\b\d+ samples, noise {NUMBER}%": "<spread of the times>",
}
EXIT_CODES = {"failed": 1, "inconclusive": 6}


def masked(output):
    for pattern, name in MACHINE_DEPENDENT.items():
        output = re.sub(pattern, name, output)
    return output


def shows(shown, printed):
    lines = (r"(?:.*\n)*" if line == "..." else re.escape(line + "\n") for line in masked(shown).splitlines())
    return re.fullmatch("".join(lines), masked(printed)) is not None


def commands_in(block):
    """Each command of a console block, with its output and its exit code."""
    before, *parts = COMMAND.split(block)
    assert parts and not before, f"a console block must start with a command:\n{block}"
    commands = []
    for command, shown in zip(parts[::2], parts[1::2]):
        if command == "echo $?":
            commands[-1] = (*commands[-1][:2], int(shown))
        else:
            verdict = re.search(r"(?m)^(\w+); to repeat: ", shown)
            commands.append((command, shown, EXIT_CODES[verdict[1]] if verdict else 0))
    return commands


def run_page(text, folder):
    for name in ("jobs", "kernels"):
        shutil.copytree(ROOT / name, folder / name)
    # With an earlier run's cache, --tune would resume and say so.
    programs = [BUILD.resolve(), os.path.dirname(sys.executable), os.environ["PATH"]]
    env = {"PATH": os.pathsep.join(map(str, programs)), "PYTHONPATH": str(PACKAGE),
           "CLRUN_CACHE_DIR": str(folder / ".cache")}
    unused = set()
    for language, block in BLOCK.findall(text):
        if name := re.match(r"(?://|#) (\w+\.\w+)\n", block):
            (folder / name[1]).write_text(block)
            unused |= {name[1]} if language == "json" or name[1].startswith("test_") else set()
        elif language == "json":
            (folder / "job.json").write_text(block)
            clrun("job.json", cwd=folder)
        elif language == "console":
            for command, shown, code in commands_in(block):
                printed = clrun(command, program=("bash", "-c"), code=code, cwd=folder, env=env, input="")
                assert shows(shown, printed), f"$ {command}\nThe manual shows:\n{shown}\nIt printed:\n{printed}"
                unused -= set(command.split())
    assert not unused, f"no command runs {unused}"


def anchors_in(page):
    """The anchors that GitHub gives to the headings."""
    anchors = set()
    for heading in re.findall(r"(?m)^#+ (.+)", BLOCK.sub("", page.read_text())):
        anchor = plain = re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
        repeats = 0
        while anchor in anchors:
            repeats += 1
            anchor = f"{plain}-{repeats}"
        anchors.add(anchor)
    return anchors


def broken_links(page):
    def resolves(link):
        file, _, anchor = link.partition("#")
        target = page.parent / file if file else page
        return target.exists() and (not anchor or anchor in anchors_in(target))

    prose = re.sub(r"`[^`]*`", "", BLOCK.sub("", page.read_text()))
    return [link for link in re.findall(r"\]\((?!\w+:)([^)\s]+)\)", prose) if not resolves(link)]


@each_page
def test_the_examples_print_what_is_shown(page, tmp_path):
    run_page(page.read_text(), tmp_path)


@each_page
def test_links_resolve(page):
    assert broken_links(page) == []


SQUARE = """```console
$ clrun jobs/square.json
jobs/square.json
  device   some other device
  launch   square, global 1152, local 192: 99 s
...
           1024/1024 correct, largest error 0, largest tolerance 0
  sanitize bounds, races, unset values, barriers and arithmetic checked in full
passed
$ echo $?
0
```
"""


def test_another_device_and_time_are_accepted(tmp_path):
    run_page(SQUARE, tmp_path)


@pytest.mark.parametrize("right, wrong", [
    ("1024/1024", "1023/1024"), ("tolerance", "allowance"), ("error 0", "error 1e-07"), ("global 1152", "global 1024"),
    ("...\n", ""), ("passed\n", ""), ("passed\n", "passed\npassed\n"), ("$?\n0", "$?\n1")])
def test_wrong_output_is_rejected(right, wrong, tmp_path):
    with pytest.raises(AssertionError, match="1024/1024 correct"):
        run_page(SQUARE.replace(right, wrong), tmp_path)


def test_broken_links_are_found(tmp_path):
    (tmp_path / "other.md").write_text("# C and C++\n\n## --flag\n\n## --flag\n\n```sh\n# comment\n```\n")
    good = ["#top", "other.md", "other.md#c-and-c", "other.md#--flag-1", "https://example.org/#x"]
    bad = ["#bottom", "missing.md", "other.md#top", "other.md#comment"]
    (tmp_path / "page.md").write_text("# Top\n\n`a[i](x)` " + " ".join(f"[`x`]({link})" for link in good + bad))
    assert broken_links(tmp_path / "page.md") == bad
