# SPDX-License-Identifier: GPL-2.0-or-later
"""The manual against the product: its examples are run, and its words are the command's."""
import re

import pytest

from rig.cache import CHECKOUT
from support import crash, threshold_tables

PAGES = [CHECKOUT / "README.md", *sorted((CHECKOUT / "docs").rglob("*.md"))]
EXAMPLE = re.compile(r"(?m)^( *)crash> (?!extend)(.*)\n((?:(?!\1crash> |```)(?:\1.*)?\n)*)")


def examples():
    for page in PAGES:
        for indent, command, output in EXAMPLE.findall(page.read_text()):
            yield page.name, command, re.sub(rf"(?m)^{indent}", "", output).strip("\n")


@pytest.fixture(scope="module")
def printed(tmp_path_factory):
    commands = sorted({command for _, command, _ in examples()})
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("examples"))
        return dict(zip(commands, crash.run(crash.sample("tx-hang"), commands)))


@pytest.mark.parametrize("page, command, shown", examples(),
                         ids=[f"{page}: {command}" for page, command, _ in examples()])
def test_example(printed, page, command, shown):
    """A line of three dots stands for any lines, and an example may leave its output out."""
    output = printed[command].strip("\n")
    assert not re.match(r"\w+: ", output), output
    parts = re.split(r"(?m)^ *\.\.\.$\n?", shown)
    assert not shown or re.fullmatch("(?s:.*)".join(map(re.escape, parts)), output), output


@pytest.fixture(scope="module")
def vocabulary():
    """The views and options as the parser lists them for a wrong word, and the help text."""
    mistake, text = crash.run(crash.sample("healthy"),
                              ["netdev_times nonsense", "help netdev_times"])
    views, options = re.search(r"views: (.*); options: (.*)", mistake).groups()
    return set(views.split(", ")), {word.rstrip("=") for word in options.split(", ")}, text


def words_between(text, start, end, pattern):
    return set(re.findall(pattern, text[text.index(start):text.index(end)], re.MULTILINE))


def test_help_names_every_word(vocabulary):
    views, options, text = vocabulary
    assert words_between(text, "Views:", "Options.", r"^ {4}(\w+)") == views
    assert words_between(text, "Options.", "EXAMPLES", r"^ {4}(\w+)") == options


def test_man_page_names_every_word(vocabulary):
    views, options, _ = vocabulary
    text = (CHECKOUT / "docs/man/netdev_times.7.scd").read_text()
    assert words_between(text, "# VIEWS", "# OPTIONS", r"^\*(\w+)\*") == views
    assert words_between(text, "# OPTIONS", "# ENVIRONMENT", r"^\*(\w+)\*") == options


def test_options_page_names_every_word(vocabulary):
    views, options, _ = vocabulary
    first_cells = re.sub(r"(?m)^(\|.*? )\|.*", r"\1", (CHECKOUT / "docs/options.md").read_text())
    first_cells = re.sub(r"(?m)^[^|#\n].*", "", first_cells)
    assert words_between(first_cells, "## Views", "## Options", r"`(\w+)") == views
    assert words_between(first_cells, "## Options", "## JSON", r"`(\w+)") == options


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
    assert [link for link in links if not (page.parent / link).exists()] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_to_sections_find_their_heading(page):
    def anchors(file):
        return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-")
                for heading in re.findall(r"(?m)^#+ (.*)", file.read_text())}

    links = re.findall(r"\]\((?!https?:)([^)#]*)#([^)]+)", page.read_text())
    assert [(file, anchor) for file, anchor in links
            if anchor not in anchors(page.parent / file if file else page)] == []


def test_every_class_has_a_page():
    """Some checks only name a stall, so the sample's `explain` need not have every class."""
    classes = {name for source in (CHECKOUT / "extension/diagnose/checks").glob("*.c")
               for name in re.findall(r'struct check \w+ = \{\s*"(.*?)"', source.read_text())}
    document, = crash.documents(crash.sample("tx-hang"), "diagnose explain")
    assert classes >= {answer["class"] for subject in document["explain"]
                       for answer in subject["answers"]}
    assert classes == {page.stem for page in (CHECKOUT / "docs/classes").glob("*.md")}
    assert classes == set(re.findall(r"\(classes/(.*?)\.md\)",
                                     (CHECKOUT / "docs/diagnosis.md").read_text()))


def test_tables_of_thresholds_are_up_to_date():
    stale = [page.name for page, text in threshold_tables.pages().items()
             if page.read_text() != text]
    assert stale == [], "run make threshold-tables"
