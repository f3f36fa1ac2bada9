// SPDX-License-Identifier: GPL-2.0
/* Matching a step's words against its operation's usage; see struct op. */
#include <stdlib.h>
#include <string.h>

#include "scenario/parser.h"

/* One word of a usage string, without its brackets. */
struct parameter {
	char *key;
	char *type;
	bool optional;
	bool repeats;
};

struct parameters {
	struct parameter *v;
	size_t n;
};

static void free_parameters(struct parameters *parameters)
{
	vec_for_each(parameter, parameters) {
		free(parameter->key);
		free(parameter->type);
	}
	free(parameters->v);
}

static void read_parameter(struct parameter *parameter, char *word)
{
	char *equals = strchr(word, '=');

	parameter->optional = *word == '[';
	parameter->repeats = strstr(word, "...");
	word += parameter->optional;
	word[strcspn(word, ".]")] = '\0';
	if (equals) {
		parameter->key = xstrndup(word, equals - word);
		parameter->type = xstrdup(equals + 1);
	} else if (parameter->optional && *word >= 'a' && !strchr(word, '|')) {
		parameter->key = xstrdup(word);
	} else {
		parameter->type = xstrdup(word);
	}
}

static void read_usage(struct parameters *parameters, const char *usage)
{
	__autostrv struct strv words = {};

	strv_split(&words, usage, " ");
	for (size_t i = 1; i < words.n; i++)
		read_parameter(vec_push(parameters), words.v[i]);
}

static const struct parameter *find_option(const struct parameters *parameters,
					   const struct word *word)
{
	size_t len = strcspn(word->text, "=");

	vec_for_each(parameter, parameters)
		if (!word->quoted && parameter->key &&
		    strlen(parameter->key) == len &&
		    !strncasecmp(parameter->key, word->text, len) &&
		    !parameter->type == !word->text[len])
			return parameter;
	return NULL;
}

static int add_arg(struct parser *parser, struct step *step,
		   const struct parameter *parameter, const char *word)
{
	struct arg *arg;

	if (parameter->key && step_option(step, parameter->key))
		return parse_error(parser, "'%s' is given twice",
				   parameter->key);
	arg = vec_push(&step->args);
	if (parameter->key)
		arg->key = xstrdup(parameter->key);
	if (parameter->key && parameter->type)
		word = strchr(word, '=') + 1;
	arg->text = xstrdup(word);
	return parameter->type ?
		       parse_value(parser, step, parameter->type, arg) :
		       0;
}

int parse_args(struct parser *parser, struct step *step)
{
	__cleanup(free_parameters) struct parameters parameters = {};
	size_t at = 0;
	bool repeated = false;

	read_usage(&parameters, step->op->usage);
	for (; parser->next < parser->end; parser->next++) {
		const struct word *word = &parser->words.v[parser->next];
		const struct parameter *parameter = NULL;

		/* Required words come first, so a name may look like a flag. */
		if (at == parameters.n || parameters.v[at].optional)
			parameter = find_option(&parameters, word);
		if (!parameter && at < parameters.n && !parameters.v[at].key) {
			parameter = &parameters.v[at];
			repeated = parameter->repeats;
			at += !repeated;
		}
		if (!parameter)
			return parse_error(parser, "unexpected '%s'; usage: %s",
					   word->text, step->op->usage);
		if (add_arg(parser, step, parameter, word->text))
			return -1;
	}
	if (at < parameters.n && !parameters.v[at].optional && !repeated)
		return parse_error(parser, "too few arguments; usage: %s",
				   step->op->usage);
	return 0;
}
