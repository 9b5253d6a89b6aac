/* The compilers and libraries on this machine. Answers are remembered, and thread-safe. */
#pragma once

#include "common/command.h"

/* The one `named`, or if that is NULL, CC or CXX from the environment: the start of a command. */
Words *toolchain_compiler(const char *named, bool for_cxx);
/* The first line of its --version. */
const char *toolchain_version(const char *named, bool for_cxx);

/* What a command printed, or NULL if it failed. The text lasts as long as the process. */
const char *toolchain_probe(Words *command);
/* `question` is --cflags, --libs or --modversion. NULL if the package is unknown. */
const char *toolchain_pkg_config(const char *package, const char *question);

bool toolchain_has_header(const char *header, const char *pkg_config);
