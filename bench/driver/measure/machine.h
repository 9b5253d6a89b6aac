/* What a result depends on besides the code. */
#pragma once

#include <jansson.h>

/* An object of strings: host, processor, kernel, huge pages, compiler, flags and libraries. */
json_t *machine_describe(void);

double machine_memory_bytes(void);
