/* What the results say, in words. Every sentence is derived from settings and measurements, never
 * from a label, and claims no more than the verdicts do. Returned text is the caller's. */
#pragma once

#include "analysis/rows.h"

/* The answer to a study's question. */
typedef struct {
    GString *finding; /* the best choice, in one short sentence */
    GString *grounds; /* what it gains, where it loses, and what it costs in memory */
} Answer;

Answer study_answer(StudyView study);
void answer_clear(Answer *answer);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Answer, answer_clear)

/* What must be read with the answer: failures, hidden differences, and how it was measured. */
Words *study_cautions(StudyView study);
/* What may be read with the table: causes, plateaus, likely differences, and what was set aside. */
Words *study_details(StudyView study);
/* What holds for the whole run: what is missing, what was too noisy to call, and the gate. */
Words *results_remarks(const Results *results);
