# SPDX-License-Identifier: GPL-2.0-or-later
# Targets that run guests, and the unpacking of the committed samples.

VM_PYTEST := /usr/bin/python3 -m pytest tests/vm
VM_JOBS ?= 2
VM_PACKAGES := binutils busybox-static cpio crash debian-archive-keyring ethtool gcc gdb \
	iproute2 iptables kexec-tools kmod libc6-dev libelf1 libteam-utils libtraceevent-dev make makedumpfile \
	nftables pkg-config python3-pytest qemu-system-x86 xz-utils zlib1g-dev
FOREIGN_PACKAGES = $(CROSS_PACKAGES) gdb-multiarch qemu-system-arm qemu-system-misc qemu-system-ppc
SAMPLE_KERNEL_PACKAGES := bc bison flex libelf-dev libssl-dev linux-source-6.1

.PHONY: vm-packages test-vm test-vm-quick test-matrix test-kernels lab-table lab-random samples
.PHONY: unpack-samples

vm-packages:
	@tests/need-packages $(VM_PACKAGES)

test-vm: vm-packages
	@tests/need-packages chromium linux-perf python3-pytest-xdist trace-cmd tshark
	$(MAKE)
	$(VM_PYTEST) -n $(VM_JOBS)

test-vm-quick: vm-packages
	$(MAKE)
	$(VM_PYTEST) -m quick

test-matrix: vm-packages
	@tests/need-packages debootstrap trace-cmd tshark $(FOREIGN_PACKAGES)
	$(MAKE)
	$(VM_PYTEST) -m matrix --all-suites

# KERNELS are folders of built kernels, or some of the flavours in tests/vm/rig/kernels.py.
test-kernels: vm-packages
	@test -n '$(KERNELS)' || { echo "usage: make test-kernels KERNELS='FOLDER...'" >&2; exit 2; }
	@tests/need-packages $(if $(filter bookworm-%,$(KERNELS)),$(FOREIGN_PACKAGES))
	$(MAKE)
	$(VM_PYTEST)/test_kernels.py $(KERNELS:%=--kernel=%)

lab-table: replay-programs
	NETDEV_TIMES_BUILD=$(abspath $(BUILD)) PYTHONPATH=tests:tests/vm /usr/bin/python3 \
		-m support.lab_table

SEEDS ?= 1-200
lab-random: export SEEDS := $(SEEDS)
lab-random: build-packages vm-packages
	@$(MAKE) -s all
	@NETDEV_TIMES_BUILD=$(abspath $(BUILD)) PYTHONPATH=tests:tests/vm /usr/bin/python3 \
		-m seeded -- "$$SEEDS"

samples: vm-packages
	@tests/need-packages $(SAMPLE_KERNEL_PACKAGES)
	cd tests/vm && /usr/bin/python3 -m rig.samples

unpack-samples: build/samples/vmlinux \
	$(foreach kind,vmcore trace facts,$(patsubst %,build/samples/%.$(kind),healthy tx-hang))

build/samples/%: vmcores-sample/%.xz
	@mkdir -p $(@D)
	xz -dc $< >$@.$$$$ && mv $@.$$$$ $@

build/samples/%.trace build/samples/%.facts: vmcores-sample/%.results.tar.xz
	@mkdir -p $(@D)/$*.results
	tar -xmf $< -C $(@D)/$*.results
	ln -sf $*.results/trace $(@D)/$*.trace
	ln -sf $*.results/facts $(@D)/$*.facts
