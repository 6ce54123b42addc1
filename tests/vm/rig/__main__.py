# SPDX-License-Identifier: GPL-2.0-or-later
"""usage: python3 -m rig SCENARIO [NAME=VALUE]...

Make one dump and print the paths of its vmlinux and vmcore.
"""
import sys

from . import dump

if len(sys.argv) < 2 or not all("=" in word for word in sys.argv[2:]):
    sys.exit(__doc__)
try:
    made = dump(sys.argv[1], **dict(word.split("=", 1) for word in sys.argv[2:]))
except (RuntimeError, TypeError, FileNotFoundError) as error:
    sys.exit(str(error))
print(made.vmlinux, made.vmcore)
