#include "interpreter/tree.h"

#include "build/cache.h"
#include "common/files.h"
#include "common/progress.h"
#include "interpreter/edits.h"
#include "interpreter/settings.h"

enum { LARGEST_RECORD_BYTES = 16 << 20 };

#define LOG_FILE "churnbench.log"

/* How the tree's Makefile compiles a file of the core and links the interpreter. */
typedef struct {
    const char *file;
    const char *in_make;
} Record;

static const Record COMPILE = {"churnbench.compile", "$(CC) $(PY_CORE_CFLAGS)"};
static const Record LINK = {"churnbench.link",
                            "$(LINKCC) $(PY_CORE_LDFLAGS) $(LINKFORSHARED) Programs/python.o "
                            "$(LIBRARY_OBJS) $(LIBS) $(MODLIBS) $(SYSLIBS)"};

typedef struct {
    const char *source;
    const char *title;
    json_t *files; /* edits, and the settings' own */
    const BuildSettings *settings;
} Job;

/* Starts a command that sees none of the user's CFLAGS, MAKEFLAGS or PYTHONPATH. */
static Words *clean_command(void)
{
    Words *command = words_new();
    WORDS_ADD(command, "env", "-i");
    for (const char *const *name =
             (const char *[]){"PATH", "HOME", "TMPDIR", "LD_LIBRARY_PATH", NULL};
         *name; name++)
        if (g_getenv(*name))
            words_add_printf(command, "%s=%s", *name, g_getenv(*name));
    return command;
}

/* Runs a step of the build. Its output is long, so a failure shows just the errors, or the end. */
static bool run_step(const char *tree, const char *const *words, const Words *more, GError **error)
{
    g_autoptr(Words) command = clean_command();
    WORDS_ADD(command, "sh", "-c", "exec \"$@\" >>$0 2>&1", LOG_FILE);
    words_add_all(command, words);
    words_extend(command, more);
    if (command_run(command, tree, NULL))
        return true;
    g_autoptr(Words) excerpt = words_new();
    WORDS_ADD(excerpt, "sh", "-c", "grep -m 20 -E 'error:|undefined ref' $0 || tail -n 20 $0",
              LOG_FILE);
    g_autofree char *lines = command_output(excerpt, tree, NULL);
    return BROKEN(error, "%s failed\n%s", words[0], lines ? g_strchomp(lines) : "");
}

static bool make_empty_folder(const char *output, void *unused, GError **error)
{
    (void)unused;
    return files_make_folder(output, error);
}

/* Where it is installed, ccache spares a second tree the files that it shares with the first. */
static bool run_make(const Job *job, const char *tree, GError **error)
{
    g_autofree char *ccache = g_find_program_in_path("ccache");
    g_autofree char *store =
        ccache ? cache_make("", ".ccache", make_empty_folder, NULL, NULL) : NULL;
    g_autoptr(Words) arguments = words_new();
    words_add_printf(arguments, "--jobs=%u", g_get_num_processors());
    if (store) {
        WORDS_ADD(arguments, "CCACHE_NOHASHDIR=1", "CCACHE_MAXSIZE=200M");
        words_add_printf(arguments, "CCACHE_DIR=%s", store);
        words_add_printf(arguments, "CCACHE_BASEDIR=%s", tree);
        words_add_printf(arguments, "CC=ccache %s", job->settings->compiler);
    }
    return run_step(tree, (const char *[]){"make", NULL}, arguments, error);
}

static bool write_record(const char *tree, Record record, GError **error)
{
    g_autofree char *rule =
        g_strdup_printf("--eval=record: ; $(file >%s,%s)", record.file, record.in_make);
    return run_step(tree, (const char *[]){"make", rule, "record", NULL}, NULL, error);
}

static char *read_within(const char *tree, const char *file, GError **error)
{
    g_autofree char *path = g_build_filename(tree, file, NULL);
    return files_read(path, LARGEST_RECORD_BYTES, error);
}

/* A macro that the source never names, or defines outright, would give the same interpreter
 * under a new label. */
static bool check_macros_named(const Job *job, GError **error)
{
    for (guint i = 0; i < job->settings->macros->len; i++) {
        if (!COMMAND_RUN(job->source, NULL, "grep", "-rqw", "--include=*.[ch]",
                         word_at(job->settings->macros, i), "."))
            return BAD_INPUT(error, "%s never reads the macro %s", job->title,
                             word_at(job->settings->macros, i));
    }
    return true;
}

static bool check_macros_kept(const Job *job, const char *tree, GError **error)
{
    g_autofree char *log = read_within(tree, LOG_FILE, NULL);
    for (guint i = 0; log && i < job->settings->macros->len; i++) {
        g_autofree char *name = g_regex_escape_string(word_at(job->settings->macros, i), -1);
        g_autofree char *warning = g_strdup_printf("[\"']%s[\"'] (macro )?redefined", name);
        if (g_regex_match_simple(warning, log, G_REGEX_RAW, 0))
            return BAD_INPUT(error, "%s defines %s itself, whatever it is given", job->title, name);
    }
    return true;
}

static bool build(const char *tree, void *context, GError **error)
{
    const Job *job = context;
    if (!check_macros_named(job, error))
        return false;
    note("Building %s. This is done once, and takes a few minutes.%s", job->title,
         job->settings->lacking->str);
    g_autofree char *plain = g_strconcat("CC=", job->settings->compiler, NULL);
    bool built = COMMAND_RUN(NULL, error, "cp", "--archive", job->source, tree) &&
                 edits_write(job->files, tree, error) &&
                 run_step(tree, (const char *[]){"./configure", plain, NULL},
                          job->settings->configure, error) &&
                 run_make(job, tree, error) &&
                 /* Or each first import would be timed with its compilation. */
                 run_step(tree,
                          (const char *[]){"./python", "-m", "compileall", "-q", "-j0", "-x",
                                           "/(tests?|idlelib|lib2to3|turtledemo)/", "Lib", NULL},
                          NULL, error) &&
                 write_record(tree, COMPILE, error) && write_record(tree, LINK, error);
    if (!built)
        g_prefix_error(error, "%s did not build: ", job->title);
    return built && check_macros_kept(job, tree, error);
}

char *tree_build(const Variant *variant, const char *source, json_t *edits, const char *title,
                 GError **error)
{
    g_autoptr(BuildSettings) settings = settings_new(variant, error);
    if (!settings)
        return NULL;
    g_autoptr(json_t) files = json_copy(edits);
    json_object_update(files, settings->files);
    g_autofree char *texts = json_dumps(files, JSON_SORT_KEYS);
    g_autofree char *arguments = g_strjoinv("\n", words_vector(settings->configure));
    g_autofree char *key = g_strjoin("\n", basename(source), texts, arguments, settings->compiler,
                                     settings->inputs, settings->lacking->str, NULL);
    return cache_make(key, ".built", build, &(Job){source, title, files, settings}, error);
}

static Words *recorded_command(const char *tree, Record record, GError **error)
{
    g_autofree char *line = read_within(tree, record.file, error);
    if (!line)
        return NULL;
    Words *command = clean_command();
    words_add_split(command, line);
    return command;
}

typedef struct {
    const char *tree;
    json_t *edits;
} Compilation;

static bool compile(const char *output, void *context, GError **error)
{
    const Compilation *job = context;
    if (!files_make_folder(output, error) || !edits_write(job->edits, output, error))
        return false;
    FOR_EACH_TEXT (file, text, job->edits) {
        if (!g_str_has_suffix(file, ".c"))
            continue;
        g_autoptr(Words) command = recorded_command(job->tree, COMPILE, error);
        if (!command)
            return false;
        /* It includes its old neighbours, and __FILE__ is as it was. */
        words_add_printf(command, "-iquote%.*s", (int)(strrchr(file, '/') - file), file);
        words_add_printf(command, "-fmacro-prefix-map=%s/=", output);
        words_add_printf(command, "%s/%s", output, file);
        WORDS_ADD(command, "-c", "-o");
        words_add_printf(command, "%s/%.*so", output, (int)strlen(file) - 1, file);
        if (!command_run(command, job->tree, error))
            return false;
    }
    return true;
}

char *tree_compile(const char *tree, json_t *edits, GError **error)
{
    g_autofree char *texts = json_dumps(edits, JSON_SORT_KEYS);
    g_autofree char *key = g_strjoin("\n", basename(tree), texts, NULL);
    return cache_make(key, ".objects", compile, &(Compilation){tree, edits}, error);
}

bool tree_link(const char *tree, const char *objects, guint32 seed, const char *output,
               GError **error)
{
    g_autoptr(Words) command = recorded_command(tree, LINK, error);
    if (!command)
        return false;
    for (guint i = 0; i < command->len; i++) {
        g_autofree char *own = g_build_filename(objects, word_at(command, i), NULL);
        if (g_str_has_suffix(own, ".o") && g_file_test(own, G_FILE_TEST_EXISTS)) {
            g_free(command->pdata[i]);
            command->pdata[i] = g_steal_pointer(&own);
        }
    }
    /* To lld, a seed of 0 means the clock, and -1 the reverse order. */
    for (const char *const *kind = (const char *[]){"text", "rodata", "data", "bss", NULL}; *kind;
         kind++)
        words_add_printf(command, "-Wl,--shuffle-sections=.%s.*=%u", *kind,
                         1 + seed % (G_MAXINT32 - 1));
    WORDS_ADD(command, "-fuse-ld=lld", "-o", output);
    return command_run(command, tree, error);
}
