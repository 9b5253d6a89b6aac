#include "build/python.h"

#include "build/toolchain.h"

enum { OLDEST_PYTHON_MINOR = 8 };

/* Written so that Python 2 and other implementations get far enough to be refused by name. */
static const char describe_python[] =
    "import os, platform, sys, sysconfig\n"
    "get = lambda name: str(sysconfig.get_config_var(name) or '')\n"
    "archive = os.path.join(get('LIBPL'), 'libpython' + get('LDVERSION') + '.a')\n"
    "print('\\n'.join([platform.python_implementation(), platform.python_version(),\n"
    "    sys.executable, sysconfig.get_path('include'), getattr(sys, 'abiflags', ''),\n"
    "    archive if os.path.exists(archive) else '', get('LIBDIR'), get('LDVERSION'),\n"
    "    ' '.join([get('MODLIBS'), get('LIBS'), get('SYSLIBS')]),\n"
    "    repr(sys.version)]))";

enum {
    IMPLEMENTATION,
    VERSION,
    EXECUTABLE,
    INCLUDE,
    ABI_FLAGS,
    ARCHIVE,
    LIBDIR,
    LDVERSION,
    LIBS,
    BUILD,
    FACTS
};

static bool check_python(const char *program, char **facts, int minor, GError **error)
{
    if (!g_str_equal(facts[IMPLEMENTATION], "CPython") || minor < OLDEST_PYTHON_MINOR)
        return BAD_INPUT(error, "%s is %s %s; CPython 3.%d or later is needed", program,
                         facts[IMPLEMENTATION], facts[VERSION], OLDEST_PYTHON_MINOR);
    if (strchr(facts[ABI_FLAGS], 'd'))
        return BAD_INPUT(error, "%s is a debug build; a release build is needed", program);
    g_autofree char *header = g_build_filename(facts[INCLUDE], "Python.h", NULL);
    return g_file_test(header, G_FILE_TEST_EXISTS) ||
           BAD_INPUT(error, "%s has no Python.h; install python3-dev or python3.%d-dev", program,
                     minor);
}

static char *embedding_flags(char **facts)
{
    g_autofree char *path = g_shell_quote(*facts[ARCHIVE] ? facts[ARCHIVE] : facts[LIBDIR]);
    if (*facts[ARCHIVE]) /* Debian's archive, the one in its own executable, is not
                            position-independent */
        return g_strdup_printf("-no-pie %s %s", path, facts[LIBS]);
    g_autofree char *shared = g_strdup_printf("%s/libpython%s.so", facts[LIBDIR], facts[LDVERSION]);
    if (!g_file_test(shared, G_FILE_TEST_EXISTS))
        return NULL;
    return g_strdup_printf("-L%s -Xlinker -rpath -Xlinker %s -lpython%s", path, path,
                           facts[LDVERSION]);
}

const Python *toolchain_python(const char *program, GError **error)
{
    static GData *known;
    static GMutex lock;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    program = program ? program : "/usr/bin/python3";
    if (g_datalist_get_data(&known, program))
        return g_datalist_get_data(&known, program);

    g_autoptr(Words) command = words_new();
    WORDS_ADD(command, program, "-I", "-c", describe_python);
    const char *description = toolchain_probe(command);
    if (!description) {
        g_ptr_array_remove_index(command, 1); /* Python 2 has no -I */
        description = toolchain_probe(command);
    }
    g_auto(GStrv) facts = g_strsplit(description ? description : "", "\n", FACTS);
    if (g_strv_length(facts) < FACTS) {
        (void)BAD_INPUT(error,
                        "'%s' is not a Python interpreter that can be run; install python3-dev, or "
                        "name another",
                        program);
        return NULL;
    }
    int minor = g_str_has_prefix(facts[VERSION], "3.")
                    ? (int)g_ascii_strtoll(facts[VERSION] + 2, NULL, 10)
                    : 0;
    if (!check_python(program, facts, minor, error))
        return NULL;
    bool is_free_threaded = strchr(facts[ABI_FLAGS], 't');
    Python python = {.description = g_strdup(description),
                     .executable = g_strdup(facts[EXECUTABLE]),
                     .version = g_strconcat(facts[VERSION], is_free_threaded ? "t" : "", NULL),
                     .minor = minor,
                     .include = g_strdup(facts[INCLUDE]),
                     .link_flags = embedding_flags(facts),
                     .links_statically = *facts[ARCHIVE] != '\0',
                     .is_free_threaded = is_free_threaded};
    g_datalist_set_data(&known, program, g_memdup2(&python, sizeof python));
    return g_datalist_get_data(&known, program);
}
