/* SPDX-License-Identifier: GPL-2.0 */
/* What the parts of the scenario parser share. */
#ifndef RXERACE_PARSER_H
#define RXERACE_PARSER_H

#include "scenario/scenario.h"

#define DEFAULT_PROCESS 1

/*
 * struct word - one word of a line
 * @quoted: it starts with a quote, so it is no keyword, option or arrow
 * @has_quotes: some part of it is quoted
 * @is_joined: an arrow with no space before it
 */
struct word {
	char *text;
	bool quoted;
	bool has_quotes;
	bool is_joined;
};

/*
 * struct parser - the state of one parse
 * @words: the current line
 * @next: the first of them that has not been consumed
 * @end: where the part being parsed stops
 * @comment_hides_arrow: a '#' cut a word short, and an arrow comes after it
 * @doubt: what looks wrong in the current step, and may be an error's cause
 * @has_patience: a "patience" line has been read
 */
struct parser {
	struct scenario *scenario;
	int line;
	VEC(struct word) words;
	size_t next;
	size_t end;
	bool comment_hides_arrow;
	const char *doubt;
	bool has_patience;
	struct scenario_error *error;
};

/* lex.c */
const char *skip_space(const char *at);
int split_words(struct parser *parser, const char *line);
void free_words(struct parser *parser);
const char *take_word(struct parser *parser);
bool next_is(struct parser *parser, const char *keyword);
int expect_end(struct parser *parser);
char *join_words(const struct parser *parser, size_t from, size_t to);

/* names.c: each find_*() is silent, and each need_*() reports. NONE is none. */
int check_name(struct parser *parser, const char *what, const char *name);
int unknown_name(struct parser *parser, const char *what, const char *name,
		 const struct strv *known);
int find_actor(const struct scenario *scenario, const char *name);
int find_object(const struct scenario *scenario, const char *name);
int find_point(const struct scenario *scenario, const char *name);
int need_actor(struct parser *parser, const char *name);
int need_object(struct parser *parser, const char *name);
int need_point(struct parser *parser, const char *name);
int add_actor(struct parser *parser, const char *name);
void add_need(struct parser *parser, enum need_kind kind, const char *name);

/* scenario.c: both are about the current line. parse_error() returns -1. */
__printf(2, 3) int parse_error(struct parser *parser, const char *fmt, ...);
/* Marks the error that is about to be given. Returns @parser. */
struct parser *out_of_order(struct parser *parser);
__printf(2, 3) struct warning *parse_warning(struct parser *parser,
					     const char *fmt, ...);

/* declare.c */
int parse_declaration(struct parser *parser, const char *line);
int parse_device_line(struct parser *parser);

/* boot.c */
int parse_boot(struct parser *parser);

/* step.c */
int parse_step(struct parser *parser, int actor);

/* sequence.c */
int check_sequence(struct parser *parser);

/* arrow.c */
const char *skip_arrow_shape(const char *at);
char *doubt_about_arrow(const struct parser *parser);

/* args.c */
int parse_args(struct parser *parser, struct step *step);

/* value.c */
int parse_value(struct parser *parser, const struct step *step,
		const char *type, struct arg *arg);

#endif
