#include "program/program.h"

#include "build/python.h"
#include "program/parts.h"

#include <link.h>

enum { PAGE_BYTES = 4096, MOST_GAP_PAGES = 2048 };

const Module recorder_module = {"recorder.c", 8, 14,
                                "cannot be recorded; record the program in a build with the GIL"};
const Module cap_module = {"cap.c", 10, 14,
                           "has free lists for each thread; to change their cap, rebuild it with "
                           "source=PATH,configure=--disable-gil"};
const Module counter_module = {"counter.c", 8, 99};

/* The program opens our files by such paths, and so inherits no descriptor. */
static char *path_of(int file)
{
    return g_strdup_printf("/proc/%d/fd/%d", getpid(), file);
}

static void set_variable(Program *program, const char *name, const char *value)
{
    program->environment = g_environ_setenv(program->environment, name, value, TRUE);
}

/* The rings take no memory until they are used. */
static bool open_channel(Program *program, GError **error)
{
    void *shared = ftruncate(program->channel_file, CHANNEL_BYTES_WITH_RINGS)
                       ? MAP_FAILED
                       : mmap(NULL, CHANNEL_BYTES_WITH_RINGS, PROT_READ | PROT_WRITE, MAP_SHARED,
                              program->channel_file, 0);
    if (shared == MAP_FAILED)
        return BROKEN(error, "cannot share memory with the program: %s", g_strerror(errno));
    program->channel = shared;
    program->channel->orders.driver_pid = getpid();
    g_autofree char *path = path_of(program->channel_file);
    set_variable(program, CHANNEL_VARIABLE, path);
    return true;
}

Program *program_new(char *const *command, const Words *variables, Limits limits, GError **error)
{
    g_autoptr(Program) program =
        BOXED((Program){g_strdupv((char **)command), g_get_environ(), limits,
                        .channel_file = memfd_create("channel", MFD_CLOEXEC), .preload_file = -1,
                        .allocator_file = -1});
    for (guint i = 0; variables && i < variables->len; i++) {
        g_auto(GStrv) parts = g_strsplit(word_at(variables, i), "=", 2);
        set_variable(program, parts[0], parts[1]);
    }
    bool ready = (program->preload = preload_library(error)) &&
                 (program->startup = startup_folder(error)) && open_channel(program, error);
    return ready ? g_steal_pointer(&program) : NULL;
}

void program_free(Program *program)
{
    if (program->channel)
        munmap(program->channel, CHANNEL_BYTES_WITH_RINGS);
    close(program->channel_file);
    close(program->preload_file);
    close(program->allocator_file);
    g_strfreev(program->command);
    g_strfreev(program->environment);
    g_bytes_unref(program->preload);
    g_free(program->refusal);
    g_free(program->startup);
    g_free(program);
}

void program_use_module(Program *program, const Module *module)
{
    Channel *channel = program->channel;
    program->module = module;
    g_strlcpy(channel->orders.startup, module ? program->startup : "", PATH_MAX);
}

void program_use_allocator(Program *program, const char *path)
{
    g_strlcpy(program->channel->orders.allocator, path, PATH_MAX);
    if (strpbrk(path, " :")) /* which LD_PRELOAD cannot hold */
        program->allocator_file = open(path, O_RDONLY | O_CLOEXEC);
}

/* Ours is the first library to be loaded, and all other mappings go below it. So a copy that
 * claims more zeroed memory moves them all. */
static int preload_with_gap(GBytes *library, size_t gap_bytes)
{
    gsize bytes = g_bytes_get_size(library);
    g_autofree ElfW(Ehdr) *copy = g_memdup2(g_bytes_get_data(library, NULL), bytes);
    ElfW(Phdr) *segments = (ElfW(Phdr) *)(void *)((char *)copy + copy->e_phoff);
    int last = copy->e_phnum - 1;
    while (segments[last].p_type != PT_LOAD)
        last--;
    segments[last].p_memsz += gap_bytes;
    int file = memfd_create(PRELOAD_NAME, MFD_CLOEXEC);
    if (write(file, copy, bytes) != (ssize_t)bytes)
        g_error("cannot write to memory: %s", g_strerror(errno));
    return file;
}

char *program_prepare(Program *program, guint32 seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    Channel *channel = program->channel;
    memset(&channel->outcome, 0, sizeof channel->outcome);
    channel->orders.heap_gap = PAGE_BYTES * g_rand_int_range(random, 0, MOST_GAP_PAGES);
    close(program->preload_file);
    program->preload_file = preload_with_gap(
        program->preload, PAGE_BYTES * (size_t)g_rand_int_range(random, 0, MOST_GAP_PAGES));
    g_autofree char *stack_gap = g_strnfill((gsize)g_rand_int_range(random, 0, PAGE_BYTES), '.');
    if (seed)
        set_variable(program, "CHURNBENCH_STACK_GAP", stack_gap);

    g_autoptr(Words) libraries = words_new();
    words_take(libraries, path_of(program->preload_file));
    if (program->allocator_file >= 0)
        words_take(libraries, path_of(program->allocator_file));
    else if (*channel->orders.allocator)
        WORDS_ADD(libraries, channel->orders.allocator);
    WORDS_ADD(libraries, g_environ_getenv(program->environment, "LD_PRELOAD"));
    return g_strjoinv(":", words_vector(libraries));
}

/* The path has no link in it, as in a process's list of mappings. */
static bool find_module(const Program *program, SeenPython *seen, GError **error)
{
    const Module *module = program->module;
    const Python *python = toolchain_python(seen->file, error);
    if (python && python->is_free_threaded && *program->channel->orders.allocator)
        CHANNEL_COMPLAIN(program->channel, "%.400s " ALLOCATES_FOR_ITSELF, seen->launched_as);
    if (python && python->is_free_threaded && module->without_gil)
        return BAD_INPUT(error, "%s is free-threaded, and so %s", seen->launched_as,
                         module->without_gil);
    if (python && (python->minor < module->oldest || python->minor > module->newest))
        return BAD_INPUT(error, "%s is CPython %s; this needs the insides of 3.%d to 3.%d",
                         seen->launched_as, python->version, module->oldest, module->newest);
    g_autofree char *path = python ? python_module(module->source, python, error) : NULL;
    return path && (realpath(path, seen->module) || BROKEN(error, "'%s' has gone", path));
}

/* If the very first is no use, the program has done nothing yet, and need not run for nothing. */
void program_answer(Program *program)
{
    Channel *channel = program->channel;
    for (int i = 0; i < MIN(channel->python_count, MOST_PYTHONS); i++) {
        SeenPython *seen = &channel->pythons[i];
        g_autoptr(GError) error = NULL;
        if (seen->state != PYTHON_ASKS)
            continue;
        if (!find_module(program, seen, &error) && !program->refusal)
            program->refusal = g_strdup(error->message);
        seen->state = error && program->needs_module && i == 0 ? PYTHON_MUST_STOP : PYTHON_ANSWERED;
    }
}

const char *program_own_python(const Program *program)
{
    return program->channel->pythons[0].state ? program->channel->pythons[0].launched_as : NULL;
}
