/* Link layouts. Where code lands decides which branches and lines share a slot in the
 * processor's tables, and can change a loop's speed by more than any policy does. A layout is
 * a linker script that puts the functions in a random order with random gaps. */
#pragma once

#include "common/command.h"

/* The same objects and number give the same script. */
bool layout_write(const char *path, const Words *objects, int number, GError **error);
