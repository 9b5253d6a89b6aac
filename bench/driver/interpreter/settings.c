#include "interpreter/settings.h"

#include "build/fingerprint.h"
#include "build/toolchain.h"

#define FLAGS_FILE "churnbench.flags"
#define LIBS_FILE "churnbench.libs"

static const struct {
    const char *program, *package;
} tools[] = {{"make", "make"}, {"ld.lld", "lld"}};

static const struct {
    const char *pattern, *reason;
} refused_arguments[] = {
    {"\\b(CC|\\w+_NODIST)=", "give the compiler and its flags as cc and cflags, not to configure"},
    {"--(enable-shared|with-lto|enable-bolt)(?!=no)",
     "--enable-shared, --with-lto and --enable-bolt rule out relinking for each layout; build that "
     "interpreter yourself, and name it with python="},
};

/* Without one of these headers, CPython leaves the module out. */
static const struct {
    const char *module;
    Dependency needs;
} optional_modules[] = {
    {"zlib", {"zlib.h", "zlib1g-dev"}},  {"ssl", {"openssl/ssl.h", "libssl-dev"}},
    {"ctypes", {"ffi.h", "libffi-dev"}}, {"sqlite3", {"sqlite3.h", "libsqlite3-dev"}},
    {"bz2", {"bzlib.h", "libbz2-dev"}},  {"lzma", {"lzma.h", "liblzma-dev"}},
};

static bool configures(const Variant *variant, const char *pattern)
{
    const char *arguments = variant_setting(variant, "configure");
    return arguments && g_regex_match_simple(pattern, arguments, 0, 0);
}

bool settings_are_profiled(const Variant *variant)
{
    return configures(variant, "--enable-optimizations(?!=no)");
}

bool settings_are_free_threaded(const Variant *variant)
{
    return configures(variant, "--disable-gil|--enable-gil=no");
}

static bool check_can_build(const Variant *variant, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(tools); i++) {
        g_autofree char *path = g_find_program_in_path(tools[i].program);
        if (!path)
            return BROKEN(error, "rebuilding CPython needs %s: install %s", tools[i].program,
                          tools[i].package);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(refused_arguments); i++)
        if (configures(variant, refused_arguments[i].pattern))
            return BAD_INPUT(error, "%s", refused_arguments[i].reason);
    const char *arguments = variant_setting(variant, "configure");
    return !arguments || g_shell_parse_argv(arguments, NULL, NULL, NULL) ||
           BAD_INPUT(error, "configure has an open quote");
}

/* In the form that compilers read after an @. The build runs in another folder, so paths are made
 * absolute. */
static void add_flags_file(json_t *files, const char *name, const Words *flags)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < flags->len; i++) {
        const char *flag = word_at(flags, i);
        int option = g_regex_match_simple("^-[IL].", flag, 0, 0) ? 2 : 0;
        g_autofree char *path = g_file_test(flag + option, G_FILE_TEST_EXISTS)
                                    ? g_canonicalize_filename(flag + option, NULL)
                                    : g_strdup(flag + option);
        g_string_append_len(text, flag, option);
        for (const char *c = path; *c; c++)
            g_string_append_printf(text, "%s%c", strchr(" \t'\"\\", *c) ? "\\" : "", *c);
        g_string_append_c(text, '\n');
    }
    set_text(files, name, text->str);
}

/* Each function and datum has a section of its own, for the linker to shuffle. */
static Words *compiler_flags(const Variant *variant, Words *macros)
{
    Words *flags = words_new();
    WORDS_ADD(flags, "-g0", "-ffunction-sections", "-fdata-sections");
    words_add_split(flags, variant_setting(variant, "cflags"));
    FOR_EACH_TEXT (key, value, variant->spec->settings) {
        if (g_str_has_prefix(key, "define.")) {
            WORDS_ADD(macros, key + strlen("define."));
            words_add_printf(flags, "-D%s=%s", key + strlen("define."), value);
        }
    }
    return flags;
}

static char *inputs_of(const char *compiler, const Words *flags, const Words *libs, GError **error)
{
    g_autoptr(Words) probe = words_new();
    words_add_split(probe, compiler);
    words_extend(probe, flags);
    WORDS_ADD(probe, "-E", "-dD", "-x", "c", "/dev/null");
    g_autofree char *predefined = command_output(probe, NULL, error);
    g_autofree char *libraries = fingerprint_words(libs);
    return predefined ? g_strconcat(predefined, libraries, NULL) : NULL;
}

BuildSettings *settings_new(const Variant *variant, GError **error)
{
    if (!check_can_build(variant, error))
        return NULL;
    g_autoptr(Words) compiler = toolchain_compiler(variant_setting(variant, "cc"), false);
    g_autoptr(BuildSettings) settings =
        BOXED((BuildSettings){g_strjoinv(" ", words_vector(compiler)), words_new(), json_object(),
                              words_new(), g_string_new(NULL)});
    g_autoptr(Words) flags = compiler_flags(variant, settings->macros);
    add_flags_file(settings->files, FLAGS_FILE, flags);
    WORDS_ADD(settings->configure, "--enable-option-checking=fatal", "--disable-test-modules",
              "--without-ensurepip", "--without-static-libpython", ("CFLAGS_NODIST=@" FLAGS_FILE),
              ("LDFLAGS_NODIST=@" FLAGS_FILE));
    g_autoptr(Words) libs = words_new();
    words_add_split(libs, variant_setting(variant, "libs"));
    if (libs->len) {
        add_flags_file(settings->files, LIBS_FILE, libs);
        WORDS_ADD(settings->configure, "LIBS=@" LIBS_FILE);
    }
    words_add_split(settings->configure, variant_setting(variant, "configure"));
    for (size_t i = 0; i < G_N_ELEMENTS(optional_modules); i++)
        if (!toolchain_has_header(optional_modules[i].needs.header, NULL))
            g_string_append_printf(settings->lacking, "\nIt will have no %s unless you install %s.",
                                   optional_modules[i].module, optional_modules[i].needs.package);
    settings->inputs = inputs_of(settings->compiler, flags, libs, error);
    return settings->inputs ? g_steal_pointer(&settings) : NULL;
}

void settings_free(BuildSettings *settings)
{
    g_free(settings->compiler);
    g_ptr_array_unref(settings->configure);
    json_decref(settings->files);
    g_ptr_array_unref(settings->macros);
    g_string_free(settings->lacking, TRUE);
    g_free(settings->inputs);
    g_free(settings);
}
