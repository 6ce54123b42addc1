// SPDX-License-Identifier: GPL-2.0-or-later
#include "target/types.h"

#include <stdio.h>

#include "target/btf.h"
#include "target/list.h"

#define MAX_MODULES 100000
#define MAX_BTF_SIZE ((uint64_t)64 << 20)
#define MAX_PATH 256

struct module_btf {
	const char *name;
	uint64_t address; /* of its struct btf; 0 once it has been read */
	const struct btf *btf;
};

struct type_index {
	const struct btf *kernel;
	bool modules_listed;
	VEC(struct module_btf) modules;
	struct intern_table modules_loaded;
	struct type *roots;
	/* Sizes and enumerators. The ids of the questions index the answers. */
	struct intern_table questions;
	VEC(struct maybe) answers;
};

static const struct btf *read_btf(struct target *target, uint64_t address, uint64_t size,
				  const struct btf *base)
{
	struct scope *scope = target->learned->scope;

	if (!address || !size || size > MAX_BTF_SIZE)
		return NULL;

	void *data = scope_resize(scope, NULL, size, 1);

	return target_read(target, address, data, size)
		       ? btf_open(scope, data, size, base, target->word_size)
		       : NULL;
}

static struct type_index *index_of(struct target *target)
{
	struct learned *learned = target->learned;

	if (!learned->types) {
		uint64_t start = target_symbol(target, "__start_BTF").value;
		uint64_t stop = start ? target_symbol(target, "__stop_BTF").value : 0;
		const struct btf *kernel = read_btf(target, start, stop - start, NULL);

		learned->types = scope_new(learned->scope, struct type_index);
		learned->types->kernel = kernel;
	}
	return learned->types;
}

/* The rows of layout.def are looked up through this file, so it finds its own few members itself.
 */
static struct member own_member(const struct type_index *index, const char *path)
{
	struct shape shape = { 0 };

	if (btf_describe(index->kernel, path, NULL, &shape) != BTF_FOUND)
		return (struct member){ 0 };
	return (struct member){ (size_t)(shape.bit_offset / 8), shape.size };
}

static uint64_t read_own_member(struct target *target, uint64_t base, const char *path)
{
	struct member member = own_member(target->learned->types, path);

	return base ? target_uint(target, base + member.offset, member.size).value : 0;
}

static void list_modules(struct target *target, struct type_index *index)
{
	struct scope *scope = target->learned->scope;
	struct member link = own_member(index, "btf_module.list");
	struct member name = own_member(index, "btf.name");
	struct addresses entries = { 0 };

	index->modules.count = 0;
	if (link.size && name.size)
		list_collect_at(target, target_symbol(target, "btf_modules").value, link.offset,
				MAX_MODULES, &entries);
	vec_each(entry, &entries) {
		uint64_t btf = read_own_member(target, *entry, "btf_module.btf");
		const char *text = btf ? target_string(target, btf + name.offset, name.size) : NULL;
		struct module_btf module = { scope_printf(scope, "%s", text ? text : ""), btf,
					     NULL };

		*vec_push(scope, &index->modules) = module;
	}
	index->modules_listed = !target->cancelled;
}

static const struct btf *own_btf(struct target *target, struct type_index *index, const char *name)
{
	if (!index->modules_listed)
		list_modules(target, index);
	vec_each(module, &index->modules) {
		if (!same_text(module->name, name))
			continue;
		if (module->address)
			module->btf = read_btf(
				target, read_own_member(target, module->address, "btf.data"),
				read_own_member(target, module->address, "btf.data_size"),
				index->kernel);
		module->address = 0;
		return module->btf;
	}
	return NULL;
}

bool module_has_btf(struct target *target, const char *name)
{
	struct type_index *index = index_of(target);

	if (!index->modules_listed)
		list_modules(target, index);
	vec_each(module, &index->modules)
		if (same_text(module->name, name))
			return true;
	return false;
}

static void load_debug_info(struct target *target, struct type_index *index, const char *module)
{
	if (!target->ops->load_module ||
	    intern_find(&index->modules_loaded, module, strlen(module)))
		return;
	intern(target->learned->scope, &index->modules_loaded, module, strlen(module));
	target->has_module_debug_info |= target->ops->load_module(target->context, module);
}

/* The module's own BTF if it has some, and else the kernel's, for it may be built in. */
static const struct btf *btf_for(struct target *target, const char *name)
{
	struct type_index *index = index_of(target);
	const struct btf *own = name && index->kernel ? own_btf(target, index, name) : NULL;

	if (name && !own)
		load_debug_info(target, index, name);
	return own ? own : index->kernel;
}

/* gdb takes long to find that it does not know a name, so it is asked only if it may know more. */
static bool worth_asking(struct target *target, const char *module, const struct btf *btf,
			 enum btf_answer answer)
{
	/* gdb takes long over each name. What an interrupted command learned is not kept. */
	if (answer != BTF_FOUND && target_cancelled(target))
		return false;
	if (!btf || answer == BTF_AMBIGUOUS)
		return true;
	if (answer == BTF_NO_MEMBER && (!module || btf != index_of(target)->kernel))
		return false;
	return answer != BTF_FOUND && target->has_module_debug_info;
}

bool type_place(struct target *target, const char *module, const char *type, const char *name,
		struct member *member)
{
	const struct btf *btf = btf_for(target, module);
	char path[MAX_PATH];
	struct shape shape = { 0 };

	snprintf(path, sizeof(path), "%s.%s", type, name);

	enum btf_answer answer = btf_describe(btf, path, NULL, &shape);

	if (worth_asking(target, module, btf, answer))
		return target->ops->member(target->context, type, name, member);
	*member = (struct member){ (size_t)(shape.bit_offset / 8), shape.size };
	return answer == BTF_FOUND;
}

static bool describe(struct target *target, const struct type_home *home, const char *path,
		     struct shape *shape)
{
	return !target_cancelled(target) &&
	       target->ops->describe(target->context, target->scope, home, path, shape);
}

static bool has_marker(struct target *target, const struct type *root)
{
	struct shape shape;

	return !root->home.marker ||
	       describe(target, &root->home,
			scope_printf(target->scope, "%s.%s", root->path, root->home.marker),
			&shape);
}

static const char *keep_text(struct target *target, const char *text)
{
	return text ? scope_printf(target->learned->scope, "%s", text) : NULL;
}

static bool same_or_none(const char *a, const char *b)
{
	return a == b || same_text(a, b);
}

struct type *type_find(struct target *target, const struct type_home *home, const char *name)
{
	struct type_index *index = index_of(target);
	struct type *root = index->roots;

	while (root &&
	       !(same_text(root->path, name) && same_or_none(root->home.module, home->module) &&
		 same_or_none(root->home.marker, home->marker)))
		root = root->next;
	if (root)
		return root->exists ? root : NULL;
	root = scope_new(target->learned->scope, struct type);
	root->home = (struct type_home){ keep_text(target, home->module),
					 keep_text(target, home->marker), home->code };
	root->path = keep_text(target, name);
	root->btf = btf_for(target, home->module);

	enum btf_answer answer = btf_describe(root->btf, name, home->marker, &root->shape);

	root->exists = answer == BTF_FOUND;
	if (worth_asking(target, home->module, root->btf, answer)) {
		root->btf = NULL;
		root->exists =
			describe(target, home, name, &root->shape) && has_marker(target, root);
	}
	root->next = index->roots;
	index->roots = root;
	return root->exists ? root : NULL;
}

/* An empty name stands for the element. */
static struct type *child_of(struct target *target, struct type *parent, const char *name,
			     size_t length)
{
	struct scope *scope = target->learned->scope;
	struct type *child = parent->children;

	while (child && (strncmp(child->step, name, length) != 0 || child->step[length]))
		child = child->next;
	if (child)
		return child->exists ? child : NULL;
	child = scope_new(scope, struct type);
	child->home = parent->home;
	child->btf = parent->btf;
	child->step = scope_printf(scope, "%.*s", (int)length, name);
	child->path = scope_printf(scope, "%s%s%s", parent->path, length ? "." : "[]", child->step);
	child->exists = child->btf ? btf_describe(child->btf, child->path, child->home.marker,
						  &child->shape) == BTF_FOUND
				   : describe(target, &child->home, child->path, &child->shape);
	child->next = parent->children;
	parent->children = child;
	return child->exists ? child : NULL;
}

struct type *type_member(struct target *target, struct type *parent, const char *name,
			 size_t length)
{
	return parent && parent->shape.kind == SHAPE_STRUCT && length
		       ? child_of(target, parent, name, length)
		       : NULL;
}

struct type *type_element(struct target *target, struct type *parent)
{
	return parent && (parent->shape.kind == SHAPE_POINTER || parent->shape.kind == SHAPE_ARRAY)
		       ? child_of(target, parent, "", 0)
		       : NULL;
}

const char *type_module(struct target *target, const struct type *type)
{
	return type && type->btf && type->btf != index_of(target)->kernel ? type->home.module
									  : NULL;
}

/* `btf` is NULL to go by debug info alone. */
typedef struct maybe asker(struct target *target, const struct type_home *home,
			   const struct btf *btf, const char *name);

static struct maybe ask_enumerator(struct target *target, const struct type_home *home,
				   const struct btf *btf, const char *name)
{
	int64_t value = 0;
	enum btf_answer answer = btf_enumerator(btf, name, &value);
	bool found = worth_asking(target, home->module, btf, answer)
			     ? target->ops->enumerator(target->context, home, name, &value)
			     : answer == BTF_FOUND;

	return found ? known((uint64_t)value) : UNKNOWN;
}

static struct maybe ask_size(struct target *target, const struct type_home *home,
			     const struct btf *btf, const char *name)
{
	struct shape shape = { 0 };
	enum btf_answer answer = btf_describe(btf, name, NULL, &shape);
	bool found = worth_asking(target, home->module, btf, answer)
			     ? target->ops->type_size(target->context, name, &shape.size)
			     : answer == BTF_FOUND;

	return found ? known(shape.size) : UNKNOWN;
}

static struct maybe ask_once(struct target *target, asker *ask, const struct type_home *home,
			     const struct btf *btf, const char *name)
{
	struct type_index *index = index_of(target);
	struct scope *scope = target->learned->scope;
	char question[MAX_PATH];

	snprintf(question, sizeof(question), "%d%d %s %s", ask == ask_size, btf != NULL,
		 home->module ? home->module : "", name);

	uint32_t id = intern_find(&index->questions, question, strlen(question));

	if (!id) {
		struct maybe answer = ask(target, home, btf, name);

		id = intern(scope, &index->questions, question, strlen(question));
		*vec_reach(scope, &index->answers, id) = answer;
	}
	return index->answers.items[id];
}

struct maybe type_enumerator(struct target *target, const struct type *type, const char *name)
{
	return type ? ask_once(target, ask_enumerator, &type->home, type->btf, name) : UNKNOWN;
}

struct maybe target_module_enumerator(struct target *target, const char *module, const char *name)
{
	return ask_once(target, ask_enumerator, &(struct type_home){ .module = module },
			btf_for(target, module), name);
}

size_t target_module_type_size(struct target *target, const char *module, const char *type)
{
	return ask_once(target, ask_size, &(struct type_home){ .module = module },
			btf_for(target, module), type)
		.value;
}
