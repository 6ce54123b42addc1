# SPDX-License-Identifier: GPL-2.0-or-later
# Installing and packaging. docs/installing.md describes the targets and variables.

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
SBINDIR ?= $(PREFIX)/sbin
MANDIR ?= $(PREFIX)/share/man
UNITDIR ?= $(PREFIX)/lib/systemd/system
# crash never looks under /usr/local, so a system-wide install uses crash's own folder.
CRASH_FOLDER := $(firstword $(wildcard /usr/lib64/crash) /usr/lib/crash)/extensions
ifneq ($(filter /usr /usr/local,$(PREFIX:/=)),)
EXTENSIONDIR ?= $(CRASH_FOLDER)
SYSCONFDIR ?= /etc
else
EXTENSIONDIR ?= $(PREFIX)/lib/crash/extensions
SYSCONFDIR ?= $(PREFIX)/etc
endif

RECORDER_SETTINGS = $(DESTDIR)$(SYSCONFDIR)/netdev-times-record.conf
DIST_NAME = netdev-times-$(VERSION)
DIST_ARCHIVE = $(BUILD)/$(DIST_NAME).tar.gz
DIST_FILES = COPYING Makefile docs extension kernel packaging tests \
	$(wildcard README.md .ci .clang-format .clang-tidy .flake8 .gitignore)
# The last commit's time, so that the same source gives the same archive.
DIST_TIME = $(or $(SOURCE_DATE_EPOCH),$(shell git log -1 --format=%ct 2>/dev/null || date -r Makefile +%s))
PACKAGE_BUILD_NEEDS := crash gcc libc6-dev libtraceevent-dev make pkg-config scdoc zlib1g-dev \
	$(PROGRAM_PACKAGES)
# A package build must not inherit this make's BUILD, SO, PREFIX or job server.
FRESH_MAKE_ENV = env -u MAKEFLAGS -u MAKELEVEL -u MFLAGS -u BUILD -u SO -u DESTDIR

.PHONY: man install install-extension install-recorder uninstall dist deb rpm test-packaging

MAN_PAGES := $(patsubst docs/man/%.scd,$(BUILD)/man/%,$(wildcard docs/man/*.scd))

man: $(MAN_PAGES)

$(MAN_PAGES): $(BUILD)/man/%: docs/man/%.scd
	@mkdir -p $(@D)
	scdoc <$< >$@.new && mv $@.new $@

# An install changes nothing but the project's own files, so without scdoc it has no man pages.
ifneq ($(shell command -v scdoc),)
install-man-%: $(BUILD)/man/%
	install -D -m 644 $< "$(DESTDIR)$(MANDIR)/man$(subst .,,$(suffix $*))/$*"
else
install-man-%:
	@echo "scdoc is not installed, so the man page $* is left out." >&2
endif

install: install-extension install-recorder

install-extension: all install-man-netdev-times.1 install-man-netdev_times.7
	install -D -m 755 $(SO) "$(DESTDIR)$(EXTENSIONDIR)/netdev_times.so"
ifneq ($(PROGRAM_LIBS),)
	$(call link_program,$(BUILD)/installed-program,$(EXTENSIONDIR)/netdev_times.so)
	install -D -m 755 $(BUILD)/installed-program "$(DESTDIR)$(BINDIR)/netdev-times"
endif
	@case "$(EXTENSIONDIR)" in /usr/lib/crash/extensions | /usr/lib64/crash/extensions) ;; \
	*) echo 'For crash to find it: export CRASH_EXTENSIONS="$(EXTENSIONDIR)"' ;; esac

install-recorder: install-man-netdev-times-record.8
	@mkdir -p $(BUILD)
	install -D -m 755 kernel/netdev-times-record "$(DESTDIR)$(SBINDIR)/netdev-times-record"
	sed -e 's|=/usr/sbin/|=$(SBINDIR)/|' -e 's|=-/etc/|=-$(SYSCONFDIR)/|' \
		kernel/netdev-times-record.service >$(BUILD)/netdev-times-record.service
	install -D -m 644 $(BUILD)/netdev-times-record.service \
		"$(DESTDIR)$(UNITDIR)/netdev-times-record.service"
	[ -e "$(RECORDER_SETTINGS)" ] || \
		install -D -m 644 kernel/netdev-times-record.conf "$(RECORDER_SETTINGS)"

# Settings that somebody has edited stay.
uninstall:
	rm -f "$(DESTDIR)$(EXTENSIONDIR)/netdev_times.so" "$(DESTDIR)$(BINDIR)/netdev-times" \
		"$(DESTDIR)$(SBINDIR)/netdev-times-record" \
		"$(DESTDIR)$(UNITDIR)/netdev-times-record.service" \
		"$(DESTDIR)$(MANDIR)/man1/netdev-times.1" "$(DESTDIR)$(MANDIR)/man7/netdev_times.7" \
		"$(DESTDIR)$(MANDIR)/man8/netdev-times-record.8"
	! cmp -s kernel/netdev-times-record.conf "$(RECORDER_SETTINGS)" || rm "$(RECORDER_SETTINGS)"

dist:
	@mkdir -p $(BUILD)
	tar -czf $(DIST_ARCHIVE) --transform 's|^|$(DIST_NAME)/|S' --sort=name --owner=0 --group=0 \
		--numeric-owner --mtime=@$(DIST_TIME) --exclude=__pycache__ --exclude='.*_cache' \
		--exclude=packaging/netdev-times --exclude-backups $(DIST_FILES)

deb: dist
	@tests/need-packages $(PACKAGE_BUILD_NEEDS) build-essential debhelper
	rm -rf $(BUILD)/deb && mkdir $(BUILD)/deb
	tar -xzf $(DIST_ARCHIVE) -C $(BUILD)/deb
	cd $(BUILD)/deb/$(DIST_NAME) && cp -r packaging/debian . && \
		sed -e 's/@VERSION@/$(VERSION)/' -e "s/@DATE@/$$(date -Ru -d @$(DIST_TIME))/" \
			debian/changelog.in >debian/changelog && \
		$(FRESH_MAKE_ENV) dpkg-buildpackage --build=binary --no-sign
	@ls $(BUILD)/deb/*.deb

# Where dpkg keeps the list of installed packages, rpm cannot see the build's requirements.
rpm: dist
	@tests/need-packages $(PACKAGE_BUILD_NEEDS) rpm
	rm -rf $(BUILD)/rpm && mkdir -p $(BUILD)/rpm/SOURCES $(BUILD)/rpm/SPECS
	cp $(DIST_ARCHIVE) $(BUILD)/rpm/SOURCES
	sed 's/@VERSION@/$(VERSION)/' packaging/netdev-times.spec.in >$(BUILD)/rpm/SPECS/netdev-times.spec
	$(FRESH_MAKE_ENV) rpmbuild -ba --define "_topdir $(abspath $(BUILD))/rpm" \
		$(if $(wildcard /etc/debian_version),--nodeps) $(BUILD)/rpm/SPECS/netdev-times.spec
	@ls $(BUILD)/rpm/RPMS/*/*.rpm

test-packaging:
	@tests/need-packages $(PACKAGE_BUILD_NEEDS) build-essential debhelper debian-archive-keyring \
		debootstrap git lintian python3-pytest rpm systemd xz-utils
	/usr/bin/python3 -m pytest tests/packaging
