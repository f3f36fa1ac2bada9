/* SPDX-License-Identifier: GPL-2.0 */
/* Taking a command's text apart, in place. For command.c alone. */
#ifndef RXERACE_PARSE_H
#define RXERACE_PARSE_H

struct point_spec;
struct request;

/* Moves *@text past the word, which lives as long as it. NULL at the end. */
char *rxerace_next_word(char **text);
/* Fills in @spec from "[return] TARGET [OPTION...]". */
int rxerace_parse_point(struct request *req, char *text,
			struct point_spec *spec);

#endif
