#include "measure/machine.h"

#include "build/core_build.h"
#include "build/toolchain.h"
#include "common/text.h"

#include <gnu/libc-version.h>
#include <sys/utsname.h>

/* The pattern's one group, where it first matches in the file. */
static json_t *find_in(const char *path, const char *pattern)
{
    g_autofree char *text = NULL;
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    bool found =
        g_file_get_contents(path, &text, NULL, NULL) && g_regex_match(regex, text, 0, &match);
    g_autofree char *value = found ? g_match_info_fetch(match, 1) : NULL;
    return json_string(value ? value : "unknown");
}

double machine_memory_bytes(void)
{
    return (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
}

json_t *machine_describe(void)
{
    struct utsname system;
    uname(&system);
    g_autoptr(Words) words = core_flags(NULL, WORKER_TIMED);
    g_autofree char *flags = text_shell_command(words_vector(words));
    return json_pack("{s:s, s:o, s:o, s:o, s:s++++, s:o, s:s, s:s, s:s, s:s*}", "host_name",
                     system.nodename, "cpu", find_in("/proc/cpuinfo", "^model name\\s*: (.*)"),
                     "cores_online", find_in("/sys/devices/system/cpu/online", "(.+)"), "memory",
                     find_in("/proc/meminfo", "^MemTotal:\\s*(.*)"), "kernel", system.sysname, " ",
                     system.release, " ", system.machine, "transparent_huge_pages",
                     find_in("/sys/kernel/mm/transparent_hugepage/enabled", "\\[(\\w+)\\]"),
                     "compiler", toolchain_version(NULL, false), "flags", flags, "glibc",
                     gnu_get_libc_version(), "google_benchmark",
                     toolchain_pkg_config("benchmark", "--modversion"));
}
