/* SPDX-License-Identifier: GPL-2.0 */
/* Applying patches without writing to the tree that they are for. */
#ifndef RXERACE_PATCH_H
#define RXERACE_PATCH_H

#include "util/util.h"

/*
 * struct overlay - what a series of patches makes of a source tree
 * @id: a hash of the result; "" if there are no patches
 * @dir: holds the new text of each of @files, but for those that were deleted
 */
struct overlay {
	char *id;
	char *dir;
	struct strv files;
};

/*
 * enum patch_result - how an attempt to apply patches ended
 * @PATCH_REFUSED: one cannot be read, is no diff, or does not fit this source
 * @PATCH_UNTRIED: something else failed, which says nothing of the patches
 */
enum patch_result {
	PATCH_APPLIED,
	PATCH_REFUSED,
	PATCH_UNTRIED,
};

/* Reports its failure. A patch that does not apply is shown with its hunk. */
enum patch_result overlay_make(struct overlay *overlay, const char *source,
			       const struct strv *patches);
/* Appends the diff that takes @fixes out of @source with the overlay @base. */
enum patch_result overlay_revert(struct buf *diff, const char *source,
				 const struct overlay *base,
				 const struct strv *fixes);
/* Where @file is to be read. Caller frees. */
char *overlay_path(const struct overlay *overlay, const char *source,
		   const char *file);
void overlay_free(struct overlay *overlay);

/* Appends the paths that a diff touches, less their first @strip components. */
int patch_files(const char *name, const char *text, int strip,
		struct strv *files);

#endif
