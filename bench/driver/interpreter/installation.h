/* The folders around a linked interpreter that make it a whole installation, which needs no
 * environment. All but the packages' .pth file are links into the tree. */
#pragma once

#include "interpreter/origin.h"

/* The text of a .pth file that adds the folders where `python` finds its packages. Notes it if
 * that is another version, whose compiled packages would not load. */
char *installation_packages(const char *python, const Version *version, GError **error);

/* Where its executable belongs, within the prefix. */
#define INSTALLED_EXECUTABLE "bin/python3"

/* Makes bin/, lib/ and include/ in `prefix`. */
bool installation_make(const char *prefix, const char *tree, const Version *version,
                       const char *packages, GError **error);

/* Reads the installation's own files afresh from the disk. Otherwise a layout that was linked long
 * ago would be timed with its page faults, against one that is still in memory as it was written.
 */
void installation_load(const char *prefix, const Version *version);
