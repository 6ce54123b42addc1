# SPDX-License-Identifier: GPL-2.0-or-later
# Every driver's rows, against the types of its real module on four kernels. It needs no guest.

.PHONY: test-drivers test-layouts

test-drivers: build-packages
	@tests/need-packages binutils debian-archive-keyring pahole python3-pytest zstd
	@$(MAKE) -s $(BUILD)/resolve-rows
	NETDEV_TIMES_BUILD=$(abspath $(BUILD)) /usr/bin/python3 -m pytest tests/drivers

# The rows of layout.def, against each raw BTF file (NAME.btf or NAME.btf.xz) in the folder BTF.
test-layouts: build-packages
	@test -d '$(BTF)' || { echo "usage: make test-layouts BTF=FOLDER" >&2; exit 2; }
	@tests/need-packages python3-pytest
	@$(MAKE) -s $(BUILD)/resolve-rows
	NETDEV_TIMES_BUILD=$(abspath $(BUILD)) NETDEV_TIMES_BTF='$(BTF)' \
		/usr/bin/python3 -m pytest tests/drivers/test_layouts.py -k folder

$(BUILD)/resolve-rows: tests/drivers/resolve.c $(CORE_SOURCES:%.c=$(BUILD)/%.o)
	$(CC) $(PROJECT_CFLAGS) $(CPPFLAGS) $(CFLAGS) $(LTO) $(LDFLAGS) -o $@ $^ $(TEP_LIBS)
