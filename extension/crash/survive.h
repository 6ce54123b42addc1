// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <stdbool.h>

/* Calls into crash, with its output thrown away. False if crash gave up the command. */
bool survive(bool (*call)(void *), void *arguments);
