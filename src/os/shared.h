/* Memory that processes share through a file beside another, for as long as any of them has it open. On Windows it has
 * a name in the login session instead of a file. */
#ifndef GPULAP_OS_SHARED_H
#define GPULAP_OS_SHARED_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct gpulap_os_shared gpulap_os_shared;

/* The file is `beside`, with links followed, and `suffix`. If nobody has it open, or `beside` has been replaced since
 * they opened it, it is made from `first_bytes`, or without those this fails with ESRCH.
 * NULL, with the cause in errno, on failure: EPROTO if it has another size. */
gpulap_os_shared *gpulap_os_shared_open(const char *beside, const char *suffix, const void *first_bytes,
                                        size_t size_bytes);
void *gpulap_os_shared_memory(const gpulap_os_shared *shared);
/* A claim lasts no longer than its process, however that ends. Each user may make one, and need not see its own. */
void gpulap_os_shared_claim(gpulap_os_shared *shared, uint64_t id);
bool gpulap_os_shared_is_claimed(const gpulap_os_shared *shared, uint64_t id);
/* The last to leave removes the file. The memory stays, for threads that may still be in it. */
void gpulap_os_shared_leave(gpulap_os_shared *shared);
/* Leaves, and frees it. Takes NULL. */
void gpulap_os_shared_close(gpulap_os_shared *shared);

#endif
