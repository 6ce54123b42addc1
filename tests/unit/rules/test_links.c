// SPDX-License-Identifier: GPL-2.0-or-later
/* The rules about links, lost devices and devices that cannot go; complaints; the timeline. */
#include "rules/cases.h"

#define ETH1 "acme 0000:02:00.0 eth1: "

/* A second NIC, since a bond on top of eth0 rightly changes what its link means. */
static struct net_device *add_eth1(void)
{
	log_at(10 * SECOND, ETH1 "NIC Link is Up 10 Gbps");
	return add_nic("eth1", "0000:02:00.0", 1);
}

static struct net_device *unplug(struct net_device *device, uint64_t time)
{
	log_at(time, "acme %s %s: NIC Link is Down", device->bus_address, device->name);
	device->carrier = known(0);
	device->queues.items->trans_start_age = NOW - time;
	return device;
}

static void never_use(struct net_device *device)
{
	device->link.counters[LINK_RX_PACKETS] = device->link.counters[LINK_TX_PACKETS] = known(0);
	device->queues.items->bql_completed = UNKNOWN;
}

static void flap(uint64_t times, uint64_t last)
{
	for (uint64_t time = last - (times - 1) * 4 * SECOND; time <= last; time += 4 * SECOND) {
		log_at(time, ETH1 "NIC Link is Down");
		log_at(time + 2 * SECOND, ETH1 "NIC Link is Up 10 Gbps");
	}
}

CASE(cable_is_pulled, "link-down", ANSWER_FAULT, "fault: link-down eth1 -")
{
	unplug(with_address(add_eth1(), 1), AGO(30));
}

CASE(uplink_of_a_bridge_is_pulled, "link-down", ANSWER_FAULT, "fault: link-down eth1 -")
{
	add_lower(add_upper("br0", "bridge", unplug(add_eth1(), AGO(30))),
		  add_nic("eth2", "0000:03:00.0", 1));
}

CASE(spare_is_unplugged, "link-down", ANSWER_FAULT, "clear")
{
	never_use(unplug(add_eth1(), AGO(30)));
}

CASE(bridge_has_no_port_yet, "link-down", ANSWER_OK, "clear")
{
	with_address(add_upper("docker0", "bridge", add_container()->peer), 1)->carrier = known(0);
}

CASE(link_has_been_down_for_weeks, "link-down", ANSWER_FAULT, "unknown")
{
	with_address(eth0, 0);
	unplug(with_address(add_eth1(), 1), NOW - 30 * DAY);
}

CASE(link_is_negotiating_after_a_restart, "link-down", ANSWER_SUSPECT, "unknown")
{
	with_address(add_eth1(), 1)->carrier = known(0);
}

static struct net_device *add_bond1(void)
{
	struct net_device *bond = with_address(add_upper("bond1", "bond", add_eth1()), 1);

	add_lower(bond, add_nic("eth2", "0000:03:00.0", 1));
	return bond;
}

CASE(bond_has_failed_over, "link-down", ANSWER_OK, "clear")
{
	unplug(add_bond1()->lowers.items[0], AGO(30));
}

CASE(bond_has_lost_both_ports, "link-down", ANSWER_FAULT, "fault: link-down bond1 -")
{
	struct net_device *bond = add_bond1();

	unplug(bond->lowers.items[0], AGO(3000));
	unplug(bond->lowers.items[1], AGO(30));
	bond->carrier = known(0);
}

CASE(bond_has_no_monitor, "link-down", ANSWER_FAULT, "fault: link-down bond1 -")
{
	struct net_device *bond = add_bond1();

	bond->link.bond->active_port = unplug(bond->lowers.items[0], AGO(30));
}

CASE(lacp_does_not_form, "link-down", ANSWER_FAULT, "fault: link-down bond1 -")
{
	struct net_device *bond = add_bond1();

	bond->carrier = bond->link.bond->has_partner = known(0);
	bond->link.bond->is_lacp = true;
}

TEST(rule_a_bond_is_down_since_its_last_port_fell)
{
	host_boot(2, 0);
	build_bond_has_lost_both_ports();
	assert_string_equal(row(host_json(""), "findings.0", "duration_ns"), "30000000000");
	assert_string_equal(host_verdict("dev=eth2"), "fault: link-down bond1 -");
	assert_string_equal(host_verdict("dev=eth0"), "clear");
}

CASE(link_falls_six_times, "link-flapping", ANSWER_FAULT, "fault: link-flapping eth1 -")
{
	with_address(add_eth1(), 1);
	flap(6, AGO(3));
}

CASE(only_the_bond_logs_the_falls, "link-flapping", ANSWER_FAULT, "fault: link-flapping eth2 -")
{
	add_bond1();
	for (unsigned ago = 50; ago; ago -= 10)
		log_at(AGO(ago),
		       "bond1: (slave eth2): link status definitely down, disabling slave");
}

CASE(link_is_changed_once, "link-flapping", ANSWER_OK, "clear")
{
	with_address(add_eth1(), 1);
	flap(1, AGO(3));
}

CASE(link_flapped_last_month, "link-flapping", ANSWER_FAULT, "clear")
{
	with_address(add_eth1(), 1);
	flap(9, NOW - 30 * DAY);
}

CASE(only_a_counter_knows_of_the_falls, "link-flapping", ANSWER_NOT_CHECKED, "clear")
{
	with_address(add_nic("eth1", "0000:02:00.0", 1), 1)->link.carrier_downs = known(40);
}

CASE(reset_fails, "device-lost", ANSWER_FAULT, "fault: device-lost eth0 1")
{
	log_watchdog(AGO(20), 1);
	log_at(AGO(20) + MS, NIC_PREFIX "Reset adapter");
	log_at(AGO(19), NIC_PREFIX "reset failed");
	eth0->carrier = known(0);
}

CASE(device_falls_off_the_bus, "device-lost", ANSWER_FAULT, "fault: device-lost eth0 -")
{
	log_at(AGO(20), "pcieport 0000:00:1c.0: AER: Uncorrected (Fatal) error received: "
			"0000:01:00.0");
	eth0->present = known(0);
	eth0->bus_error = "failed for good";
}

CASE(iommu_blocks_the_device, "device-lost", ANSWER_FAULT, "fault: device-lost eth0 1")
{
	log_at(AGO(20), "DMAR: [DMA Read NO_PASID] Request device [01:00.0] fault addr 0xff000 "
			"[fault reason 0x06] PTE Read access is not set");
	stop_queue(1, QUEUE_STACK_XOFF, 3000, 19 * SECOND);
}

CASE(spare_sleeps_to_save_power, "device-lost", ANSWER_OK, "clear")
{
	struct net_device *spare = add_nic("eth1", "0000:02:00.0", 1);

	spare->present = spare->carrier = known(0);
	spare->runtime_suspended = true;
	never_use(spare);
}

CASE(device_is_detached_under_the_rtnl, "device-lost", ANSWER_SUSPECT, "unknown")
{
	add_eth1()->present = known(0);
	host->rtnl.locked = known(1);
	host->rtnl.owner = task_named(800, "ethtool");
	host->rtnl.owner.idle_for = 0;
}

static void complain_of_references(uint64_t last)
{
	for (uint64_t time = last - 20 * SECOND; time <= last; time += 10 * SECOND)
		log_at(time,
		       "unregister_netdevice: waiting for eth2 to become free. Usage count = 2");
}

static void add_leaving(void)
{
	*vec_push(&kernel->scope, &host->unregistering.devices) = (struct unregistering_device){
		{ .address = 0x5000, .name = "eth2", .unregistered = true },
		known(2),
		task_named(810, "sh")
	};
}

CASE(device_keeps_a_reference, "unregister-stuck", ANSWER_FAULT, "fault: unregister-stuck eth2 -")
{
	complain_of_references(AGO(4));
	add_leaving();
}

CASE(namespace_cleanup_sleeps, "unregister-stuck", ANSWER_FAULT, "fault: unregister-stuck - -")
{
	host->unregistering.cleanup_worker = task_named(811, "kworker/u8:1");
	host->unregistering.cleanup_worker.state = 'D';
	host->unregistering.cleanup_worker.idle_for = 300 * SECOND;
}

CASE(device_is_just_leaving, "unregister-stuck", ANSWER_OK, "clear")
{
	add_leaving();
}

CASE(stacks_are_unreadable, "unregister-stuck", ANSWER_NOT_CHECKED, "clear")
{
	host->unregistering.known = false;
}

TEST(rule_a_device_on_no_list_can_be_asked_about)
{
	host_boot(2, 0);
	build_device_keeps_a_reference();
	assert_string_equal(host_verdict("dev=eth2"), "fault: unregister-stuck eth2 -");
	assert_string_equal(row(host_json(""), "findings.0", "pid duration_ns"), "810 34000000000");
	assert_string_equal(host_verdict("dev=eth0"), "clear");
}

TEST(rule_a_device_that_only_the_log_names_can_be_asked_about)
{
	host_boot(2, 0);
	complain_of_references(AGO(4));
	assert_string_equal(host_verdict("dev=eth2"), "fault: unregister-stuck eth2 -");
	assert_string_equal(host_verdict("dev=eth0"), "clear");
}

TEST(rule_an_unexplained_complaint_withholds_clear)
{
	static const char *const lines[] = {
		"eth0: hw csum failure",
		"nfs: server filer not responding, still trying",
		"WARNING: CPU: 1 PID: 0 at net/core/dev.c:3295 skb_warn_bad_offload+0x81/0xe0",
		"DMAR: [DMA Write] Request device [01:00.0] fault addr 0",
		"acme 0000:01:00.0 eth0: command 0x31 timed out",
	};

	for (size_t i = 0; i < 2 * COUNT_OF(lines); i++) {
		host_boot(2, 0);
		log_at(i % 2 ? AGO(600) : AGO(4000), "%s", lines[i / 2]);
		vec_last(&host->log)->is_error = true;
		assert_string_equal(host_verdict(""), i % 2 ? "unknown" : "clear");
		if (i % 2)
			assert_has(table(host_json(""), "doubts", ""), lines[i / 2]);
	}
}

TEST(rule_a_complaint_that_a_finding_covers_is_no_doubt)
{
	host_boot(2, 0);
	build_reset_fails();
	assert_string_equal(table(host_json(""), "doubts", ""), "");
}

TEST(rule_timeline_folds_its_text_and_never_its_json)
{
	host_boot(2, 0);
	build_link_falls_six_times();
	log_at(AGO(40), "watchdog: BUG: soft lockup - CPU#1 stuck for 22s!");
	log_at(AGO(39), "usb 1-1: new device");

	const cJSON *json = parse_json(host_timeline("json"));

	assert_int_equal(cJSON_GetArraySize(at(json, "timeline")), 15);
	assert_true(starts_with(table(json, "timeline", "kind class"),
				"link up -\nlockup -\nepisode link-flapping\nlink down -\n"));
	assert_has(host_timeline(""), "(6 times");
	assert_lacks(host_timeline("all"), "(6 times");
	assert_lacks(host_timeline("dev=eth0"), "eth1");
}

static void add_default_route(const struct net_device *device, uint8_t subnet, uint32_t metric)
{
	*vec_push(&kernel->scope, &host->routes.defaults) = (struct default_route){
		device->net, device->namespace,
		4,	     MAIN_TABLE,
		metric,	     { .device = device, .gateway = ipv4(subnet, 254) }
	};
}

/* eth1 has a default route at a worse metric. */
static struct net_device *add_backup(uint64_t lost_at)
{
	struct net_device *backup = unplug(with_address(add_eth1(), 1), lost_at);

	add_default_route(with_address(eth0, 0), 0, 100);
	add_default_route(backup, 1, 200);
	return backup;
}

CASE(backup_was_never_used, "link-down", ANSWER_FAULT, "clear")
{
	never_use(add_backup(AGO(30)));
}

CASE(route_in_use_leads_over_an_unplugged_nic, "link-down", ANSWER_FAULT, "fault: link-down eth1 -")
{
	never_use(add_backup(AGO(30)));
	vec_last(&host->routes.defaults)->metric = 50;
}

TEST(rule_a_link_that_lost_its_address_with_its_carrier_is_no_spare)
{
	host_boot(2, 0);
	log_at(10 * SECOND, NIC_PREFIX "NIC Link is Up 10 Gbps");
	unplug(eth0, NOW - DAY);
	txq(1)->trans_start_age = DAY;
	assert_string_equal(row(host_json(""), "findings.0", "class dev reach"),
			    "link-down eth0 host");
}

CASE(uplink_of_a_switch_that_is_down_is_pulled, "link-down", ANSWER_FAULT,
     "fault: link-down eth1 -")
{
	with_address(eth0, 0);
	add_upper("ovs-system", "openvswitch", unplug(add_eth1(), AGO(30)))->up = known(0);
}

CASE(standby_of_net_failover_is_unplugged, "link-down", ANSWER_OK, "clear")
{
	struct net_device *master =
		with_address(add_upper("eth9", "virtio_net", unplug(add_eth1(), AGO(30))), 1);

	master->bus_address = "virtio0";
}

CASE(reboot_has_detached_the_device, "device-lost", ANSWER_NOT_CHECKED, "clear")
{
	host->dump.shutting_down = yes("it was rebooting");
	eth0->present = known(0);
}

TEST(rule_an_nfs_server_that_answered_again_is_no_doubt)
{
	host_boot(2, 0);
	log_at(AGO(600), "nfs: server filer not responding, still trying");
	log_at(AGO(590), "nfs: server filer2 OK");
	assert_string_equal(host_verdict(""), "unknown");
	log_at(AGO(580), "nfs: server filer OK");
	assert_string_equal(host_verdict(""), "clear");
}

BOUNDARY(shutdown_takes, "clear + note", "fault: link-down eth1 - + note")
{
	host->dump.shutting_down = yes("it was rebooting");
	unplug(with_address(add_eth1(), 1), NOW - value);
}

BOUNDARY(sent_before_loss, "fault: link-down eth1 -", "clear + note")
{
	add_backup(AGO(30))->queues.items->trans_start_age += value;
}

BOUNDARY(negotiation_takes, "unknown", "fault: link-down eth1 -")
{
	struct net_device *device = with_address(add_eth1(), 1);

	device->carrier = known(0);
	device->queues.items->trans_start_age = value;
}

BOUNDARY(losses_in_a_row, "clear + note", "fault: link-flapping eth1 -")
{
	with_address(add_eth1(), 1);
	flap(value, AGO(3));
}

BOUNDARY(flap_gap, "fault: link-flapping eth1 -", "clear + note")
{
	with_address(add_eth1(), 1);
	flap(2, AGO(7) - value);
	flap(2, AGO(3));
}

BOUNDARY(loss_after_hang, "fault: tx-not-completing eth1 0 + note",
	 "fault: tx-not-completing eth1 0; link-flapping eth1 -")
{
	with_address(add_eth1(), 1);
	log_at(AGO(15) - value, ETH1 "Detected Tx Unit Hang");
	flap(4, AGO(3));
	host->now = host->panic_began = host->dump.stopped_at = NOW + 100 * SECOND;
}

BOUNDARY(bus_fault_near_stall, "fault: device-lost eth0 1", "fault: tx-not-completing eth0 1")
{
	log_at(AGO(19) - value, "DMAR: [DMA Write] Request device [01:00.0] fault addr 0");
	stop_queue(1, QUEUE_STACK_XOFF, 3000, 19 * SECOND);
}

BOUNDARY(error_near_finding, "clear", "unknown")
{
	log_at(AGO(600) - value, NIC_PREFIX "NIC Link is Down");
	log_at(AGO(600), NIC_PREFIX "Reset adapter");
	vec_last(&host->log)->is_error = true;
}

BOUNDARY(boot_takes, "clear", "unknown")
{
	host->now = host->panic_began = host->dump.stopped_at = 600 * SECOND;
	log_at(value, NIC_PREFIX "firmware file is missing");
	vec_last(&host->log)->is_error = true;
}

BOUNDARY(cleanup_takes, "clear", "fault: unregister-stuck - -")
{
	build_namespace_cleanup_sleeps();
	host->unregistering.cleanup_worker.idle_for = value;
}

BOUNDARY(wait_reported_within, "fault: unregister-stuck eth2 -",
	 "fault: unregister-stuck eth2 - + note")
{
	complain_of_references(NOW - value);
	add_leaving();
}

CASE(namespace_cleanup_spins, "unregister-stuck", ANSWER_FAULT, "fault: unregister-stuck - -")
{
	host->unregistering.cleanup_worker = task_named(811, "kworker/u8:1");
	host->unregistering.cleanup_busy_for = 300 * SECOND;
	host->unregistering.cleanup_has_backlog = true;
}
