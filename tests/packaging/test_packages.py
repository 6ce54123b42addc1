# SPDX-License-Identifier: GPL-2.0-or-later
"""make deb, make rpm and make dist."""
import pytest

from rig.cache import CHECKOUT, call

CLASS_PAGES = [f"classes/{page.name}" for page in CHECKOUT.glob("docs/classes/*.md")]


@pytest.fixture(scope="module")
def debs(clone):
    source = clone()
    call("make", "-C", source, "deb")
    return source / "build/deb"


def deb(folder, package):
    path, = folder.glob(f"{package}_*.deb")
    return path


def test_lintian_finds_no_errors(debs):
    report = call("lintian", "--allow-root", "--fail-on", "error", *debs.glob("*.changes"))
    assert "E: " not in report


def test_every_class_has_its_page_in_the_package(debs):
    listed = call("dpkg-deb", "--contents", deb(debs, "netdev-times"))
    assert CLASS_PAGES and all(f"/doc/netdev-times/{page}" in listed for page in CLASS_PAGES)


def test_extension_package_works_without_a_compiler(debs, system):
    call("cp", deb(debs, "netdev-times"), system.root / "tmp/extension.deb")
    system.install("/tmp/extension.deb")
    system.assert_charts_and_diagnoses()


def test_recorder_package_needs_nothing_and_stays_off(debs, system):
    call("cp", deb(debs, "netdev-times-record"), system.root / "tmp/recorder.deb")
    before = system.run("find /etc /usr /lib/ -name 'netdev*'")
    system.run("dpkg -i /tmp/recorder.deb; ! command -v crash")
    assert system.run("netdev-times-record --help").startswith("usage:")
    assert system.run("find /etc -name 'netdev*'") == "/etc/netdev-times-record.conf\n"
    assert call("systemd-analyze", "verify", "--man=no", f"--root={system.root}",
                "--recursive-errors=no", "netdev-times-record.service") == ""
    system.run("dpkg --purge netdev-times-record")
    assert system.run("find /etc /usr /lib/ -name 'netdev*'") == before


def test_source_archive_leaves_the_samples_out(debs):
    names = call("tar", "-tzf", *debs.parent.glob("*.tar.gz")).split()
    top = {name.split("/")[1] for name in names}
    assert {"Makefile", "COPYING", "extension", "kernel"} <= top
    assert not top & {"vmcores-sample", "build", ".git"}


def test_rpms(clone):
    source = clone()
    call("make", "-C", source, "rpm")
    packages = {call("rpm", "-qp", "--qf", "%{NAME}", path): path
                for path in source.glob("build/rpm/RPMS/*/*.rpm")}

    def query(package, option):
        return call("rpm", "-qp", option, packages[package]).split()

    assert "/usr/lib64/crash/extensions/netdev_times.so" in query("netdev-times", "--list")
    assert "/usr/bin/netdev-times" in query("netdev-times", "--list")
    assert all(any(path.endswith(page) for path in query("netdev-times", "--docfiles"))
               for page in CLASS_PAGES)
    assert "crash" in query("netdev-times", "--requires")
    assert {"/usr/sbin/netdev-times-record", "/usr/lib/systemd/system/netdev-times-record.service"
            } <= set(query("netdev-times-record", "--list"))
    assert query("netdev-times-record", "--configfiles") == ["/etc/netdev-times-record.conf"]
    assert "crash" not in query("netdev-times-record", "--requires")
