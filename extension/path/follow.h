// SPDX-License-Identifier: GPL-2.0-or-later
/* Takes a flow out and back, through every step. */
#pragma once

#include "path/path.h"

const struct path *path_follow(struct paths *paths, struct flow_query query);
