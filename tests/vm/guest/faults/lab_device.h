// SPDX-License-Identifier: GPL-2.0-or-later
#ifndef LAB_DEVICE_H
#define LAB_DEVICE_H

int lab_device_create(const char *name);

#endif
