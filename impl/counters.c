#include "core.h"

CoreCounters core_counters;
