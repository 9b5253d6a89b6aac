#include "build/compile.h"

#include "build/cache.h"
#include "build/fingerprint.h"
#include "build/toolchain.h"
#include "common/files.h"
#include "plan/variant.h"

bool is_cxx_file(const char *path)
{
    return g_str_has_suffix(path, ".cc") || g_str_has_suffix(path, ".cpp");
}

Words *sources_in(const char *path, const char *names)
{
    Words *sources = words_new();
    g_auto(GStrv) split = g_strsplit(names ? names : ".", " ", -1);
    for (char **name = split; *name; name++) {
        g_autofree char *named = g_build_filename(path, names ? *name : NULL, NULL);
        g_autoptr(Words) candidates = files_in(named, "");
        WORDS_ADD(candidates, named);
        for (guint i = 0; i < candidates->len; i++)
            if (is_source_file(word_at(candidates, i)))
                WORDS_ADD(sources, word_at(candidates, i));
    }
    return sources;
}

/* All that can change the object without showing in the preprocessed source. */
static Words *compiler_with_flags(const Source *source)
{
    bool is_cxx = is_cxx_file(source->path);
    Words *command = toolchain_compiler(source->compiler, is_cxx);
    WORDS_ADD(command, is_cxx ? "-std=c++17" : "-std=gnu11");
    words_extend(command, source->flags);
    return command;
}

/* Our folders come last, so that a user's headers come first. */
static Words *whole_command(const Source *source, const Words *more_flags, const char *action)
{
    Words *command = compiler_with_flags(source);
    words_extend(command, more_flags);
    FOR_EACH_TEXT (macro, value, (json_t *)source->macros)
        words_add_printf(command, "-D%s=%s", macro, value);
    g_autofree char *impl = source->impl ? g_strdup(source->impl) : files_source("impl");
    g_autofree char *bench = files_source("bench");
    g_autofree char *worker = files_source("bench/worker");
    WORDS_ADD(command, "-I", impl, "-I", bench, "-I", worker, action);
    words_add_printf(command, "%s%s", strchr("-@", *source->path) ? "./" : "", source->path);
    return command;
}

static char *preprocessed(const Source *source, const Words *more_flags, GError **error)
{
    g_autoptr(Words) command = whole_command(source, more_flags, "-E");
    return command_output(command, NULL, error);
}

/* The preprocessor marks the start of each file with `# 1 "PATH"`. */
static Words *files_within(const char *text)
{
    Words *files = words_new();
    for (const char *at = text; (at = strstr(at, "# 1 \""));) {
        const char *end = strchrnul(at += strlen("# 1 \""), '\n');
        const char *quote = memrchr(at, '"', (size_t)(end - at));
        g_autofree char *escaped = g_strndup(at, quote ? (size_t)(quote - at) : 0);
        g_autofree char *path = g_strcompress(escaped);
        if (!words_contain(files, path) && fingerprint_file(path))
            WORDS_ADD(files, path);
    }
    return files;
}

/* A copy of our sources names its headers as seen from the copy's top, and would silently get
 * ours. So where a folder around one of the user's files has a header that we supplied, it goes
 * first. The folder above the core's own is the user's project, whose core.h is another matter. */
static void prefer_users_headers(Words *flags, const Source *source, const Words *files)
{
    g_autofree char *impl = files_source("impl/");
    g_autofree char *source_folder = g_path_get_dirname(source->path);
    for (guint i = 0; i < files->len; i++) {
        g_autofree char *folder = g_path_get_dirname(word_at(files, i));
        g_autofree char *above =
            g_path_get_dirname(g_str_equal(folder, source_folder) ? source->path : folder);
        for (guint j = 0; j < 2 * files->len && !g_str_has_prefix(word_at(files, i), impl); j++) {
            const char *ours = word_at(files, j / 2);
            const char *top = j % 2 ? above : folder;
            g_autofree char *theirs = g_str_has_prefix(ours, impl)
                                          ? g_build_filename(top, ours + strlen(impl), NULL)
                                          : NULL;
            if (theirs && fingerprint_file(theirs) && !words_contain(flags, top))
                WORDS_ADD(flags, "-iquote", top);
        }
    }
}

/* The further flags that a user's source needs, which only a first reading can show. */
static Words *flags_for_users_source(const Source *source)
{
    Words *flags = words_new();
    g_autofree char *text = source->is_users ? preprocessed(source, NULL, NULL) : NULL;
    g_autoptr(Words) files = files_within(text ? text : "");
    prefer_users_headers(flags, source, files);
    if (text && source->macros && !strstr(text, "policy.h\"")) {
        WORDS_ADD(flags, "-imacros"); /* it may read their defaults without including them */
        words_take(flags, files_source("impl/policy.h"));
    }
    return flags;
}

char *preprocess_source(const Source *source, GError **error)
{
    g_autoptr(Words) flags = flags_for_users_source(source);
    return preprocessed(source, flags, error);
}

/* The preprocessed source's fingerprint, that of its files, and their paths: a line each. */
static bool write_listing(const char *output, void *source, GError **error)
{
    g_autofree char *text = preprocess_source(source, error);
    if (!text)
        return false;
    g_autoptr(Words) lines = files_within(text);
    g_ptr_array_insert(lines, 0, fingerprint_words(lines));
    g_ptr_array_insert(lines, 0, fingerprint_text(text));
    g_autofree char *listing = g_strjoinv("\n", words_vector(lines));
    return g_file_set_contents_full(output, listing, -1, G_FILE_SET_CONTENTS_NONE, 0666, error);
}

/* Preprocessing all our sources would add a third of a second to every command. The listing from
 * the last time stands if none of its files has changed; if one has, that leads on to a new one. */
static char *remembered_fingerprint(const Source *source, const char *key, GError **error)
{
    g_autofree char *path = cache_make(key, ".files", write_listing, (void *)source, error);
    g_autofree char *listing = NULL;
    if (!path || !g_file_get_contents(path, &listing, NULL, error))
        return NULL;
    g_auto(GStrv) lines = g_strsplit(listing, "\n", -1);
    g_autoptr(Words) files = words_new();
    words_add_all(files, (const char *const *)lines + 2);
    g_autofree char *now = fingerprint_words(files);
    g_autofree char *next_key = g_strconcat(key, now, NULL);
    return g_str_equal(now, lines[1]) ? g_strdup(lines[0])
                                      : remembered_fingerprint(source, next_key, error);
}

char *compile_source(const Source *source, GError **error)
{
    g_autoptr(Words) flags = flags_for_users_source(source);
    g_autoptr(Words) command = whole_command(source, flags, "-c");
    g_autoptr(Words) inputs = compiler_with_flags(source);
    WORDS_ADD(inputs, toolchain_version(source->compiler, is_cxx_file(source->path)));

    /* In a folder of the user's, a new header can take the place of one that is listed. */
    g_autofree char *line = g_strjoinv("\n", words_vector(command));
    bool is_all_ours =
        !source->is_users && !source->has_users_flags && !source->impl && !g_getenv("CFLAGS");
    g_autofree char *key = g_strconcat(line, word_at(inputs, inputs->len - 1), NULL);
    g_autofree char *text = is_all_ours ? remembered_fingerprint(source, key, error)
                                        : preprocessed(source, flags, error);
    if (!text)
        return NULL;
    words_take(inputs, fingerprint_text(text));
    g_autofree char *fingerprint = fingerprint_words(inputs);
    return cache_command(fingerprint, ".o", command, error);
}

/* No C has an @ in it, so an #if that reads the macro fails, and any other use shows. */
bool source_reads_macro(const Source *source, const char *macro)
{
    g_autoptr(Words) flags = flags_for_users_source(source);
    g_autoptr(json_t) macros = json_copy((json_t *)source->macros);
    Source probe = *source;
    probe.macros = macros;
    WORDS_ADD(flags, "-P");
    json_object_del(macros, macro);
    g_autofree char *without = preprocessed(&probe, flags, NULL);
    set_text(macros, macro, "@");
    g_autofree char *with = preprocessed(&probe, flags, NULL);
    return !without || !with || !g_str_equal(with, without);
}
