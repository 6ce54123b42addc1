# SPDX-License-Identifier: GPL-2.0-or-later
# Every driver's rows, against the types of its real module on four kernels. It needs no guest.

.PHONY: test-drivers

test-drivers: build-packages
	@tests/need-packages binutils debian-archive-keyring pahole python3-pytest zstd
	@$(MAKE) -s $(BUILD)/resolve-rows
	NETDEV_TIMES_BUILD=$(abspath $(BUILD)) /usr/bin/python3 -m pytest tests/drivers

$(BUILD)/resolve-rows: tests/drivers/resolve.c $(CORE_SOURCES:%.c=$(BUILD)/%.o)
	$(CC) $(PROJECT_CFLAGS) $(CPPFLAGS) $(CFLAGS) $(LTO) $(LDFLAGS) -o $@ $^ $(TEP_LIBS)
