/* Redirects the calls that the program's libraries make to a function of another library. */
#ifndef GPULAP_INJECT_CUDA_IMPORTS_H
#define GPULAP_INJECT_CUDA_IMPORTS_H

typedef void gpulap_any_function(void);

/* Covers what is loaded now, and is linked to `original` by `name`. Calls through dlsym stay as they are. */
void gpulap_imports_redirect(const char *name, gpulap_any_function *original, gpulap_any_function *replacement);

#endif
