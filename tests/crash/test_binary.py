# SPDX-License-Identifier: GPL-2.0-or-later
"""crash exports thousands of names and loads extensions globally, so any stray name can clash."""
import os
import re
import shutil
from pathlib import Path

from rig.cache import CHECKOUT, call
from support import crash

BUILD = Path(os.environ.get("NETDEV_TIMES_BUILD", CHECKOUT / "build"))


def symbols(*arguments):
    lines = call("nm", "--format=posix", *arguments).splitlines()
    return {line.split()[0].split("@")[0] for line in lines}


def libraries():
    return re.findall(r"=> (/\S+)", call("ldd", crash.extension()))


def test_nothing_is_exported():
    assert symbols("--dynamic", "--defined-only", crash.extension()) == set()


def test_only_libtraceevent_and_libc_are_needed():
    needed = re.findall(r"NEEDED\s+(\S+?)\.so", call("objdump", "-p", crash.extension()))
    assert sorted(needed) == ["libc", "libtraceevent"]


def test_only_the_crash_folder_imports_from_crash():
    imported = symbols("--dynamic", "--undefined-only", crash.extension())
    from_crash = imported & symbols("--dynamic", "--defined-only", shutil.which("crash"))
    from_crash -= symbols("--dynamic", "--defined-only", *libraries())
    assert {"readmem", "register_extension"} <= from_crash

    users = set()
    for source in CHECKOUT.glob("extension/**/*.c"):
        built = BUILD / source.relative_to(CHECKOUT).with_suffix(".o")
        if symbols("--undefined-only", built) & from_crash:
            users.add(source.parent.name)
    assert users == {"crash"}


def test_no_other_program_is_run():
    imported = symbols("--dynamic", "--undefined-only", crash.extension())
    assert not [name for name in imported
                if re.fullmatch(r"system|popen|v?fork|exec[lv]\w*|posix_spawnp?|dlopen", name)]
