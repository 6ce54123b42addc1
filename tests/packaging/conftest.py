# SPDX-License-Identifier: GPL-2.0-or-later
"""A clone to build in, and a minimal Debian to install into."""
import os

import pytest

from rig.cache import CHECKOUT, cached, call
from rig.debian import KEYRING, mirror
from support import crash

# The outer make's variables and job server must not reach the builds under test.
for variable in ("MAKEFLAGS", "MAKELEVEL", "MFLAGS"):
    os.environ.pop(variable, None)

ENTER = 'mount -t proc proc "$1/proc" && mount --rbind /dev "$1/dev" && exec chroot "$@"'


@pytest.fixture(scope="session")
def clone(tmp_path_factory):
    """Makes a fresh clone of the last commit."""
    def make():
        folder = tmp_path_factory.mktemp("clone") / "source"
        call("git", "clone", "-q", CHECKOUT.as_uri(), folder)
        return folder
    return make


class System:
    def __init__(self, root):
        self.root = root

    def run(self, script):
        return call("unshare", "--mount", "sh", "-c", ENTER, "sh", self.root, "env", "-i",
                    "PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin",
                    "DEBIAN_FRONTEND=noninteractive", "sh", "-ec", script)

    def install(self, *packages):
        self.run(f"apt-get install -y --no-install-recommends {' '.join(packages)}")

    def assert_charts(self):
        sample = crash.sample("tx-hang")
        call("cp", sample.vmlinux, self.root / "srv/vmlinux")
        call("cp", sample.vmcore, self.root / "srv/vmcore")
        assert self.run("for name in cc gcc clang; do ! command -v $name; done") == ""
        shown = self.run("cd /srv; printf 'extend netdev_times.so\\nnetdev_times\\nquit\\n' | "
                         "crash -s vmlinux vmcore")
        assert "napi_poll_exit(" in shown and "dev_hard_start_xmit" in shown

    def assert_charts_and_diagnoses(self):
        sample = crash.sample("tx-hang")
        self.assert_charts()
        shown = self.run("netdev-times /srv/vmlinux /srv/vmcore diagnose || echo status $?")
        assert shown.startswith("VERDICT  fault") and shown.endswith("status 1\n")
        assert sample.facts["dev"] in shown


@pytest.fixture
def system(tmp_path):
    if os.geteuid() != 0:
        pytest.skip("a chroot needs root")
    minimal = cached("chroots/bookworm-minimal", lambda folder: call(
        "unshare", "--mount", "debootstrap", "--variant=minbase", f"--keyring={KEYRING}",
        "bookworm", folder, mirror()))
    call("cp", "-a", minimal, tmp_path / "root")
    made = System(tmp_path / "root")
    made.run("apt-get update")
    yield made
    call("rm", "-rf", "--one-file-system", made.root)
