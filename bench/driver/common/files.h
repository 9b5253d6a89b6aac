/* Where things are, and reading and writing whole files. Returned paths are the caller's. */
#pragma once

#include "common/command.h"

/* A path within the sources: the checkout's, or those installed beside the executable. */
char *files_source(const char *relative);
/* A path within the cache, under XDG_CACHE_HOME. The cache's folder is made if need be. */
char *files_cached(const char *name, GError **error);

/* `path` as seen from `folder`, made relative to the working directory if it lies within. */
char *files_resolve(const char *folder, const char *path);

/* The paths in `folder` that end in `suffix`, sorted; none if it cannot be read. */
Words *files_in(const char *folder, const char *suffix);

bool files_check_readable(const char *path, GError **error);
/* Refuses files over `limit_bytes`, and text with a NUL in it. */
char *files_read(const char *path, goffset limit_bytes, GError **error);
char *files_read_source(const char *relative, GError **error);

/* Replaces the file whole or not at all. */
bool files_write(const char *folder, const char *name, const char *text, GError **error);
bool files_make_folder(const char *path, GError **error);
/* Removes a file, or a folder with all that is in it. Links are not followed. */
void files_remove(const char *path);
