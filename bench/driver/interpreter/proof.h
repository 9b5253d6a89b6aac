/* Proof, by behaviour, that a rebuilt interpreter has its policy. */
#pragma once

#include "plan/variant.h"

/* Runs the same experiments in `python` and in the model, for each policy key that the variant
 * names. Fails with the first capacity or count of reused objects on which they differ. */
bool proof_of_policy(const Variant *variant, const char *python, GError **error);
