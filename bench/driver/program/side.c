#include "program/side.h"

#include "build/core_build.h"
#include "build/fingerprint.h"
#include "build/python.h"
#include "build/toolchain.h"

enum { BUILT_IN_CAP = 2000 };

static const char *const stock_keys[] = {"maxfreelist", "alloc", "python", "exe", "name", NULL};

/* The cap that a stock interpreter is to be given; -1 if there is none. */
static int64_t stock_cap(const Variant *variant)
{
    const char *cap = variant_setting(variant, "maxfreelist");
    return cap && !variant_setting(variant, "source") ? g_ascii_strtoll(cap, NULL, 10) : -1;
}

static bool check_keys(const Variant *variant, GError **error)
{
    if (variant_setting(variant, "source"))
        return !variant_setting(variant, "python") ||
               BAD_INPUT(error, "source and python each name the interpreter; give one of them");
    FOR_EACH_TEXT (key, value, variant->spec->settings)
        if (!g_strv_contains(stock_keys, key) && !g_str_has_prefix(key, "env."))
            return BAD_INPUT(error, "%s needs the interpreter to be rebuilt: add source=system",
                             key);
    return stock_cap(variant) <= BUILT_IN_CAP ||
           BAD_INPUT(error,
                     "a stock interpreter's cap can only be lowered from %d; to raise it, "
                     "add source=system",
                     BUILT_IN_CAP);
}

static char *find_executable(const char *name, GError **error)
{
    char *path = g_find_program_in_path(name);
    return path ? path : REFUSED(error, "cannot run '%s': there is no such executable", name);
}

/* A version manager's shim, say, would be timed along with every start. */
static char *find_python(const char *name, GError **error)
{
    g_autoptr(Words) command = words_new();
    WORDS_ADD(command, name, "-c", "import sys; print(sys.executable)");
    const char *path = toolchain_probe(command);
    return path && *path == '/'
               ? g_strdup(path)
               : REFUSED(error, "python=%s is not an interpreter that can be run", name);
}

static char *find_allocator(const Variant *variant, GError **error)
{
    const char *flag = variant->allocator->link_flag;
    g_autoptr(Words) command = toolchain_compiler(NULL, false);
    words_add_printf(command, flag ? "-print-file-name=lib%s.so" : "-print-file-name=libc.so.6",
                     flag ? flag + strlen("-l") : "");
    if (!variant_check_installed(variant, error))
        return NULL;
    const char *named =
        variant->allocator == &user_allocator ? variant->library : toolchain_probe(command);
    char path[PATH_MAX];
    return named && realpath(named, path) ? g_strdup(path)
                                          : REFUSED(error, "cannot find %s", variant->library);
}

static GStrv command_for(const Variant *variant, char *const *typed)
{
    GStrv command = g_strdupv((char **)typed);
    if (variant_setting(variant, "exe")) {
        g_free(command[0]);
        command[0] = g_strdup(variant_setting(variant, "exe"));
    }
    return command;
}

/* Even when all is cached it takes a while, so it lasts as long as the process. */
static const Interpreter *interpreter_for(const Variant *variant, const char *own_python,
                                          GError **error)
{
    static GData *known;
    g_autofree char *key = g_strjoin("\n", variant->text, own_python, NULL);
    if (!g_datalist_get_data(&known, key))
        g_datalist_set_data(&known, key, interpreter_build(variant, own_python, error));
    return g_datalist_get_data(&known, key);
}

char *side_admit(const Variant *variant, char *const *typed, GError **error)
{
    const char *python = variant_setting(variant, "python");
    g_auto(GStrv) command = command_for(variant, typed);
    g_autoptr(Words) inputs = words_new();
    const Interpreter *interpreter = NULL;
    if (!check_keys(variant, error) || !words_take(inputs, find_executable(command[0], error)) ||
        (python && !words_take(inputs, find_python(python, error))) ||
        (variant_setting(variant, "alloc") &&
         !words_take(inputs, find_allocator(variant, error))) ||
        (variant_setting(variant, "source") &&
         !(interpreter = interpreter_for(variant, NULL, error))))
        return NULL;
    words_add_all(inputs, (const char *const *)command + 1);
    WORDS_ADD(inputs, interpreter ? interpreter_fingerprint(interpreter) : NULL);
    return fingerprint_words(inputs);
}

/* The command as it is, but for its environment. */
static Program *plain_program(const Variant *variant, char *const *typed, GError **error)
{
    g_auto(GStrv) command = command_for(variant, typed);
    return program_new(command, variant->environment, error);
}

/* Runs the command to find out, once for each environment that it is given. */
static const char *own_python(const Variant *variant, char *const *command, double timeout_seconds,
                              GError **error)
{
    static GData *known;
    g_autoptr(Program) program = plain_program(variant, command, error);
    if (!program)
        return NULL;
    g_autoptr(Words) words = words_new();
    words_extend(words, variant->environment);
    words_add_all(words, (const char *const *)program->command);
    g_autofree char *key = g_strjoinv("\n", words_vector(words));
    if (g_datalist_get_data(&known, key))
        return g_datalist_get_data(&known, key);
    program_use_module(program, &counter_module);
    program->needs_python = true;
    g_autoptr(Trial) trial = trial_run(program, timeout_seconds, error);
    if (trial && !program_own_python(program))
        return REFUSED(error, "the program failed before it started Python: %s", trial->last_words);
    g_datalist_set_data(&known, key, trial ? g_strdup(program_own_python(program)) : NULL);
    return g_datalist_get_data(&known, key);
}

static bool find_stand_in(Side *side, char *const *command, double timeout_seconds, GError **error)
{
    const char *python = own_python(side->variant, command, timeout_seconds, error);
    return python && (side->interpreter = interpreter_for(side->variant, python, error));
}

static bool order_allocator(Program *program, const Variant *variant, GError **error)
{
    g_autofree char *path = find_allocator(variant, error);
    if (!path)
        return false;
    program_use_allocator(program, path);
    bool is_pooled = g_str_has_prefix(variant_setting(variant, "alloc"), "pymalloc+") ||
                     g_str_equal(variant_setting(variant, "alloc"), "pymalloc");
    program->environment = g_environ_setenv(program->environment, "PYTHONMALLOC",
                                            is_pooled ? "pymalloc" : "malloc", TRUE);
    program->channel->orders.unpooled = !is_pooled;
    program->needs_module |= !is_pooled;
    program->needs_python |= is_pooled;
    return true;
}

/* Takes `path` over. */
static bool order_python(Program *program, char *path)
{
    g_autofree char *owned = path;
    program->needs_python = true;
    return owned && g_strlcpy(program->channel->orders.python, owned, PATH_MAX);
}

Side *side_new(const Variant *variant, const Variants *all, char *const *command,
               double timeout_seconds, GError **error)
{
    g_autoptr(Side) side = BOXED((Side){variant, plain_program(variant, command, error)});
    Program *program = side->program;
    if (!program)
        return NULL;
    Orders *orders = &program->channel->orders;
    bool has_source = variant_setting(variant, "source");
    FOR_EACH (other, all) {
        orders->relaunches |= variant_setting(other, "python") || variant_setting(other, "source");
        if (stock_cap(other) >= 0)
            side->timed_module = stock_cap(variant) >= 0 ? &cap_module : &counter_module;
    }
    orders->cap = (int)stock_cap(variant);
    program->needs_module = program->needs_python = orders->cap >= 0;
    const char *python = variant_setting(variant, "python");
    bool ready = (!variant_setting(variant, "alloc") || order_allocator(program, variant, error)) &&
                 (!python || order_python(program, find_python(python, error))) &&
                 (!has_source || find_stand_in(side, command, timeout_seconds, error));
    return ready ? g_steal_pointer(&side) : NULL;
}

void side_free(Side *side)
{
    g_clear_pointer(&side->program, program_free);
    g_free(side);
}

static bool set_up(Side *side, int layout, const Module *module, GError **error)
{
    program_use_module(side->program, module);
    return !side->interpreter ||
           order_python(side->program, interpreter_link(side->interpreter, (guint32)layout, error));
}

/* In a run of the interpreter alone, since the proof would leave its mark on the program. */
static bool prove_cap(char *python, int cap, double timeout_seconds, GError **error)
{
    g_autoptr(Program) program = program_new((char *[]){python, "-c", "", NULL}, NULL, error);
    if (!program)
        return false;
    program_use_module(program, &cap_module);
    program->needs_module = program->needs_python = program->channel->orders.proves_cap = true;
    program->channel->orders.cap = cap;
    g_autoptr(Trial) trial = trial_run(program, timeout_seconds, error);
    return trial && (!trial->wait_status || BROKEN(error, "%s fails with a cap of %d: %s", python,
                                                   cap, trial->last_words));
}

Trial *side_trial(Side *side, double timeout_seconds, GError **error)
{
    const Module *module = side->timed_module ? side->timed_module : &counter_module;
    g_autoptr(Trial) trial =
        set_up(side, 0, module, error) ? trial_run(side->program, timeout_seconds, error) : NULL;
    Channel *channel = side->program->channel;
    for (int i = 0; trial && module == &cap_module && i < MOST_PYTHONS; i++)
        if (*channel->pythons[i].module &&
            !prove_cap(channel->pythons[i].file, channel->orders.cap, timeout_seconds, error))
            return NULL;
    return g_steal_pointer(&trial);
}

Launch *side_launch(Side *side, int layout, Conditions conditions, GError **error)
{
    return set_up(side, layout, side->timed_module, error)
               ? launch_new(side->program, conditions, error)
               : NULL;
}

json_t *side_describe(const Side *side)
{
    const Channel *channel = side->program->channel;
    json_t *setup = json_object();
    const Python *python =
        *channel->pythons[0].module ? toolchain_python(channel->pythons[0].file, NULL) : NULL;
    if (python)
        set_text(setup, "library_version", python->version);
    g_autofree char *allocator = g_filename_display_basename(channel->orders.allocator);
    if (*channel->orders.allocator)
        set_text(setup, "allocator", allocator);
    return setup;
}

bool sides_are_separate_builds(const Variants *variants)
{
    const Variant *first = variants->at[0];
    FOR_EACH (variant, variants)
        if (g_strcmp0(variant_setting(variant, "exe"), variant_setting(first, "exe")) != 0 ||
            g_strcmp0(variant_setting(variant, "python"), variant_setting(first, "python")) != 0 ||
            !variant_setting(variant, "source") != !variant_setting(first, "source"))
            return true;
    return false;
}
