#include "heap.h"

/* Blocks travel in chains, so that many share one atomic operation. */
enum { CHAIN_BYTES = 8192 };

static _Atomic size_t estates_tried;
static Estate *_Atomic newest_estate;

static PER_THREAD struct Chain {
    Estate *owner;
    Block *first, *last;
    size_t bytes;
} outgoing;

static bool occupy(Estate *estate)
{
    if (!atomic_exchange(&estate->is_vacant, false))
        return false;
    heap_move_in(estate);
    threads_collect();
    return true;
}

static void vacate(void)
{
    Estate *estate = tuned_heap.estate;
    heap_move_out();
    estate->is_vacant = true;
}

/* Nobody else would free what is sent to a heap whose thread has ended. */
static void tidy_if_vacant(Estate *estate)
{
    while (estate->is_vacant && estate->sent_back) {
        Heap own = tuned_heap;
        if (occupy(estate))
            vacate();
        tuned_heap = own;
    }
}

static void send_chain(void)
{
    struct Chain chain = outgoing;
    outgoing = (struct Chain){0};
    if (!chain.owner)
        return;
    chain.last->next = chain.owner->sent_back;
    while (!atomic_compare_exchange_weak(&chain.owner->sent_back, &chain.last->next, chain.first))
        continue;
    tidy_if_vacant(chain.owner);
}

void threads_send_back(void *block)
{
    const Slab *slab = slab_of(block);
    if (UNLIKELY(slab->owner != outgoing.owner)) {
        send_chain();
        outgoing = (struct Chain){.owner = slab->owner, .last = block};
    }
    push_block(&outgoing.first, block);
    if (UNLIKELY((outgoing.bytes += slab->block_bytes) >= CHAIN_BYTES))
        send_chain();
}

void threads_collect(void)
{
    Block *_Atomic *sent_back = &tuned_heap.estate->sent_back;
    for (Block *next = CORE_THREADS && *sent_back ? atomic_exchange(sent_back, NULL) : NULL, *block;
         (block = next);) {
        next = block->next;
        heap_free(block);
    }
}

bool threads_enter(void)
{
    for (Estate *estate = newest_estate; estate; estate = estate->older)
        if (occupy(estate))
            return true;
    /* An earlier heap may have grown over a home's place. */
    size_t number = estates_tried++;
    Estate *estate = heap_new_estate(number);
    while (!estate && number > 0 && (number = estates_tried++) < MOST_HOMES)
        estate = heap_new_estate(number);
    if (!estate)
        return false;
    estate->older = newest_estate;
    while (!atomic_compare_exchange_weak(&newest_estate, &estate->older, estate))
        continue;
    heap_move_in(estate);
    return true;
}

void threads_leave(void)
{
    Estate *estate = tuned_heap.estate;
    send_chain();
    vacate();
    tidy_if_vacant(estate);
}
