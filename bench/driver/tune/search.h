/* The search behind `tune`: one key at a time, each value raced against the best so far. */
#pragma once

#include "tune/request.h"

/* The best that was found, which may be the start, and then up to `others` different ones that no
 * other beat on both time and memory. */
Variants *search_settings(const SearchRequest *request, guint others, GError **error);
