# SPDX-License-Identifier: GPL-2.0-or-later
"""Turn a scenario into a cached dump."""
import re
import shlex
from dataclasses import dataclass, field
from pathlib import Path

from . import initramfs, kernels, machine, stand_ins
from .cache import VM, cached, digest

# Whatever decides what a guest does. A change to any of it makes every dump again.
MAKERS = (VM / "guest", *(VM / f"rig/{name}.py" for name in ("initramfs", "machine", "qemu")))

DEFAULTS = {
    "nic": "e1000", "peer_nic": "", "nic_options": "", "format": "kdump",
    "cpus": "2", "memory": "640", "cmdline": "", "timeout": "400",
    "fault_module": "0", "reboots": "0",
    "tracing": "1", "buffer_kb": "4096", "text": "1", "stop": "1", "qdisc": "", "compress": "-l",
    "level": "31", "modules": "", "programs": "", "packages": "", "extra": "", "ending": "sysrq",
}

# forky's makedumpfile takes some of its kernel's slab pages for cache, and leaves them out.
SUITE_SETTINGS = {
    "forky": {"level": 1},
    # A second boot takes minutes on another machine, and s390x has no e1000.
    "bookworm-arm64": {"format": "elf"},
    "bookworm-ppc64el": {"format": "elf", "memory": 1024},
    "bookworm-s390x": {"format": "elf", "nic": "virtio", "peer_nic": ""},
}


@dataclass(frozen=True)
class Dump:
    kernel: str  # its system, whose crash opens it
    vmlinux: Path
    vmcore: Path
    results: Path
    stated: dict = field(default_factory=dict, compare=False)

    @property
    def trace(self):
        """The file that holds the kernel's own text of the top instance."""
        return self.results / "trace"

    @property
    def facts(self):
        """The ground truth: what the guest recorded, then what the scenario's "#?" lines state."""
        return read_facts(self.results / "facts") | self.stated

    def module(self, name):
        """The object file with a module's debug info, for crash's `mod -s`."""
        return next(path for folder in ("usr/lib/debug", "lib/modules")
                    for path in (self.vmlinux.parent / folder).rglob(
                        f"{name.replace('_', '[-_]')}.ko"))


def read_facts(path):
    lines = path.read_text(errors="replace").splitlines()
    return dict(line.split("=", 1) for line in lines if "=" in line)


def stated_facts(scenario, **params):
    """The facts of a scenario's "#? name=value" lines. It runs no guest.

    A line such as "#? form=tap nic=igb: name=value" holds only with those parameters.
    """
    script = _path(scenario).read_text()
    chosen = {name: params.pop(name, "") for name in ("kernel", "at")}
    settings = {f"{name}={value}" for name, value in (_settings(script, params) | chosen).items()}
    lines = re.findall(r"(?m)^#\? (?:((?:\w+=[^\s:]* ?)+): )?(\w+)=(.*)$", script)
    return {name: value for when, name, value in lines if settings.issuperset(when.split())}


def _path(scenario):
    return scenario if isinstance(scenario, Path) else VM / f"scenarios/{scenario}.sh"


def dump(scenario, kernel="bookworm", files=None, at="", **params):
    """Run a scenario, unless its dump is cached already.

    scenario is a name in scenarios/ or a Path. kernel is a Kernel, or what kernels.find() takes.
    files maps guest paths to host files or folders. params override DEFAULTS and the
    scenario's "#: name=value" lines, and reach the guest as upper-case variables.
    at names one of the dumps that the scenario takes on its way, in place of the last.
    """
    path = _path(scenario)
    script = path.read_text()
    kernel = kernels.find(kernel) if isinstance(kernel, str) else kernel
    settings = _settings(script, {**SUITE_SETTINGS.get(kernel.system, {}), **params})
    files = {name: Path(source) for name, source in (files or {}).items()}
    variables = "".join(f"{name.upper()}={shlex.quote(value)}\n"
                        for name, value in settings.items())

    def fill(folder):
        initramfs.build(kernel, {"/rig/scenario": script, "/rig/settings": variables, **files},
                        settings, folder / "initramfs")
        machine.run(kernel, settings, folder)

    changed = sorted(item for item in settings.items() if item not in DEFAULTS.items())
    code = re.sub(r"(?m)^\s*#.*\n", "", script)
    makers = {source.name: source for source in MAKERS}
    if settings["nic"] in stand_ins.MODELS:
        makers |= {f"stand_ins/{path.name}": path for path in VM.glob("rig/stand_ins/*.py")}
    key = digest(kernel.image, code, changed, *_contents(makers), *_contents(files))
    folder = cached(f"dumps/{path.stem}-{kernel.name}-{key}", fill) / at
    return Dump(kernel.system, kernel.vmlinux, folder / "vmcore", folder / "results",
                stated_facts(path, at=at, **params))


def _settings(script, params):
    settings = {**DEFAULTS, **dict(re.findall(r"(?m)^#: (\w+)=(.*)$", script))}
    for name, value in params.items():
        if name not in settings:
            raise TypeError(f"the scenario has no '#: {name}=' line")
        settings[name] = str(int(value) if isinstance(value, bool) else value)
    if settings["ending"] == "none":
        settings["format"] = "elf"
    return settings


def _contents(files):
    for name, source in sorted(files.items()):
        yield name
        yield from (path for path in [source, *sorted(source.rglob("*"))] if path.is_file())
