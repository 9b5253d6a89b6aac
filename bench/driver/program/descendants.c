#include "program/descendants.h"

#include "common/proc.h"

#include <math.h>

static char *thread_file(GPid pid, const char *thread, const char *name)
{
    g_autofree char *within = g_build_filename("task", thread, name, NULL);
    return proc_file(pid, within);
}

/* Adds its children to the tree, and returns how many of its threads are running. */
static int visit(GPid pid, GArray *tree)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/task", pid);
    g_autoptr(GDir) threads = g_dir_open(path, 0, NULL);
    int running = 0;
    for (const char *thread; threads && (thread = g_dir_read_name(threads));) {
        g_autofree char *children = thread_file(pid, thread, "children");
        g_autofree char *facts = thread_file(pid, thread, "stat");
        const char *after_name = facts ? strrchr(facts, ')') : NULL;
        running += after_name && g_str_has_prefix(after_name, ") R");
        bool is_held_up = after_name && g_str_has_prefix(after_name, ") D");
        char *next = children;
        for (GPid child; next && (child = (GPid)g_ascii_strtoll(next, &next, 10));)
            g_array_append_vals(tree, &(Descendant){child, .is_vforked = is_held_up}, 1);
    }
    return running;
}

GArray *descendants_of(GPid root)
{
    GArray *tree = g_array_new(FALSE, FALSE, sizeof(Descendant));
    visit(root, tree);
    for (guint i = 0; i < tree->len; i++) {
        int running = visit(g_array_index(tree, Descendant, i).pid, tree);
        g_array_index(tree, Descendant, i).running_threads = running;
    }
    return tree;
}

bool process_is_running(GPid pid)
{
    g_autoptr(GArray) children = g_array_new(FALSE, FALSE, sizeof(Descendant));
    return visit(pid, children) > 0;
}

/* A share of a library's pages would depend on what else is running, so libraries count as much as
 * in the process that has the most of them. */
double descendants_resident_bytes(const GArray *tree)
{
    double own = 0;
    double libraries = 0;
    for (guint i = 0; i < tree->len; i++) {
        GPid pid = g_array_index(tree, Descendant, i).pid;
        if (g_array_index(tree, Descendant, i).is_vforked)
            continue;
        if (tree->len == 1) /* then there is no need to go through its pages */
            return fmax(0, proc_bytes(pid, "status", "VmRSS:"));
        own += fmax(0, proc_bytes(pid, "smaps_rollup", "Pss_Anon:")) +
               fmax(0, proc_bytes(pid, "smaps_rollup", "Pss_Shmem:"));
        libraries = fmax(libraries, proc_bytes(pid, "status", "RssFile:"));
    }
    return own + libraries;
}
