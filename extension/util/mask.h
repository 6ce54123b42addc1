// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The stand-ins of `mask`. Each follows from the key and the value alone. A name is replaced as it
 * leaves the dump. An address is replaced as it leaves the command, because routes and rules must
 * be tried on the real one.
 */
#pragma once

#include "util/intern.h"
#include "util/out.h"
#include "util/siphash.h"

#define MAC_SIZE 6

struct mask {
	struct scope *scope;
	uint8_t key[SIPHASH_KEY_SIZE];
	/* "STAND-IN VALUE" for each that was given out. */
	struct intern_table pairs;
	/* Versions that look like an address. */
	struct lines kept;
	struct intern_table addresses;
	VEC(const uint8_t *) masked_addresses;
};

/* These return `name` itself if it or `mask` is NULL. `kind` begins the stand-in. */
const char *mask_name(struct mask *mask, const char *kind, const char *name);
/* An address is left as it is, to be replaced with the others. */
const char *mask_host(struct mask *mask, const char *name);
/* The kernel's own threads keep their names. */
const char *mask_program(struct mask *mask, const char *name);
/* A table, chain or set. Those that every firewall has keep their names. */
const char *mask_firewall_name(struct mask *mask, const char *kind, const char *name);
/* A mount point, or a source such as server:/export or //server/share. */
const char *mask_path(struct mask *mask, const char *name);

/* In place. `size` is 4, 16 or MAC_SIZE. Two IP addresses share as many leading bits as before. */
void mask_address(struct mask *mask, uint8_t *bytes, size_t size);

/* From now on, a version such as 1.2.3.4 is not taken for an address. Each may be NULL. */
void mask_keep_version(struct mask *mask, const char *version);
/* Output that reaches `out` with all its addresses replaced; or `out` itself, with no mask. */
struct out *mask_text_open(struct mask *mask, struct out *out);
/* Passes on the rest. */
void mask_text_close(struct out *masking, struct out *out);
void mask_text_into(struct mask *mask, const char *text, struct out *out);
/* In place, for names such as enx525400000001 among other bytes. */
void mask_device_names(struct mask *mask, char *bytes, size_t size);
