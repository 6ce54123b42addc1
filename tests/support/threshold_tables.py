# SPDX-License-Identifier: GPL-2.0-or-later
"""Write the manual's tables of thresholds from the THRESHOLD() macros of the source."""
import re
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
USE = re.compile(r"(?m)^THRESHOLD\(")
MACRO = re.compile(r'THRESHOLD\(\s*\w+,\s*(\d+),\s*(\w+),((?:\s*"[^"\\]*")+)\);')
UNITS = {"COUNT": "{}", "PERCENT": "{}%", "SECONDS": "{} s", "STALLS": "{} × `stall=`"}
HEAD = "| Threshold | Reason |\n|---|---|\n"
# The table ends this section of its page.
SECTION = re.compile(r"(?ms)^## (?:When it is reported|Thresholds)\n.*?(?=^## )")


def rows(source):
    text = source.read_text()
    for use in USE.finditer(text):
        macro = MACRO.match(text, use.start())
        if not macro:
            raise ValueError(f"{source}: a THRESHOLD() needs a plain number and a plain string")
        value, unit, strings = macro.groups()
        reason = "".join(re.findall(r'"(.*?)"', strings))
        yield f"| {UNITS[unit].format(value)} | {reason[0].upper()}{reason[1:]} |\n"


def page_of(source):
    if source.parent.name == "checks":
        return CHECKOUT / f"docs/classes/{source.stem.replace('_', '-')}.md"
    return CHECKOUT / "docs/diagnosis.md"


def with_table(page, lines):
    def rewrite(section):
        prose = re.sub(re.escape(HEAD) + r"(\|.*\n)*\n", "", section[0])
        return f"{prose}{HEAD}{''.join(lines)}\n" if lines else prose

    text, sections = SECTION.subn(rewrite, page.read_text())
    if sections != 1:
        raise ValueError(f"{page} must have one section for its thresholds")
    return text


def pages():
    """Each page that has a place for thresholds, with the text that it should have."""
    lines = {}
    for source in sorted((CHECKOUT / "extension").rglob("*.[ch]")):
        lines.setdefault(page_of(source), []).extend(rows(source))
    return {page: with_table(page, lines[page]) for page in lines}


if __name__ == "__main__":
    for page, text in pages().items():
        page.write_text(text)
