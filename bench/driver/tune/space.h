/* Which keys and values `tune` searches. */
#pragma once

#include "plan/study.h"

/* Whether the variant could be measured on this machine. */
bool space_admits(const Variant *variant, const Workloads *workloads, GError **error);

/* Makes the user's sweeps the study's, and checks each value on its variant. */
bool space_add_named(Study *study, char **sweeps, GError **error);

/* Makes the study's sweeps every key with values to try that its variant takes. */
void space_add_default(Study *study);

bool space_has_policy_key(const Study *study);
