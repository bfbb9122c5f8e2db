// SPDX-License-Identifier: GPL-2.0
/* Reads the table in engine-differences.rst, which is the only list of differences. */
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "matrix.h"

#define MAX_ROWS	64
#define MAX_NAMES	16
#define ROW_START	"\n   * - "
#define CELL_START	"\n     - "

struct names {
	const char *name[MAX_NAMES];
	bool met[MAX_NAMES], used[MAX_NAMES];
	unsigned int count;
};

static struct row {
	struct names states, inputs;
	const char *stock, *ours;
} rows[MAX_ROWS];
static unsigned int nr_rows;

/* The text up to the next @mark. Afterwards *@rest is behind that, or NULL. */
static char *cut(char **rest, const char *mark)
{
	char *start = *rest, *end;

	if (!start)
		errx(1, "a row of the table of differences is too short");
	end = strstr(start, mark);
	*rest = end ? end + strlen(mark) : NULL;
	if (end)
		*end = '\0';
	return start;
}

/* With one space between words. A dash stands for none. */
static const char *tidy(char *rest)
{
	const char *result = "", *word;

	while ((word = strsep(&rest, "\n ")))
		result = join(result, word);
	return strcmp(result, "–") ? result : "";
}

static void read_names(struct names *names, char *rest)
{
	while (rest && names->count < MAX_NAMES)
		names->name[names->count++] = tidy(cut(&rest, ","));
}

void differences_read(const char *path)
{
	const char *page = file_read("%s", path);
	char *table = page ? strstr(strdup(page), ROW_START "State") : NULL;

	if (!table)
		errx(1, "no table in %s", path);
	table = cut(&table, "\n\n");
	cut(&table, ROW_START);
	cut(&table, ROW_START);
	while (table && nr_rows < MAX_ROWS) {
		char *rest = cut(&table, ROW_START);
		struct row *row = &rows[nr_rows++];

		read_names(&row->states, cut(&rest, CELL_START));
		read_names(&row->inputs, cut(&rest, CELL_START));
		row->stock = tidy(cut(&rest, CELL_START));
		row->ours = tidy(cut(&rest, CELL_START));
	}
}

/* Words are compared whole, and so this finds @part only between spaces. */
static bool has_words(const char *words, const char *part)
{
	size_t len = strlen(part);

	for (const char *at = words; (at = strstr(at, part)); at++)
		if ((at == words || at[-1] == ' ') && (!at[len] || at[len] == ' '))
			return true;
	return false;
}

/* The words of @a that @b lacks. */
static const char *words_only_in(const char *a, const char *b)
{
	const char *result = "", *word;

	for (char *rest = strdup(a); (word = strsep(&rest, " ")) && *word;)
		if (!has_words(b, word))
			result = join(result, word);
	return result;
}

static bool is_wild(const char *pattern)
{
	return !strncmp(pattern, "any", 3);
}

/* "any" fits all, and "any X" all that have the words X. Returns an index, or -1. */
static int find(struct names *names, const char *name)
{
	for (unsigned int i = 0; i < names->count; i++) {
		const char *pattern = names->name[i];

		if (is_wild(pattern) ? !pattern[3] || has_words(name, pattern + 4) :
				       !strcmp(name, pattern)) {
			names->met[i] = true;
			return i;
		}
	}
	return -1;
}

bool differences_allow(const struct cell *stock, const struct cell *ours)
{
	const char *stock_only = words_only_in(stock->outcome, ours->outcome);
	const char *ours_only = words_only_in(ours->outcome, stock->outcome);
	const char *stock_listed = "", *ours_listed = "";

	if (!*stock_only && !*ours_only && strcmp(stock->outcome, ours->outcome)) {
		stock_only = text("%s first", first_word(stock->outcome));
		ours_only = text("%s first", first_word(ours->outcome));
	}
	for (struct row *row = rows; row < rows + nr_rows; row++) {
		int state = find(&row->states, ours->state);
		int input = find(&row->inputs, ours->input);
		bool ignoring = !strcmp(row->ours, "ignored"), fits;

		if (state < 0 || input < 0)
			continue;
		if (ignoring)
			fits = ours->ignored && !stock->ignored;
		else
			fits = !*words_only_in(row->stock, stock_only) &&
			       !*words_only_in(row->ours, ours_only);
		if (!fits && strcmp(row->states.name[state], "any") &&
		    !is_wild(row->inputs.name[input]))
			return false;
		if (!fits)
			continue;
		row->states.used[state] = true;
		row->inputs.used[input] = true;
		if (ignoring)
			return true;
		stock_listed = join(stock_listed, row->stock);
		ours_listed = join(ours_listed, row->ours);
	}
	return !*words_only_in(stock_only, stock_listed) && !*words_only_in(ours_only, ours_listed);
}

static unsigned int unused(const struct names *names, unsigned int row)
{
	unsigned int count = 0;

	for (unsigned int i = 0; i < names->count; i++) {
		if (names->used[i] || (!names->met[i] && !long_run()))
			continue;
		printf("# row %u: the engines do not differ so for '%s'\n",
		       row + 1, names->name[i]);
		count++;
	}
	return count;
}

unsigned int differences_unused(void)
{
	unsigned int count = 0;

	/* Some inputs are tried only with LONG=1. */
	for (unsigned int i = 0; i < nr_rows; i++)
		if (long_run() || memchr(rows[i].inputs.met, true, MAX_NAMES))
			count += unused(&rows[i].states, i) + unused(&rows[i].inputs, i);
	return count;
}
