/* Uses Level Zero as a SYCL runtime does, through dlopen, or with the argument "loader" only loads it. */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

int main(int count, char **arguments)
{
    void *loader = dlopen("libze_loader.so.1", RTLD_NOW);
    void *symbol = loader ? dlsym(loader, "zeInit") : NULL;
    int (*init)(unsigned flags) = NULL;
    memcpy(&init, &symbol, sizeof init);
    if (!init || ((count < 2 || strcmp(arguments[1], "loader") != 0) && init(0) != 0)) {
        return 1;
    }
    nanosleep(&(struct timespec){.tv_sec = 1}, NULL);
    puts("probe done");
    return 0;
}
