// SPDX-License-Identifier: GPL-2.0
/* Compares the traces of two CMs, and shrinks the sequences on which they differ. */
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "sequence.h"

#define MAX_REPORTS	24
#define SHRINK_PASSES	2
#define SIGNATURE_SIZE	160

/* Sequences, and their traces on stock and on the other CM. */
struct batch {
	const struct world *world;
	const char *cm;
	const struct sequence *seqs;
	unsigned int count;
	struct trace *traces[2];
};

/* One kind of mismatch, and the shortest sequence known to end in it. */
struct finding {
	char signature[SIGNATURE_SIZE];
	unsigned int times;
	struct sequence seq;
	char *lines[2];
	bool needless[MAX_STEPS];
};

static void *allocate(size_t count, size_t size)
{
	void *memory = calloc(count, size);

	if (!memory)
		err(1, "calloc");
	return memory;
}

/* Both sides run on the guest's ib_cm: to change that would take IPoIB out of the world. */
static void switch_to(const char *cm)
{
	const char *loaded = file_read("/run/cm");

	if (loaded && !strcmp(loaded, cm))
		return;
	if (run("lab-cm %1$s $ENGINE && test $(lab-cm which) = %1$s", cm))
		errx(1, "cannot load the %s modules", cm);
}

static void run_batch(struct batch *batch)
{
	for (int side = 0; side < 2; side++) {
		struct trace warm_up = {};

		switch_to(side ? batch->cm : "stock");
		/* Work left from building the world, or a cold page, would pass for rest. */
		replay(batch->world, &batch->seqs[0], &warm_up);
		trace_free(&warm_up);
		/* Its request can be late too, and must not reach the next listener. */
		sleep(2);
		batch->traces[side] = allocate(batch->count, sizeof(struct trace));
		for (unsigned int i = 0; i < batch->count; i++)
			replay(batch->world, &batch->seqs[i], &batch->traces[side][i]);
	}
}

static void free_batch(struct batch *batch)
{
	for (int side = 0; side < 2; side++) {
		for (unsigned int i = 0; i < batch->count; i++)
			trace_free(&batch->traces[side][i]);
		free(batch->traces[side]);
	}
}

/* Then the ids are still in step, and the rest of the sequence can be compared. */
static bool only_a_query_differs(const struct mismatch *m)
{
	enum op op = m->seq->steps[m->at].op;

	return (op == OP_QUERY || op == OP_QUERY_ROUTE) &&
	       !strcmp(strchrnul(m->stock->lines[m->at], '|'),
		       strchrnul(m->ours->lines[m->at], '|'));
}

/* The first step of sequence @i with an unintended difference, or -1. */
static int first_mismatch(const struct batch *batch, unsigned int i, struct totals *totals)
{
	struct mismatch m = {
		batch->world, &batch->seqs[i], &batch->traces[0][i], &batch->traces[1][i]
	};

	totals->steps += m.seq->length;
	for (; m.at < m.seq->length; m.at++) {
		const char *line = m.stock->lines[m.at];
		const char *intended;

		totals->compared++;
		totals->succeeded += !strncmp(line, "result=ok", 9);
		totals->established += !!strstr(line, "ESTABLISHED");
		if (!strcmp(line, m.ours->lines[m.at]))
			continue;
		intended = strcmp(batch->cm, "stock") ? find_intended(&m) : NULL;
		if (!intended)
			return m.at;
		totals->intended++;
		if (getenv("TRACE"))
			printf("# %lu: step %u: %s\n", m.seq->seed, m.at, intended);
		if (!only_a_query_differs(&m))
			break;
	}
	return -1;
}

/* The operation and the first word that differs; values count only for results and events. */
static void sign(char *signature, const struct batch *batch, unsigned int i, int at)
{
	const char *a = batch->traces[0][i].lines[at], *b = batch->traces[1][i].lines[at];
	size_t same = 0;
	int len[2];

	while (a[same] == b[same])
		same++;
	/* Back to the start of the word, unless both have just ended one. */
	if (!strchr(" ", a[same]) || !strchr(" ", b[same]))
		while (same && a[same - 1] != ' ')
			same--;
	a += same + strspn(a + same, " |");
	b += same + strspn(b + same, " |");
	for (int side = 0; side < 2; side++) {
		const char *word = side ? b : a;
		bool whole = !strncmp(word, "result=", 7) || !strncmp(word, "event=", 6);

		len[side] = strcspn(word, whole ? " :" : " =");
	}
	snprintf(signature, SIGNATURE_SIZE, "%s: '%.*s' against '%.*s'",
		 ops[batch->seqs[i].steps[at].op].name, len[0], a, len[1], b);
}

static void keep_if_shorter(struct finding *finding, const struct batch *batch, unsigned int i,
			    unsigned int at)
{
	if (finding->seq.length && finding->seq.length <= at + 1)
		return;
	finding->seq = batch->seqs[i];
	finding->seq.length = at + 1;
	for (int side = 0; side < 2; side++) {
		free(finding->lines[side]);
		finding->lines[side] = strdup(batch->traces[side][i].lines[at]);
	}
}

static int reproduces(const struct finding *finding, const struct batch *batch, unsigned int i)
{
	char signature[SIGNATURE_SIZE];
	struct totals unused = {};
	int at = first_mismatch(batch, i, &unused);

	if (at >= 0)
		sign(signature, batch, i, at);
	return at >= 0 && !strcmp(signature, finding->signature) ? at : -1;
}

/* Drops step @last, and with @all also the needless steps before it. */
static void drop_steps(struct sequence *seq, const struct finding *finding, unsigned int last,
		       bool all)
{
	seq->seed = finding->seq.seed;
	for (unsigned int n = 0; n < finding->seq.length; n++)
		if (n != last && !(all && n < last && finding->needless[n]))
			seq->steps[seq->length++] = finding->seq.steps[n];
}

/*
 * Switching CMs is slow, so candidates run in two batches: each step dropped
 * alone, then (@together) more and more of those that proved needless.
 */
static void shrink(struct batch batch, struct finding *findings, int count, bool together)
{
	struct sequence *seqs = allocate(count * MAX_STEPS, sizeof(*seqs));

	for (int f = 0; f < count; f++)
		for (unsigned int n = 0; n + 1 < findings[f].seq.length; n++)
			if (!together || findings[f].needless[n])
				drop_steps(&seqs[f * MAX_STEPS + n], &findings[f], n, together);
	batch.seqs = seqs;
	batch.count = count * MAX_STEPS;
	run_batch(&batch);
	for (unsigned int i = 0; i < batch.count; i++) {
		struct finding *finding = &findings[i / MAX_STEPS];
		int at = reproduces(finding, &batch, i);

		if (!together)
			finding->needless[i % MAX_STEPS] = at >= 0;
		else if (at >= 0)
			keep_if_shorter(finding, &batch, i, at);
	}
	free_batch(&batch);
	free(seqs);
}

static void report(const struct batch *batch, struct finding *finding)
{
	printf("#\n# %s, %u times; WORLD=%s SEED=%lu COUNT=1 comes down to:\n", finding->signature,
	       finding->times, batch->world->name, finding->seq.seed);
	for (unsigned int n = 0; n < finding->seq.length; n++) {
		printf("#   ");
		describe_step(stdout, &finding->seq.steps[n]);
	}
	printf("#     stock: %s\n#     %5s: %s\n", finding->lines[0], batch->cm, finding->lines[1]);
	free(finding->lines[0]);
	free(finding->lines[1]);
}

void compare(const struct world *world, const char *cm, const struct sequence *seqs,
	     unsigned int count, struct totals *totals)
{
	struct finding *findings = allocate(MAX_REPORTS + 1, sizeof(*findings));
	struct batch batch = { world, cm, seqs, count };
	int found = 0;

	run_batch(&batch);
	for (unsigned int i = 0; i < count; i++) {
		int at = first_mismatch(&batch, i, totals), f = 0;

		if (at < 0)
			continue;
		totals->mismatches++;
		sign(findings[found].signature, &batch, i, at);
		while (strcmp(findings[f].signature, findings[found].signature))
			f++;
		if (f == MAX_REPORTS)
			continue;
		found += f == found;
		findings[f].times++;
		keep_if_shorter(&findings[f], &batch, i, at);
	}
	free_batch(&batch);

	for (int pass = 0; found && pass < 2 * SHRINK_PASSES; pass++)
		shrink(batch, findings, found, pass % 2);
	for (int f = 0; f < found; f++)
		report(&batch, &findings[f]);
	free(findings);
}
