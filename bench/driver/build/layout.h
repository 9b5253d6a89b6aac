/* Link layouts. Where code lands decides which branches and lines share a slot in the
 * processor's tables, and can change a loop's speed by more than any policy does. A layout is
 * a linker script that puts the functions in a random order with random gaps. */
#ifndef LAYOUT_H
#define LAYOUT_H

#include "common/command.h"

/* The names of the functions in these object files, one a line. */
char *layout_functions(Words *objects, GError **error);

/* The same arguments give the same script. */
char *layout_script(const char *functions, guint32 identity, int number);

#endif
