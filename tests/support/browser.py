# SPDX-License-Identifier: GPL-2.0-or-later
"""Open a file in headless Chromium, and get the elements that the browser made of it."""
import os
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from html.parser import HTMLParser

OPTIONS = ("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
           "--disable-background-networking", "--disable-component-update", "--hide-scrollbars")


@dataclass
class Element:
    tag: str
    attributes: dict
    text: str = ""  # up to its first child


class Elements(HTMLParser):
    def __init__(self, markup):
        super().__init__()
        self.all, self.open = [], None
        self.feed(markup)

    def handle_starttag(self, tag, attrs):
        self.open = Element(tag, dict(attrs))
        self.all.append(self.open)

    def handle_endtag(self, tag):
        self.open = None

    def handle_data(self, data):
        if self.open:
            self.open.text += data

    def find(self, tag, kind=None):
        return [element for element in self.all
                if element.tag == tag and kind in (None, element.attributes.get("class"))]


def chromium(path, *options):
    program = shutil.which("chromium") or shutil.which("chromium-browser") or "google-chrome"
    # It does not start as root with its sandbox on.
    as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        return subprocess.run(
            [program, *OPTIONS, *as_root, f"--user-data-dir={profile}", *options, path.as_uri()],
            capture_output=True, text=True, timeout=180, check=True).stdout


def elements(path):
    return Elements(chromium(path, "--dump-dom"))
