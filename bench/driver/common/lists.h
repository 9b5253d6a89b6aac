/* Typed lists that own their items. Each is a GPtrArray, as `list->array`. */
#pragma once

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

/* Defines the type `List`, with prefix_new, prefix_free, and prefix_add, which returns its item
 * and ignores NULL. */
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types
#define DEFINE_LIST(List, prefix, Item, free_item)                                                 \
    typedef union {                                                                                \
        GPtrArray array;                                                                           \
        struct {                                                                                   \
            Item **at;                                                                             \
            guint len;                                                                             \
        };                                                                                         \
    } List;                                                                                        \
    G_GNUC_UNUSED static inline List *prefix##_new(void)                                           \
    {                                                                                              \
        return (List *)g_ptr_array_new_with_free_func((GDestroyNotify)free_item);                  \
    }                                                                                              \
    G_GNUC_UNUSED static inline Item *prefix##_add(List *list, Item *item)                         \
    {                                                                                              \
        return item ? (g_ptr_array_add(&list->array, item), item) : NULL;                          \
    }                                                                                              \
    static inline void prefix##_free(List *list)                                                   \
    {                                                                                              \
        g_ptr_array_unref(&list->array);                                                           \
    }                                                                                              \
    G_DEFINE_AUTOPTR_CLEANUP_FUNC(List, prefix##_free)

#define FOR_EACH(item, list)                                                                       \
    for (__typeof__(**(list)->at) **item##_at = (list)->at, *item;                                 \
         item##_at && item##_at < (list)->at + (list)->len && (item = *item##_at); item##_at++)

/* Over a JSON object whose values are strings. */
#define FOR_EACH_TEXT(key, value, object)                                                          \
    for (const char *key = json_object_iter_key(json_object_iter(object)), *value;                 \
         key && (value = text_at(object, key));                                                    \
         key = json_object_iter_key(json_object_iter_next(object, json_object_key_to_iter(key))))
// NOLINTEND(bugprone-macro-parentheses)

/* A JSON object's string, or NULL; and its number, or 0. */
static inline const char *text_at(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static inline double number_at(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

static inline void set_text(json_t *object, const char *key, const char *text)
{
    json_object_set_new_nocheck(object, key, json_string_nocheck(text));
}

/* 0 to count - 1 in a random order. With no generator it is a new order on every run. */
static inline guint *shuffled(guint count, GRand *random)
{
    guint *order = g_new0(guint, count);
    for (guint i = 0; i < count; i++) {
        guint place = (random ? g_rand_int(random) : g_random_int()) % (i + 1);
        order[i] = order[place];
        order[place] = i;
    }
    return order;
}

/* A copy of a struct, on the heap. */
#define BOXED(...) g_memdup2(&(__VA_ARGS__), sizeof(__VA_ARGS__))
