#include "report/reasons.h"

#include "growth.h"
#include "policy.h"

#include <math.h>

#define MACRO(variant, name) g_ascii_strtod(macro_text(variant, #name, G_STRINGIFY(name)), NULL)

static const char *macro_text(const Variant *variant, const char *name, const char *fallback)
{
    return text_at(variant->macros, name) ? text_at(variant->macros, name) : fallback;
}

/* The model as we ship it. Any other code may do as it likes with its keys. */
static bool follows_policy(const Variant *variant)
{
    return variant_has(variant, TAKES_POLICY) && variant->base != &user_base &&
           !variant_setting(variant, "source") && !variant_setting(variant, "rev");
}

/* Writes out the rule's arithmetic, and returns what it gives; NAN for a rule given in words. */
static double work_out(GString *text, const Variant *variant, const Step *step)
{
    const char *rule = macro_text(variant, "POLICY_GROWTH", "GROWTH_PY39");
    GrowthRequest list = {(ptrdiff_t)step->old_size, (ptrdiff_t)step->old_capacity,
                          (ptrdiff_t)step->size, MACRO(variant, POLICY_GROWTH_FACTOR),
                          (ptrdiff_t)MACRO(variant, POLICY_GROWTH_CONSTANT)};
    ptrdiff_t needed = list.needed;
    bool grows = step->size > step->old_capacity;
    if (step->capacity == MACRO(variant, POLICY_FIRST)) {
        g_string_append_printf(text, "no buffer is smaller than first=%.0f", step->capacity);
        return step->capacity;
    }
    if (step->request.kind == REQUEST_EXTEND && step->old_capacity == 0 &&
        MACRO(variant, POLICY_EXTEND_PRESIZES) > 0 && step->capacity <= step->size + 1) {
        g_string_append_printf(text, "a list with no buffer gets just %td, made even", needed);
        return (double)round_up(needed, 2);
    }
    if (g_str_equal(rule, "GROWTH_PY39")) {
        ptrdiff_t roomy = scaled(needed, list.factor) + list.constant;
        g_string_append_printf(text, "%td × %g + %td = %td, ", needed, list.factor, list.constant,
                               roomy);
        if (growth_py39(list) == roomy / 4 * 4)
            g_string_append(text, "down to a multiple of 4");
        else
            g_string_append_printf(text, "but so large a jump gets just %td, up to a multiple of 4",
                                   needed);
        return (double)growth_py39(list);
    }
    if (g_str_equal(rule, "GROWTH_PY27")) {
        ptrdiff_t capacity = growth_proposal(GROWTH_PY27, list);
        g_string_append_printf(text, "%td + %td/8 + %td = %td", needed, needed,
                               capacity - needed - needed / 8, capacity);
        return (double)capacity;
    }
    if (!grows && !g_str_equal(rule, "GROWTH_EXACT")) {
        g_string_append_printf(text, "%td and half as many again", needed);
        return floor(1.5 * step->size);
    }
    if (g_str_equal(rule, "GROWTH_FACTOR")) {
        ptrdiff_t capacity = growth_proposal(GROWTH_FACTOR, list);
        if (list.capacity)
            g_string_append_printf(text, "%td × %g = %td", list.capacity, list.factor, capacity);
        else
            g_string_append_printf(text, "a first buffer has %td", capacity);
        if (capacity < needed)
            g_string_append_printf(text, ", but %td are needed", needed);
        return (double)at_least(needed, capacity);
    }
    for (const Choice *named = growth_rules; named->name; named++)
        if (g_str_equal(named->macro_value, rule))
            g_string_append_printf(text, "by the rule %s (%s)", named->name, named->about);
    return NAN;
}

static void explain_resize(GString *text, const Variant *variant, const Step *step)
{
    g_string_append(text, step->size > step->old_capacity ? "grows" : "shrinks");
    g_autoptr(GString) sum = g_string_new(NULL);
    double expected = follows_policy(variant) ? work_out(sum, variant, step) : INFINITY;
    if (expected < step->capacity && MACRO(variant, POLICY_ROUNDUP) > 0)
        g_string_append(sum, ", and the block has room for more");
    else if (!isnan(expected) && expected != step->capacity)
        g_string_truncate(sum, 0);
    if (follows_policy(variant) && step->size < step->old_size)
        g_string_append_printf(text, ", being under 1/%.0f full", MACRO(variant, POLICY_SHRINK));
    g_string_append_printf(text, "%s%s; %.0f to %.0f bytes", sum->len ? ": " : "", sum->str,
                           step->old_capacity * sizeof(void *), step->capacity * sizeof(void *));
}

static void explain_list(GString *text, const Variant *variant, const Step *step)
{
    if (isnan(step->capacity))
        return;
    if (step->request.kind == REQUEST_NEW) {
        g_string_append_printf(text, "%.0f bytes of slots", step->capacity * sizeof(void *));
        return;
    }
    if (step->capacity == 0 && step->old_capacity > 0)
        g_string_append(text, "empty, so it gives up its slots");
    else if (step->capacity != step->old_capacity)
        explain_resize(text, variant, step);
    else if (step->size != step->old_size)
        g_string_append(text, step->size > step->old_size ? "there is room" : "keeps its buffer");
    if (step->moved_bytes > 0)
        g_string_append_printf(text, "; %.0f bytes move", step->moved_bytes);
}

/* Why no tuple of this length is ever kept; NULL if some are, or if that is not known. */
static char *why_never_kept(const Variant *variant, int64_t length)
{
    double longest = MACRO(variant, POLICY_MAXSAVESIZE);
    if (!follows_policy(variant))
        return NULL;
    if (MACRO(variant, POLICY_FREELIST) == 0)
        return g_strdup("the free lists are off");
    if ((double)length > longest)
        return g_strdup_printf("no tuple of over %.0f items is kept", longest);
    return MACRO(variant, POLICY_MAXFREELIST) == 0 ? g_strdup("the cap is 0") : NULL;
}

static void explain_tuple(GString *text, const Variant *variant, const Step *step)
{
    RequestKind kind = step->request.kind;
    g_autofree char *never = why_never_kept(variant, step->request.first);
    if (isnan(step->depth))
        g_string_append(text, "this core does not count what its free lists do");
    else if (kind == REQUEST_COLLECT)
        g_string_append_printf(text, "the free lists held %.0f, and now hold none",
                               fabs(step->depth_change));
    else if (step->request.first == 0)
        g_string_append(text, "there is only one empty tuple");
    else if (kind == REQUEST_TUPLE && step->hits > 0)
        g_string_append(text, "reuses a dead tuple of this length");
    else if (kind == REQUEST_TUPLE)
        g_string_append_printf(text, "%s, so %.0f bytes are allocated",
                               never             ? never
                               : step->depth > 0 ? "tuples of this length are kept but never reused"
                                                 : "the free list for this length is empty",
                               step->tuple_bytes);
    else if (step->depth_change > 0)
        g_string_append(text, "waits on the free list for this length");
    else if (never || follows_policy(variant))
        g_string_append_printf(text, "%s, so it goes back to the allocator",
                               never ? never : "the free list is at its cap");
}

char *step_reason(const Variant *variant, const Step *step)
{
    GString *text = g_string_new(NULL);
    (step->request.kind >= REQUEST_TUPLE ? explain_tuple : explain_list)(text, variant, step);
    return g_string_free(text, FALSE);
}
