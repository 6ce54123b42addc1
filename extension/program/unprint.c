// SPDX-License-Identifier: GPL-2.0-or-later
#define _GNU_SOURCE
#include "program/unprint.h"

#include <ctype.h>

#include "export/dat_pages.h"
#include "program/process.h"

#define FUNCTIONS_START UINT64_C(0xf0000000)
#define FUNCTION_SPAN UINT64_C(0x10000)
#define MAX_FUNCTIONS 4000
#define MAX_LITERAL 128

static bool fits(const struct tep_format_field *field, size_t size)
{
	return field->offset >= 0 && (size_t)field->offset + size <= MAX_UNPRINTED;
}

void unprint_store(struct unprinter *unprinter, const struct tep_format_field *field,
		   uint64_t value)
{
	if (field && is_integer_size((size_t)field->size) && fits(field, (size_t)field->size))
		dat_store(unprinter->record + field->offset, (size_t)field->size, value,
			  tep_is_file_bigendian(unprinter->tep));
}

/* "name+0x1c/0x90 [module]" */
static uint64_t address_of_function(struct unprinter *unprinter, const char *text)
{
	size_t known = unprinter->functions.by_id.count, length = strcspn(text, "+ ");
	uint32_t id = intern(&program_scope, &unprinter->functions, text, length);
	uint64_t start = FUNCTIONS_START + id * FUNCTION_SPAN;

	if (id > MAX_FUNCTIONS)
		return 0;
	if (id > known) {
		tep_register_function(unprinter->tep, text_of("%.*s", (int)length, text), start,
				      NULL);
		/* The library takes a function to end where the next begins. */
		tep_register_function(unprinter->tep, "?", start + FUNCTION_SPAN - 1, NULL);
	}
	return start +
	       (text[length] == '+' ? strtoull(text + length, NULL, 16) % (FUNCTION_SPAN - 1) : 0);
}

static void store_text(struct unprinter *unprinter, const struct tep_format_field *field,
		       const char *text)
{
	size_t size = strlen(text) + 1;

	if (!(field->flags & TEP_FIELD_IS_DYNAMIC)) {
		size = field->size ? min_u64(size, (size_t)field->size) : size;
		if (fits(field, size)) {
			memcpy(unprinter->record + field->offset, text, size);
			unprinter->size =
				(uint32_t)max_u64(unprinter->size, (size_t)field->offset + size);
		}
	} else if (unprinter->size + size <= MAX_UNPRINTED) {
		uint32_t from =
			starts_with(field->type, "__rel_loc") ? (uint32_t)field->offset + 4 : 0;

		memcpy(unprinter->record + unprinter->size, text, size);
		unprint_store(unprinter, field, size << 16 | (unprinter->size - from));
		unprinter->size += (uint32_t)size;
	}
}

static struct tep_format_field *field_of(struct tep_event *event,
					 const struct tep_print_arg *argument)
{
	while (argument && argument->type == TEP_PRINT_TYPE)
		argument = argument->typecast.item;
	if (argument && argument->type == TEP_PRINT_STRING)
		return tep_find_field(event, argument->string.string);
	return argument && argument->type == TEP_PRINT_FIELD
		       ? tep_find_field(event, argument->field.name)
		       : NULL;
}

static uint64_t number_of(struct unprinter *unprinter, char conversion, const char *text)
{
	bool is_hex = strchr("xXp", conversion);

	/* %ps and %pS print a function, and a null pointer may be a word in brackets. */
	if (is_hex && text[strspn(text, "0123456789abcdefx ")] && *text != '(')
		return address_of_function(unprinter, text);
	return strtoull(text, NULL, is_hex ? 16 : conversion == 's' ? 0 : 10);
}

static void take_value(struct unprinter *unprinter, struct tep_event *event,
		       const struct tep_print_arg *argument, char conversion, const char *text)
{
	const struct tep_format_field *field = field_of(event, argument);
	uint64_t value = number_of(unprinter, conversion, text);

	if (field && conversion == 's')
		return store_text(unprinter, field, text);
	if (argument->type == TEP_PRINT_SYMBOL) {
		field = field_of(event, argument->symbol.field);
		for (const struct tep_print_flag_sym *name = argument->symbol.symbols; name;
		     name = name->next)
			if (same_text(name->str, text) && isdigit((unsigned char)*name->value))
				value = strtoull(name->value, NULL, 0);
		/* softirq_entry prints its vector twice, and the number comes first. */
		if (!value)
			return;
	}
	if (argument->type != TEP_PRINT_OP)
		return unprint_store(unprinter, field, value);

	const struct tep_print_arg *right = argument->op.right;

	field = field_of(event, argument->op.left);
	if (same_text(argument->op.op, "?") && right->type == TEP_PRINT_OP &&
	    right->op.left->type == TEP_PRINT_ATOM)
		unprint_store(unprinter, field, same_text(right->op.left->atom.atom, text));
}

/* Copies the format's text up to its next conversion, and returns where that starts. */
static const char *take_literal(const char *format, char *literal)
{
	size_t length = 0;

	for (; *format && (*format != '%' || format[1] == '%') && length < MAX_LITERAL - 1;
	     format++) {
		format += (*format == '%' || *format == '\\') && format[1];
		literal[length++] = *format;
	}
	literal[length] = '\0';
	return format;
}

bool unprint(struct unprinter *unprinter, struct tep_event *event, const char *text)
{
	const struct tep_print_arg *argument = event->print_fmt.args;
	const char *format = event->print_fmt.format;
	char literal[MAX_LITERAL], value[MAX_UNPRINTED];

	unprinter->size = 0;
	for (const struct tep_format_field *field = event->format.fields; field;
	     field = field->next)
		unprinter->size =
			(uint32_t)max_u64(unprinter->size, (uint32_t)(field->offset + field->size));
	if (!format || unprinter->size > MAX_UNPRINTED)
		return false;
	memset(unprinter->record, 0, sizeof(unprinter->record));
	format = take_literal(format, literal);
	if (!starts_with(text, literal))
		return false;
	for (text += strlen(literal); *format == '%'; argument = argument->next) {
		format += 1 + strspn(format + 1, "#-+ 0123456789.lLhzjt");

		char conversion = *format;

		if (!argument || !conversion)
			return false;
		for (format++; conversion == 'p' && isalnum((unsigned char)*format);)
			format++;
		format = take_literal(format, literal);

		const char *end = *literal ? strstr(text, literal) : text + strlen(text);

		if (!end || end - text >= MAX_UNPRINTED)
			return false;
		*(char *)mempcpy(value, text, (size_t)(end - text)) = '\0';
		take_value(unprinter, event, argument, conversion, value);
		text = end + strlen(literal);
	}
	unprinter->size = (unprinter->size + 3) & ~3U;
	return true;
}
