/* What goes into and around a user's program, built from bench/launch/ and bench/python/ when it is
 * first needed. Paths are in the cache, and the caller's. */
#pragma once

#include "build/python.h"

/* How the preloaded library shows among a process's mappings. */
#define PRELOAD_NAME "churnbench-preload"

char *keeper_executable(GError **error);
GBytes *preload_library(GError **error);
char *python_module(const char *source, const Python *python, GError **error);
/* It holds sitecustomize.py and nothing else. */
char *startup_folder(GError **error);
