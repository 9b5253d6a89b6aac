#include "build/toolchain.h"

static GRecMutex lock;

Words *toolchain_compiler(const char *named, bool for_cxx)
{
    Words *compiler = words_new();
    words_add_split(compiler, named ? named : g_getenv(for_cxx ? "CXX" : "CC"));
    if (!compiler->len)
        WORDS_ADD(compiler, for_cxx ? "c++" : "cc");
    return compiler;
}

const char *toolchain_probe(Words *command)
{
    static GHashTable *answers;
    G_GNUC_UNUSED g_autoptr(GRecMutexLocker) locker = g_rec_mutex_locker_new(&lock);
    if (!answers)
        answers = g_hash_table_new(g_str_hash, g_str_equal);
    g_autofree char *question = g_strjoinv("\n", words_vector(command));
    void *answer = NULL;
    if (!g_hash_table_lookup_extended(answers, question, NULL, &answer)) {
        answer = command_output(command, NULL, NULL);
        g_hash_table_insert(answers, g_steal_pointer(&question),
                            answer ? g_strchomp(answer) : NULL);
    }
    return answer;
}

const char *toolchain_version(const char *named, bool for_cxx)
{
    g_autoptr(Words) command = toolchain_compiler(named, for_cxx);
    WORDS_ADD(command, "--version");
    const char *answer = toolchain_probe(command);
    g_autofree char *line = answer ? g_strndup(answer, strcspn(answer, "\n")) : g_strdup("unknown");
    return g_intern_string(line);
}

const char *toolchain_pkg_config(const char *package, const char *question)
{
    g_autoptr(Words) command = words_new();
    WORDS_ADD(command, "pkg-config", question, package);
    return package ? toolchain_probe(command) : NULL;
}

bool toolchain_has_header(const char *header, const char *pkg_config)
{
    g_autoptr(Words) command = toolchain_compiler(NULL, false);
    words_add_split(command, g_getenv("CFLAGS"));
    words_add_split(command, toolchain_pkg_config(pkg_config, "--cflags"));
    WORDS_ADD(command, "-M", "-include", header, "-xc", "/dev/null");
    return toolchain_probe(command);
}
