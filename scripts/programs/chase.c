/* Follows a random cycle through KIB of memory, for STEPS thousand steps. Its time is nearly all
 * cache misses, so it is the hardest case for taking turns. */
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    _Alignas(64) long next;
} Line;

static long setting(const char *name)
{
    const char *text = getenv(name);
    return text ? strtol(text, NULL, 10) : 1;
}

int main(void)
{
    long count = setting("KIB") * 1024 / (long)sizeof(Line);
    Line *lines = aligned_alloc(sizeof(Line), (size_t)count * sizeof(Line));
    lines[0].next = 0;
    for (long i = 1; i < count; i++) {
        Line *before = &lines[random() % i];
        lines[i].next = before->next;
        before->next = i;
    }
    long at = 0;
    for (long steps = 1000 * setting("STEPS"); steps > 0; steps--)
        at = lines[at].next;
    return printf("%ld\n", at) < 0;
}
