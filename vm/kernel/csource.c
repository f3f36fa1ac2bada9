// SPDX-License-Identifier: GPL-2.0
/*
 * No preprocessor runs, so both sides of an #if are read, and their braces need not
 * pair up. But in the kernel's style, only a definition ends with a brace in column 0.
 */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "util/file.h"
#include "util/spawn.h"
#include "vm/kernel/csource.h"

const char *const rdma_directories[] = {
	"drivers/infiniband",
	"drivers/block/rnbd",
	"drivers/nvme",
	"net/rds",
	"net/smc",
	"net/sunrpc/xprtrdma",
	NULL,
};

/*
 * struct reader - the definition that is being read
 * @name: so far
 * @last: the latest identifier
 * @depth: of braces, and @nesting of parentheses and brackets
 * @is_named: @name is final
 */
struct reader {
	struct definitions *definitions;
	struct buf tokens;
	char *name;
	char *last;
	int depth;
	int nesting;
	bool is_named;
	bool is_function;
};

/* Spaces and comments. In a macro, it stops at the end of the line. */
static const char *skip_blank(const char *at, bool in_macro)
{
	for (;;) {
		if (skip_prefix(at, "/*"))
			at = strstr(at + 2, "*/") ? strstr(at + 2, "*/") + 2 :
						    strchr(at, '\0');
		else if (skip_prefix(at, "//"))
			at = strchrnul(at, '\n');
		else if (skip_prefix(at, "\\\n"))
			at += 2;
		else if (isspace((unsigned char)*at) &&
			 (*at != '\n' || !in_macro))
			at++;
		else
			return at;
	}
}

static const char *token_end(const char *at)
{
	const char *end = at + 1;

	if (is_name_char(*at)) {
		while (is_name_char(*end))
			end++;
	} else if (*at == '"' || *at == '\'') {
		while (*end && *end != *at && *end != '\n')
			end += *end == '\\' && end[1] ? 2 : 1;
		end += *end == *at;
	}
	return end;
}

/* Returns the end of the directive at @at. */
static const char *read_directive(struct reader *reader, const char *at)
{
	__autobuf struct buf tokens = {};
	const char *name;

	for (; *at && *at != '\n'; at = skip_blank(token_end(at), true))
		buf_printf(&tokens, " %.*s", (int)(token_end(at) - at), at);
	buf_puts(&tokens, " ");
	name = skip_prefix(tokens.data, " # define ");
	if (name)
		*vec_push(reader->definitions) = (struct definition){
			DEFINES_MACRO,
			xstrndup(name, strcspn(name, " ")),
			xstrdup(tokens.data),
		};
	if (reader->tokens.len)
		buf_puts(&reader->tokens, tokens.data);
	return at;
}

static void finish(struct reader *reader)
{
	struct definitions *definitions = reader->definitions;

	buf_puts(&reader->tokens, " ");
	if (reader->is_named)
		*vec_push(definitions) = (struct definition){
			reader->is_function ? DEFINES_FUNCTION : DEFINES_DATA,
			take_over(&reader->name),
			buf_take(&reader->tokens),
		};
	buf_free(&reader->tokens);
	free(reader->name);
	free(reader->last);
	*reader = (struct reader){ definitions };
}

static bool is_annotation(const char *name)
{
	static const char *const annotations[] = {
		"__acquires", "__releases", "__must_hold", "__attribute__",
		"__printf",   "__aligned",  "__cond_*",
	};

	return matches_any(annotations, name);
}

/* A function's name is before its last parenthesis, and other names before "=" or "{". */
static void look_for_name(struct reader *reader, char c)
{
	if (!reader->last || reader->is_named)
		return;
	if (c == '(' && !is_annotation(reader->last))
		replace_text(&reader->name, reader->last);
	reader->is_function = c == '{' && reader->name;
	if (c == '=' || (c == '{' && !reader->name))
		replace_text(&reader->name, reader->last);
	reader->is_named = c == '=' || c == '{';
}

static void take_token(struct reader *reader, const char *at, bool starts_line)
{
	int len = (int)(token_end(at) - at);
	bool is_outside = !reader->depth && !reader->nesting;

	buf_printf(&reader->tokens, " %.*s", len, at);
	if (is_outside && is_name_char(*at)) {
		free(reader->last);
		reader->last = xstrndup(at, len);
	} else if (is_outside) {
		look_for_name(reader, *at);
	}
	reader->nesting +=
		!!strchr("([", *at) - (strchr(")]", *at) && reader->nesting);
	reader->depth += (*at == '{') - (*at == '}' && reader->depth);
	if (*at == '}' && starts_line) {
		reader->depth = 0;
		reader->nesting = 0;
	}
	if (!reader->depth && !reader->nesting &&
	    (*at == ';' || (*at == '}' && reader->is_function)))
		finish(reader);
}

bool file_is_of_stack(const char *file)
{
	for (const char *const *dir = rdma_directories; *dir; dir++)
		if (path_is_under(file, *dir))
			return !strstr(file, "..");
	return false;
}

void definitions_read(struct definitions *definitions, const char *text)
{
	struct reader reader = { definitions };

	for (const char *at = text; *(at = skip_blank(at, false));) {
		if (*at == '#') {
			at = read_directive(&reader, at);
			continue;
		}
		take_token(&reader, at, at > text && at[-1] == '\n');
		at = token_end(at);
	}
	finish(&reader);
}

bool definition_mentions(const struct definition *definition, const char *name)
{
	__autofree char *token = xasprintf(" %s ", name);

	return strstr(definition->tokens, token);
}

void definitions_callees(const struct definitions *definitions,
			 const char *function, const struct strv *names,
			 struct strv *callees)
{
	vec_for_each(caller, definitions) {
		if (caller->kind != DEFINES_FUNCTION ||
		    !streq(caller->name, function))
			continue;
		strv_for_each(name, names)
			if (!streq(*name, function) &&
			    definition_mentions(caller, *name))
				strv_add_unique(callees, *name);
	}
}

void definitions_sharers(const struct definitions *definitions,
			 const char *tokens, const char *mark,
			 struct strv *sharers)
{
	for (const char *at = tokens; (at = strstr(at, mark)); at++) {
		size_t len = strlen(mark) + strcspn(at + strlen(mark), " ");
		__autofree char *thing = xstrndup(at + 1, len - 1);
		__autostrv struct strv users = {};

		vec_for_each(function, definitions)
			if (function->kind == DEFINES_FUNCTION &&
			    definition_mentions(function, thing))
				strv_add(&users, function->name);
		if (users.n <= MAX_USERS)
			strv_add_all(sharers, &users);
	}
}

void definitions_free(struct definitions *definitions)
{
	vec_for_each(definition, definitions) {
		free(definition->name);
		free(definition->tokens);
	}
	free(definitions->v);
	*definitions = (struct definitions){};
}

void find_definitions(struct pairs *files, const char *source,
		      const struct strv *functions)
{
	__autofree char *names = strv_join(functions, "|");
	__autostrv struct strv lines = {};
	__autostrv struct strv argv = {};
	__autobuf struct buf found = {};

	if (!functions->n)
		return;
	add_args(&argv, ARGV("grep", "-rsoP", "--include=*.c"));
	strv_addf(&argv, "^(\\w[^(;]*[ *])?\\K(%s)(?=\\()", names);
	add_args(&argv, rdma_directories);
	command_run(&(struct command){ (const char *const *)argv.v, source,
				       &found });
	strv_split(&lines, buf_str(&found), "\n");
	strv_for_each(line, &lines) {
		char *name = strrchr(*line, ':');

		if (!name)
			continue;
		*name++ = '\0';
		pairs_set(files, name, *line);
	}
}
