// SPDX-License-Identifier: GPL-2.0
/*
 * Once kbuild has made NAME, it writes the command to .NAME.cmd, with the
 * source and headers if a compiler read them. We call that file the recipe.
 */
#include <stdlib.h>
#include <string.h>

#include "util/file.h"
#include "vm/kernel/stale.h"
#include "vm/kernel/tree.h"

#define SECOND 1000000000LL
/* kbuild goes on changing an object for a moment after it writes the recipe. */
#define LAST_MOMENTS (10 * SECOND)

struct product {
	char *name;
	int64_t made;
	int64_t recorded;
};

struct products {
	VEC(struct product) all;
};

int64_t modified_at(const struct stat *info)
{
	return info->st_mtim.tv_sec * SECOND + info->st_mtim.tv_nsec;
}

int64_t path_modified_at(const char *path)
{
	struct stat info;

	return lstat(path, &info) ? 0 : modified_at(&info);
}

static char *recipe_of(const char *objects, const char *name)
{
	const char *base = base_name(name);

	return xasprintf("%s/%.*s.%s.cmd", objects, (int)(base - name), name,
			 base);
}

/* Each file that has a recipe, and each object even if it has none. */
static void find_products(struct products *products, const char *objects,
			  const char *subdir)
{
	__autofree char *dir = tree_join(objects, subdir);
	__autostrv struct strv names = {};

	list_directory(&names, dir, "");
	strv_for_each(base, &names) {
		__autofree char *name = tree_join(subdir, *base);
		__autofree char *path = tree_join(objects, name);
		__autofree char *recipe = recipe_of(objects, name);
		int64_t recorded = path_modified_at(recipe);
		struct stat info;

		if (lstat(path, &info))
			continue;
		if (S_ISDIR(info.st_mode))
			find_products(products, objects, name);
		else if (recorded || ends_with(name, ".o"))
			*vec_push(&products->all) = (struct product){
				xstrdup(name), modified_at(&info), recorded
			};
	}
}

static void free_products(struct products *products)
{
	vec_for_each(product, &products->all)
		free(product->name);
	free(products->all.v);
}

static int remove_product(const char *objects, const char *name)
{
	__autofree char *path = tree_join(objects, name);
	__autofree char *recipe = recipe_of(objects, name);

	return remove_tree(path) ?: remove_tree(recipe);
}

/*
 * An object outlives its source, and make links it. A new header may hide one
 * of the same name further along the include path, and make does not look.
 */
static bool mentions_any(char *recipe, const struct strv *names)
{
	const char *word;

	while (names->n && (word = strsep(&recipe, " \t\n;")))
		if (*word && set_has(names, base_name(word)))
			return true;
	return false;
}

static bool is_affected(const char *objects, const char *name,
			const struct changes *changes)
{
	__autofree char *path = recipe_of(objects, name);
	__autofree char *dir = dir_name(name);
	__autobuf struct buf recipe = {};

	if (try_read_file(path, &recipe) || !recipe.len)
		return false;
	/* What is linked or generated outlives its rule in the same way. */
	if (strv_has(&changes->rules, dir) && !strstr(recipe.data, "\nsource_"))
		return true;
	return mentions_any(recipe.data, &changes->names);
}

int stale_remove_changed(const char *objects, struct changes *changes)
{
	__cleanup(free_products) struct products products = {};

	if (!changes->names.n && !changes->rules.n)
		return 0;
	strv_sort(&changes->names);
	find_products(&products, objects, "");
	vec_for_each(product, &products.all)
		if (is_affected(objects, product->name, changes) &&
		    remove_product(objects, product->name))
			return -1;
	return 0;
}

/* The rest stays, so that a long build goes on from where it was stopped. */
int stale_remove_unfinished(const char *objects, int64_t start)
{
	__cleanup(free_products) struct products products = {};
	int64_t end = 0;

	find_products(&products, objects, "");
	vec_for_each(product, &products.all)
		if (product->recorded > end)
			end = product->recorded;
	vec_for_each(product, &products.all)
		if (product->made >= start &&
		    (product->made > product->recorded ||
		     product->recorded > end - LAST_MOMENTS) &&
		    remove_product(objects, product->name))
			return -1;
	return 0;
}

void changes_free(struct changes *changes)
{
	strv_free(&changes->names);
	strv_free(&changes->rules);
}
