// SPDX-License-Identifier: GPL-2.0-or-later
#include "netfilter/xt_build.h"

#include "netdev/tables.h"

struct xt_build xt_begin(struct snapshot *snapshot, const char *type, uint64_t extension,
			 uint64_t data, struct nf_rule *rule)
{
	struct target *target = snapshot->target;
	/* A ruleset uses a few extensions many times. */
	struct xt_build *kept = map_get(&snapshot->xt_extensions, extension);

	if (!kept) {
		struct object read =
			module_object(target, "x_tables", "xt_check_match", type, extension);
		const char *name = object_text(object_get(read, "name"));

		kept = scope_new(target->scope, struct xt_build);
		*kept = (struct xt_build){
			target,
			.name = name ? name
				     : scope_printf(target->scope, "? (%s)",
						    read.type ? "damaged"
							      : format_missing_types(target->scope,
										     "x_tables")),
			.revision = object_read(read, "revision").value,
			.is_ipv6 = object_read(read, "family").value == FAMILY_IPV6
		};
		map_put(target->scope, &snapshot->xt_extensions, extension, kept);
	}

	struct xt_build build = *kept;

	build.rule = rule;
	build.data = data;
	return build;
}

bool xt_copy(const struct xt_build *build, void *info, size_t size)
{
	return !build->target->swap && build->target->word_size == sizeof(long) &&
	       target_read(build->target, build->data, info, size);
}

struct nf_expr *xt_add(const struct xt_build *build, struct nf_expr expr)
{
	expr.text = expr.text ? expr.text : "";
	return nf_add(build->target->scope, build->rule, expr);
}

void xt_load(const struct xt_build *build, enum nf_field field, uint16_t offset, uint8_t length,
	     uint8_t into)
{
	xt_add(build, (struct nf_expr){ OP_LOAD, field, .destination = into, .length = length,
					.offset = offset });
}

void xt_mask(const struct xt_build *build, uint8_t in, uint32_t mask, uint32_t flipped)
{
	struct nf_expr *expr = xt_add(build, (struct nf_expr){ OP_BITWISE, .source = in,
							       .destination = in, .length = 4 });

	nf_store(build->target, expr->first, mask);
	nf_store(build->target, expr->second, flipped);
}

void xt_compare(const struct xt_build *build, const void *mask, const void *first, const void *last,
		uint8_t length, bool inverted, const char *text)
{
	if (mask)
		memcpy(xt_add(build,
			      (struct nf_expr){ OP_BITWISE, .source = NF_DATA_REGISTER,
						.destination = NF_DATA_REGISTER, .length = length })
			       ->first,
		       mask, length);

	struct nf_expr *expr = xt_add(
		build, (struct nf_expr){ OP_COMPARE, .source = NF_DATA_REGISTER, .length = length,
					 .inverted = inverted,
					 .text = inverted ? xt_text(build, "! %s", text) : text });

	memcpy(expr->first, first, length);
	memcpy(expr->second, last, length);
}

void xt_test_bits(const struct xt_build *build, enum nf_field field, uint32_t mask, uint32_t value,
		  bool inverted, const char *text)
{
	xt_load(build, field, 0, 4, NF_DATA_REGISTER);
	xt_compare(build, &mask, &value, &value, 4, inverted, text);
}
