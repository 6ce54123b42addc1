// SPDX-License-Identifier: GPL-2.0-or-later
/* Lines of the PCI core, the IOMMU and the firmware, and whose they are. */
#include "nic.h"
#include "rules/host.h"

#define ROOT_PORT "pcieport 0000:00:1c.0: "
#define FUNCTION "acme 0000:01:00.0: "

static uint64_t add_parent(const char *name, uint64_t parent)
{
	uint64_t device = fake_new(kernel, "device");

	fake_set(kernel, device, "device.kobj", fake_string(kernel, name));
	fake_set(kernel, device, "device.parent", parent);
	return device;
}

static void plug(struct net_device *device, uint64_t bridge)
{
	device->address = fake_new(kernel, "net_device");
	fake_list_init(kernel, fake_at(kernel, device->address, "net_device.napi_list"));
	fake_set(kernel, fake_at(kernel, device->address, "net_device.dev"), "device.parent",
		 add_parent(device->bus_address, bridge));
}

/* eth0 is below the root port 00:1c.0, eth1 below a switch on that port, and eth2 elsewhere. */
static void boot_three_nics(void)
{
	host_boot(2, 0);
	DECLARE("kobject", "name:w");
	DECLARE("device", "kobj:kobject parent:*device");
	DECLARE("net_device", "dev:device");

	uint64_t root = add_parent("pci0000:00", 0), port = add_parent("0000:00:1c.0", root);

	plug(eth0, port);
	plug(add_nic("eth1", "0000:03:00.0", 1), add_parent("0000:02:00.0", port));
	plug(add_nic("eth2", "0000:04:00.0", 1), add_parent("0000:00:1d.0", root));
}

static void log_error(const char *text)
{
	log_at(AGO(600), "%s", text);
	vec_last(&host->log)->is_error = true;
}

/* The devices that the diagnosis holds a line against. */
static const char *doubted(void)
{
	const char *text = "";

	for (int i = 0; i < 3; i++)
		if (!same_text(host_verdict(text_of("dev=eth%d", i)), "clear"))
			text = text_of("%s%d", text, i);
	return text;
}

TEST(drivers_a_bridges_error_is_that_of_every_nic_below_it)
{
	static const char *const cases[][2] = {
		{ ROOT_PORT "PCIe Bus Error: severity=Uncorrected (Fatal), type=Transaction Layer, "
			    "(Receiver ID)",
		  "01" },
		{ "pcieport 0000:02:00.0: PCIe Bus Error: severity=Uncorrectable (Fatal), "
		  "type=Transaction Layer, (Receiver ID)",
		  "1" },
		{ ROOT_PORT "AER: device recovery failed", "01" },
		{ ROOT_PORT
		  "DPC: containment event, status:0x1f01: unmasked uncorrectable error detected",
		  "01" },
		{ ROOT_PORT "AER: Uncorrected (Fatal) error received: 0000:03:00.0", "1" },
		{ ROOT_PORT "AER: Uncorrected (Fatal) error received: 0000:03:01.0", "" },
		{ ROOT_PORT
		  "PCIe Bus Error: severity=Corrected, type=Physical Layer, (Receiver ID)",
		  "" },
		{ "dmar: DMAR:[DMA Read] Request device [04:00.0] fault addr ff000 ; DMAR:[fault "
		  "reason 06] PTE Read access is not set",
		  "2" },
		{ "dmar: INTR-REMAP: Request device [[04:00.0] fault index 2a; INTR-REMAP:[fault "
		  "reason 34] Present field in the IRTE entry is clear",
		  "2" },
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		boot_three_nics();
		log_at(AGO(600), "%s", cases[i][0]);
		assert_string_equal(text_of("%s: %s", cases[i][0], doubted()),
				    text_of("%s: %s", cases[i][0], cases[i][1]));
	}
}

TEST(drivers_a_bridges_recovery_ends_the_failure)
{
	for (int recovers = 0; recovers < 2; recovers++) {
		boot_three_nics();
		log_at(AGO(9000), ROOT_PORT "PCIe Bus Error: severity=Uncorrected (Fatal), "
					    "type=Transaction Layer, (Receiver ID)");
		if (recovers)
			log_at(AGO(8999), ROOT_PORT "AER: device recovery successful");
		stop_queue(1, QUEUE_STACK_XOFF, 3000, 19 * SECOND);
		assert_has(host_verdict("dev=eth0"),
			   recovers ? "fault: tx-not-completing eth0" : "fault: device-lost eth0");
	}
}

TEST(drivers_firmware_reports_the_severity_before_the_device)
{
	static const char *const cases[][4] = {
		{ "{1}", "fatal", "0000:01:00.0", "0" },
		{ "{1}", "recoverable", "0000:01:00.0", "0" },
		{ "{1}", "corrected", "0000:01:00.0", "" },
		{ "{1}", "fatal", "0000:00:1c.0", "01" },
		{ "{1}", "corrected", "0000:00:1c.0", "" },
		{ "", "fatal", "0000:01:00.0", "" },
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		const char *prefix;

		boot_three_nics();
		eth0->driver = "igb";
		prefix = text_of("%s[Hardware Error]: ", cases[i][0]);
		log_at(AGO(600), "%sevent severity: %s", prefix, cases[i][1]);
		log_at(AGO(600), "%sError 0, type: %s", prefix, cases[i][1]);
		log_at(AGO(600), "%ssection_type: PCIe error", prefix);
		log_at(AGO(600), "%sdevice_id: %s", prefix, cases[i][2]);
		log_at(AGO(600), "%svendor_id: 0x8086, device_id: 0x1521", prefix);
		assert_string_equal(doubted(), cases[i][3]);
	}
}

TEST(drivers_a_corrected_error_and_a_missing_file_are_harmless)
{
	boot_three_nics();
	log_error(ROOT_PORT "AER: Multiple Corrected error received: 0000:01:00.0");
	log_error(FUNCTION
		  "PCIe Bus Error: severity=Corrected, type=Physical Layer, (Receiver ID)");
	log_error(FUNCTION "device [8086:1521] error status/mask=00001001/00002000");
	log_error(FUNCTION "[ 0] RxErr (First)");
	log_error(FUNCTION "[12] Timeout ");
	log_error(FUNCTION "AER: [ 6] BadTLP ");
	log_error(FUNCTION "AER: Error of this Agent is reported first");
	log_error(FUNCTION "AER: aer_status: 0x00000001, aer_mask: 0x00002000");
	log_error(FUNCTION "AER: aer_layer=Physical Layer, aer_agent=Receiver ID");
	log_error(FUNCTION "firmware: failed to load rtl_nic/rtl8168h-2.fw (-2)");
	assert_string_equal(doubted(), "");
	log_error(FUNCTION "AER: aer_uncor_severity: 0x00062030");
	assert_string_equal(doubted(), "0");
}
