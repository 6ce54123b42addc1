// SPDX-License-Identifier: GPL-2.0-or-later
/* Compiled as the program is linked, because `make install` chooses where the extension lies. */
const char extension_path[] = EXTENSION_PATH;
