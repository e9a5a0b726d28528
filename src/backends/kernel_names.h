/* Readable names for the kernels of C++ programs. */
#ifndef GPULAP_BACKENDS_KERNEL_NAMES_H
#define GPULAP_BACKENDS_KERNEL_NAMES_H

#include <gpulap/backend.h>

typedef struct gpulap_kernel_names {
    /* For tables: without return type, namespaces and parameters. Long template arguments give way to the first that
     * is a class or lambda of the program's own, as in "elementwise_kernel<FillFunctor<float>>". */
    char name[GPULAP_MAX_NAME_BYTES];
    char *full_name; /* demangled, if that can be done; NULL where it would equal `name`. The caller frees it. */
} gpulap_kernel_names;

/* Takes a function's symbol, or the symbol of a type's name, which is what SYCL calls a kernel. Any other text is its
 * own name. Any thread may call it. It may load the C++ runtime, and takes microseconds: keep the result. */
void gpulap_kernel_names_read(const char *symbol, gpulap_kernel_names *names);

/* Interns the site of a kernel: `desc` with the names of `symbol`, and its hash as the code hash if there is none. */
const gpulap_site *gpulap_kernel_site(gpulap_session *session, const char *symbol, const gpulap_site_desc *desc);

#endif
