// SPDX-License-Identifier: GPL-2.0-or-later
/* The rings that hold something, each as a bar. */
#pragma once

#include "export/html_table.h"

/* Those of the devices that have a finding, or else those of all others. */
void html_rings(const struct page *page, bool guilty);
