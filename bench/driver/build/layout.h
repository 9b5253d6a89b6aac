/* Link layouts. Where code lands decides which branches and lines share a slot in the
 * processor's tables, and can change a loop's speed by more than any policy does. A layout is
 * a linker script that puts the files, and the functions in each, in a random order. */
#pragma once

#include "common/command.h"

/* Raise it with any change to the scripts, or cached links would be compared with new ones. */
enum { LAYOUT_VERSION = 2 };

/* The same objects and number give the same script. */
bool layout_write(const char *path, const Words *objects, int number, GError **error);
