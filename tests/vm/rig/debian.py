# SPDX-License-Identifier: GPL-2.0-or-later
"""Fetch packages of any Debian suite from the mirror that this machine's apt uses."""
import subprocess

from .cache import call

SUITES = ("bullseye", "bookworm", "trixie", "forky")
KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg"


def mirror(wanted="Debian"):
    lines = call("apt-get", "indextargets", "--format", "$(LABEL)|$(REPO_URI)",
                 "Identifier: Packages").splitlines()
    for label, uri in (line.split("|", 1) for line in lines):
        if label == wanted:
            return uri
    raise RuntimeError(f"apt knows no {wanted} mirror; run apt-get update")


class Archive:
    """A private apt state for one suite. It installs nothing and needs no root."""

    def __init__(self, suite, folder, architecture="amd64", security=False):
        self.folder = folder
        for name in ("lists/partial", "archives/partial", "empty"):
            (folder / name).mkdir(parents=True)
        (folder / "status").touch()
        sources = [f"{mirror()} {suite}"]
        if security:
            sources.append(f"{mirror('Debian-Security')} {suite}-security")
        (folder / "sources.list").write_text("".join(
            f"deb [arch={architecture} signed-by={KEYRING}] {source} main\n" for source in sources))
        settings = {
            "Dir::Etc::SourceList": folder / "sources.list",
            "Dir::Etc::SourceParts": folder / "empty",
            "Dir::State::Lists": folder / "lists",
            "Dir::State::Status": folder / "status",
            "Dir::Cache": folder,
            "APT::Architecture": architecture,
            "APT::Architectures": architecture,
            "Acquire::Languages": "none",
            "Acquire::Retries": 3,
        }
        self.options = [f"-o{key}={value}" for key, value in settings.items()]
        call("apt-get", *self.options, "update")

    def depends(self, package):
        lines = call("apt-cache", *self.options, "depends", "--important", package).splitlines()
        return [line.split()[-1] for line in lines if "Depends:" in line]

    def unpack_with_dependencies(self, packages, target):
        call("apt-get", *self.options, "-oDebug::NoLocking=1", "install", "--download-only", "-y",
             "--no-install-recommends", *packages)
        for deb in self.folder.glob("archives/*.deb"):
            call("dpkg-deb", "-x", deb, target)

    def unpack(self, package, target, *patterns):
        """Unpack a package, or stop after the first file that matches each pattern."""
        call("apt-get", *self.options, "download", package, cwd=self.folder)
        deb, = self.folder.glob(f"{package}_*.deb")
        only = ["--wildcards", "--occurrence=1", *patterns] if patterns else []
        with subprocess.Popen(["dpkg-deb", "--fsys-tarfile", deb], stdout=subprocess.PIPE,
                              stderr=subprocess.DEVNULL) as reader:
            call("tar", "-x", "--keep-directory-symlink", "-C", target, *only, stdin=reader.stdout)
