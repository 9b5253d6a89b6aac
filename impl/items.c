/* Integers and strings: just enough of each to be something for a container to hold, at about the
 * size and the price that it has in CPython 3.11. */
#include "alloc/memory.h"
#include "object.h"

#include <string.h>

enum { DIGIT_BITS = 30, DIGIT_MASK = (1 << DIGIT_BITS) - 1, FIRST_NON_ASCII = 0x80 };

/* `head.size` is the number of digits, with the integer's sign. The lowest digit comes first. */
typedef struct {
    Object head;
    uint32_t digits[];
} Integer;

/* `head.size` is the length in bytes. */
typedef struct {
    Object head;
    int64_t hash; /* -1, as nothing here ever asks for it */
    bool is_ascii;
    void *wide_text;
    char text[];
} String;

static ptrdiff_t digit_count(const Object *integer)
{
    return integer->size < 0 ? -integer->size : integer->size;
}

static size_t integer_bytes(ptrdiff_t digits)
{
    return sizeof(Integer) + (size_t)digits * sizeof(uint32_t);
}

static size_t string_bytes(ptrdiff_t length)
{
    return sizeof(String) + (size_t)length + 1;
}

/* PyObject_Malloc and PyObject_Free. */
CPYTHON_CALL static Object *item_allocate(size_t bytes)
{
    return memory_allocate(FOR_OBJECT, bytes);
}

CPYTHON_CALL static void item_free(Object *item, size_t bytes)
{
    memory_free(FOR_OBJECT, item, bytes);
}

static void integer_destroy(Object *integer)
{
    item_free(integer, integer_bytes(digit_count(integer)));
}

static void string_destroy(Object *string)
{
    item_free(string, string_bytes(string->size));
}

static const Type int_type = {KIND_INT, integer_destroy};
static const Type string_type = {KIND_STRING, string_destroy};

static Object *item_new(const Type *type, ptrdiff_t size, size_t bytes)
{
    Object *item = item_allocate(bytes);
    if (item) {
        item->type = type;
        item->size = size;
        object_revive(item);
    }
    return item;
}

/* PyLong_FromLongLong. */
CPYTHON_CALL static Object *integer_from(int64_t value)
{
    uint64_t magnitude = value < 0 ? -(uint64_t)value : (uint64_t)value;
    ptrdiff_t digits = 0;
    for (uint64_t rest = magnitude; rest; rest >>= DIGIT_BITS)
        digits++;
    Object *integer = item_new(&int_type, value < 0 ? -digits : digits, integer_bytes(digits));
    for (ptrdiff_t i = 0; integer && i < digits; i++, magnitude >>= DIGIT_BITS)
        ((Integer *)integer)->digits[i] = magnitude & DIGIT_MASK;
    return integer;
}

/* PyLong_AsLongLong, which gives -1 for anything else. */
CPYTHON_CALL static int64_t integer_value(const Object *integer)
{
    if (UNLIKELY(integer->type->kind != KIND_INT))
        return -1;
    uint64_t magnitude = 0;
    for (ptrdiff_t i = digit_count(integer); --i >= 0;)
        magnitude = magnitude << DIGIT_BITS | ((const Integer *)integer)->digits[i];
    return (int64_t)(integer->size < 0 ? -magnitude : magnitude);
}

/* PyUnicode_DecodeUTF8, which looks at every byte to learn how wide the characters are. */
CPYTHON_CALL static Object *string_from(const char *text, ptrdiff_t length)
{
    String *string = (String *)item_new(&string_type, length, string_bytes(length));
    if (!string)
        return NULL;
    string->hash = -1;
    string->wide_text = NULL;
    ptrdiff_t ascii = 0;
    while (ascii < length && (unsigned char)text[ascii] < FIRST_NON_ASCII)
        ascii++;
    string->is_ascii = ascii == length;
    memcpy(string->text, text, (size_t)length + 1);
    return &string->head;
}

Result int_new(int64_t value)
{
    return allocated(integer_from(value));
}

int64_t int_value(const Object *integer)
{
    return integer_value(integer);
}

Result string_new(const char *text)
{
    return allocated(string_from(text, (ptrdiff_t)strlen(text)));
}

const char *string_text(const Object *string)
{
    return ((const String *)string)->text;
}

bool items_equal(const Object *left, const Object *right)
{
    if (left->type != right->type || left->size != right->size)
        return false;
    if (left->type == &int_type)
        return integer_value(left) == integer_value(right);
    return memcmp(string_text(left), string_text(right), (size_t)left->size) == 0;
}
