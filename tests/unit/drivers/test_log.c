// SPDX-License-Identifier: GPL-2.0-or-later
/* What each driver's log lines mean. The lines are the drivers' formats, filled in. */
#include "nic.h"

#define NONE NO_INDEX

static const struct {
	const char *driver, *text;
	enum log_kind kind;
	int32_t queue;
} lines[] = {
	{ "acme", "NETDEV WATCHDOG: CPU: 2: transmit queue 3 timed out 5120 ms", LOG_WATCHDOG, 3 },
	{ "ice", "NETDEV WATCHDOG: eth0 (ice): transmit queue 17 timed out", LOG_WATCHDOG, 17 },
	{ "e1000", "Detected Tx Unit Hang; Tx Queue <0>; TDH <3b>; TDT <47>", LOG_HANG, 0 },
	{ "e1000", "Reset adapter", LOG_RESET, NONE },
	{ "e1000", "NIC Link is Up 1000 Mbps Full Duplex, Flow Control: RX", LOG_LINK_UP, NONE },
	{ "e1000e", "Detected Hardware Unit Hang:; TDH <3>; TDT <9>", LOG_HANG, NONE },
	{ "e1000e", "Reset adapter unexpectedly", LOG_RESET, NONE },
	{ "e1000e", "ME firmware caused invalid TDT - resetting", LOG_RESET, NONE },
	{ "e1000e", "NIC Link is Down", LOG_LINK_DOWN, NONE },
	{ "igb", "Detected Tx Unit Hang; Tx Queue <1>; TDH <0>", LOG_HANG, 1 },
	{ "igb", "PCIe link lost", LOG_DEVICE_ERROR, NONE },
	{ "igb", "clearing Tx timestamp hang", LOG_OTHER, NONE },
	{ "igc", "PCIe link lost, device now detached", LOG_DEVICE_ERROR, NONE },
	{ "ixgbe", "Detected Tx Unit Hang ; Tx Queue <12>; TDH, TDT <0>, <4>", LOG_HANG, 12 },
	{ "ixgbe", "tx hang 2 detected on queue 5, resetting adapter", LOG_HANG, 5 },
	{ "ixgbe", "initiating reset due to tx timeout", LOG_HANG, NONE },
	{ "ixgbe", "Reset adapter", LOG_RESET, NONE },
	{ "ixgbe", "Adapter removed", LOG_DEVICE_ERROR, NONE },
	{ "ixgbe", "Warning firmware error detected FWSM: 0x00000000", LOG_ERROR, NONE },
	{ "ixgbe", "VF Reset msg received from vf 3", LOG_OTHER, NONE },
	{ "i40e",
	  "tx_timeout: VSI_seid: 390, Q 8, NTC: 0x1, HWB: 0x1, NTU: 0x9, TAIL: 0x9, INT: 0x1",
	  LOG_HANG, 8 },
	{ "i40e", "tx_timeout recovery level 1, txqueue 8", LOG_RESET, 8 },
	{ "i40e", "tx_timeout recovery level 2, hung_queue 4", LOG_RESET, 4 },
	{ "i40e", "tx_timeout recovery unsuccessful, device is in non-recoverable state.",
	  LOG_RESET_FAILED, NONE },
	{ "i40e",
	  "Malicious Driver Detection event 0x02 on TX queue 77 PF number 0x00 VF number 0x01",
	  LOG_ERROR, NONE },
	{ "i40e", "TX driver issue detected on VF 1", LOG_OTHER, NONE },
	{ "i40e", "VF 2 in reset. Try again.", LOG_OTHER, NONE },
	{ "i40e", "VF reset check timeout on VF 2", LOG_OTHER, NONE },
	{ "iavf", "Reset indication received from the PF", LOG_RESET, NONE },
	{ "iavf", "Reset warning received from the PF", LOG_RESET, NONE },
	{ "iavf", "Reset never finished (0)", LOG_RESET_FAILED, NONE },
	{ "iavf", "NIC Link is Up Speed is 25 Gbps Full Duplex", LOG_LINK_UP, NONE },
	{ "ice", "tx_timeout: VSI_num: 6, Q 3, NTC: 0x1, HW_HEAD: 0x1, NTU: 0x9, INT: 0x0",
	  LOG_HANG, 3 },
	{ "ice", "Fake Tx hang detected on queue 3, timeout caused by PFC storm", LOG_PAUSED, 3 },
	{ "ice", "Rebuild failed, unload and reload driver", LOG_RESET_FAILED, NONE },
	{ "ice", "VSI rebuilt. VSI index 0, type ICE_VSI_PF", LOG_RESET_DONE, NONE },
	{ "ice", "PF-to-VF reset on PF 0 VF 1 due to MDD event", LOG_OTHER, NONE },
	{ "ice", "NIC Link is up 100 Gbps Full Duplex, Requested FEC: RS-FEC", LOG_LINK_UP, NONE },
	{ "r8169", "rtl_rxtx_empty_cond == 0 (loop: 42, delay: 100).", LOG_ERROR, NONE },
	{ "r8169", "Link is Down", LOG_LINK_DOWN, NONE },
	{ "tg3", "transmit timed out, resetting", LOG_HANG_AND_RESET, NONE },
	{ "tg3", "DMA Status error.  Resetting chip.", LOG_RESET, NONE },
	{ "tg3", "Link is up at 1000 Mbps, full duplex", LOG_LINK_UP, NONE },
	{ "mlx5_core", "TX timeout detected", LOG_HANG, NONE },
	{ "mlx5_core",
	  "TX timeout on queue: 4, SQ: 0x1a, CQ: 0x2b, SQ Cons: 0x1 SQ Prod: 0x9, usecs since last "
	  "trans: 15000000",
	  LOG_HANG, NONE },
	{ "mlx5_core", "Recovered 2 eqes on EQ 0x7", LOG_IRQ_LOST, NONE },
	{ "mlx5_core", "Recover 2 eqes on EQ 0x7", LOG_IRQ_LOST, NONE },
	{ "mlx5_core", "RX timeout on channel: 1, ICOSQ: 0x1, RQ: 0x2, CQ: 0x3", LOG_RX_FAULT,
	  NONE },
	{ "mlx5_core", "poll_health:800:(pid 0): device's health compromised - reached miss count",
	  LOG_DEVICE_ERROR, NONE },
	{ "mlx5_core", "poll_health:790:(pid 0): Fatal error 3 detected", LOG_DEVICE_ERROR, NONE },
	{ "mlx5_core", "mlx5_health_try_recover:330:(pid 9): starting health recovery flow",
	  LOG_RESET, NONE },
	{ "mlx5_core",
	  "Error cqe on cqn 0x4, ci 0x1, qn 0x9, opcode 0xd, syndrome 0x4, vendor syndrome 0x51",
	  LOG_ERROR, NONE },
	{ "mlx5_core", "Link down", LOG_LINK_DOWN, NONE },
	{ "mlx4_core", "TX timeout on queue: 9, QP: 0x1, CQ: 0x2, Cons: 0x3, Prod: 0x9", LOG_HANG,
	  9 },
	{ "mlx4_core", "device is going to be reset", LOG_RESET, NONE },
	{ "mlx4_core", "Internal error detected:", LOG_DEVICE_ERROR, NONE },
	{ "bnxt_en", "TX timeout detected, starting reset task!", LOG_HANG_AND_RESET, NONE },
	{ "bnxt_en", "Fatal firmware reset event, data1: 0x201, data2: 0x0", LOG_RESET, NONE },
	{ "bnxt_en", "Firmware reset aborted", LOG_RESET_FAILED, NONE },
	{ "bnxt_en", "Detected firmware fatal condition, initiating reset", LOG_DEVICE_ERROR,
	  NONE },
	{ "ena", "Transmit time out", LOG_HANG, NONE },
	{ "ena",
	  "TX q 2 is paused for too long (threshold 5000000). Time since last napi 9 usec. napi "
	  "scheduled: 0",
	  LOG_HANG, 2 },
	{ "ena", "Found a Tx that wasn't completed on time, qid 1, index 7.", LOG_HANG, 1 },
	{ "ena",
	  "TX hasn't completed, qid 3, index 7. 9 usecs from last napi execution, napi scheduled: "
	  "0",
	  LOG_HANG, 3 },
	{ "ena",
	  "The number of lost tx completions is above the threshold (200 > 128). Reset the device",
	  LOG_HANG, NONE },
	{ "ena",
	  "Lost TX completions are above the threshold (200 > 128). Completion transmission "
	  "timeout: 5000.",
	  LOG_HANG, NONE },
	{ "ena", "Potential MSIX issue on Tx side Queue = 1. Reset the device", LOG_IRQ_LOST, 1 },
	{ "ena", "Keep alive watchdog timeout.", LOG_DEVICE_ERROR, NONE },
	{ "ena", "Trigger reset is on", LOG_RESET, NONE },
	{ "ena", "Device reset completed successfully", LOG_RESET_DONE, NONE },
	{ "ena", "Reset attempt failed. Can not reset the device", LOG_RESET_FAILED, NONE },
	{ "vmxnet3", "tx hang", LOG_HANG, NONE },
	{ "vmxnet3", "resetting", LOG_RESET, NONE },
	{ "vmxnet3", "tq[1] error 0x80000000", LOG_DEVICE_ERROR, 1 },
	{ "vmxnet3", "rq[1] error 0x80000000", LOG_RX_FAULT, NONE },
	{ "hv_netvsc", "Unable to send packet pages 2 len 90, ret -22", LOG_ERROR, NONE },
	{ "hv_netvsc", "Data path switched to VF: enP1s1", LOG_OTHER, NONE },
	{ "virtio_net",
	  "TX timeout on queue: 1, sq: output.1, vq: 0x3, name: output.1, 5000000 usecs ago",
	  LOG_HANG, 1 },
	{ "virtio_net", "output.0:id 5 is not a head!", LOG_DEVICE_ERROR, NONE },
	{ "bnx2x", "Indicating link is down due to Tx-timeout", LOG_HANG_AND_RESET, NONE },
	{ "bnx2x", "timeout waiting for queue[6]: txdata->tx_pkt_prod(9) != txdata->tx_pkt_cons(2)",
	  LOG_HANG, 6 },
	{ "bnx2x", "begin crash dump -----------------", LOG_ERROR, NONE },
	{ "ibmvnic", "Adapter is resetting, skip timeout reset", LOG_HANG, NONE },
	{ "ibmvnic", "Reset failed to enable interrupts. rc=-5", LOG_RESET_FAILED, NONE },
	{ "ibmvnic", "Reset couldn't initialize crq. rc=-5", LOG_RESET_FAILED, NONE },
	{ "ibmvnic", "Backing device failover detected", LOG_RESET, NONE },
	{ "qeth", "A recovery process has been started for the device", LOG_RESET, NONE },
	{ "qeth", "Device successfully recovered!", LOG_RESET_DONE, NONE },
	{ "qeth", "The qeth device driver failed to recover an error on the device",
	  LOG_RESET_FAILED, NONE },
	{ "qeth", "The link for interface eth0 on CHPID 0x2 failed", LOG_LINK_DOWN, NONE },
	{ "qeth", "The link for eth0 on CHPID 0x2 has been restored", LOG_LINK_UP, NONE },
	{ "sfc", "TX stuck with port_enabled=1: resetting channels", LOG_HANG, NONE },
	{ "sfc", "resetting (RECOVER_OR_ALL)", LOG_RESET, NONE },
	{ "gve", "Timeout on tx queue, 4", LOG_HANG, 4 },
	{ "acme", "Tx timeout, resetting", LOG_HANG_AND_RESET, NONE },
	{ "acme", "PHY reset counter is 3", LOG_OTHER, NONE },
};

TEST(drivers_know_their_log_lines)
{
	BOOT();
	for (size_t i = 0; i < COUNT_OF(lines); i++) {
		const char *text =
			text_of("%s 0000:00:03.0 eth0: %s", lines[i].driver, lines[i].text);
		int32_t queue = NONE;
		enum log_kind kind = driver_log_kind(
			&(struct net_device){ .driver = lines[i].driver }, text, &queue);

		assert_string_equal(text_of("%s: %d %d", text, kind, queue),
				    text_of("%s: %d %d", text, lines[i].kind, lines[i].queue));
	}
}
