/* Numbers the threads that are alive. */
#include "os/thread.h"

#include <stdatomic.h>

static atomic_uint turns[GPULAP_THREAD_SEATS]; /* odd while the seat is taken */
static _Thread_local gpulap_seat own;
static gpulap_once once = GPULAP_ONCE_INITIALIZER;
static gpulap_thread_key key;
static bool has_key;

static void leave(void *turn)
{
    own.turn = 0;
    atomic_fetch_add((atomic_uint *)turn, 1);
}

static void create_key(void)
{
    has_key = gpulap_thread_key_create(&key, leave);
}

/* Apart, so that a seated thread saves no registers. */
__attribute__((noinline)) static gpulap_seat take_seat(void)
{
    for (uint32_t number = 0; !own.turn && number < GPULAP_THREAD_SEATS; number++) {
        uint32_t turn = atomic_load(&turns[number]);
        if (turn % 2 == 0 && atomic_compare_exchange_strong(&turns[number], &turn, turn + 1)) {
            own = (gpulap_seat){number, turn + 1};
            gpulap_thread_once(&once, create_key);
            if (has_key) {
                gpulap_thread_key_set(key, &turns[number]);
            }
        }
    }
    return own;
}

gpulap_seat gpulap_thread_seat(void)
{
    gpulap_seat seat = own;
    return seat.turn ? seat : take_seat();
}
