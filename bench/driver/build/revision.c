#include "build/revision.h"

#include "build/cache.h"
#include "build/toolchain.h"
#include "common/files.h"

typedef struct {
    const char *top, *tree;
} Tree;

static const char *rev_parse(const char *folder, const char *option, const char *argument)
{
    g_autoptr(Words) command = words_new();
    WORDS_ADD(command, "git", "-C", folder, "rev-parse", option,
              argument ? "--end-of-options" : NULL, argument);
    return toolchain_probe(command);
}

/* Through an index of its own. `git archive` would leave out what is marked export-ignore. */
static bool check_out(const char *output, void *context, GError **error)
{
    const Tree *tree = context;
    g_autofree char *index = g_strconcat(output, ".index", NULL);
    g_autoptr(Words) command = words_new();
    WORDS_ADD(command, "env");
    words_add_printf(command, "GIT_INDEX_FILE=%s", index);
    WORDS_ADD(command, "git", "-C", tree->top, "--work-tree", output, "read-tree", "--reset", "-u",
              "--no-sparse-checkout", "--no-recurse-submodules", tree->tree);
    g_autofree char *printed =
        files_make_folder(output, error) ? command_output(command, NULL, error) : NULL;
    files_remove(index);
    return printed;
}

char *revision_export(const char *path, const char *revision, GError **error)
{
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    g_autofree char *folder = g_strdup(absolute);
    while (!g_file_test(folder, G_FILE_TEST_IS_DIR))
        strrchr(folder, '/')[strrchr(folder, '/') == folder] = '\0';
    g_autofree char *wanted = g_strconcat(revision, "^{tree}", NULL);
    Tree tree = {rev_parse(folder, "--show-toplevel", NULL), rev_parse(folder, "--verify", wanted)};
    if (!tree.top)
        return REFUSED(error, "rev needs a git work tree, and '%s' is not in one", path);
    if (!tree.tree)
        return REFUSED(error,
                       "git knows no revision '%s' in '%s'; a shallow clone may have to fetch it",
                       revision, tree.top);
    g_autofree char *copy = cache_make(tree.tree, ".tree", check_out, &tree, error);
    if (!copy)
        return NULL;
    g_autofree char *then = g_build_filename(copy, rev_parse(folder, "--show-prefix", NULL),
                                             absolute + strlen(folder), NULL);
    if (!g_file_test(then, G_FILE_TEST_EXISTS))
        return REFUSED(error, "revision '%s' has no '%s'", revision, path);
    return g_steal_pointer(&then);
}
