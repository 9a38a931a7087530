/* plugin_host deep|namespace PLUGIN [FUNCTION]: opens a plug-in so that it sees nothing that is preloaded, and calls
 * a function of it. */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

int main(int argc, char **argv) {
    if (argc < 3) return 64;
    void *plugin = strcmp(argv[1], "deep") ? dlmopen(LM_ID_NEWLM, argv[2], RTLD_LAZY)
                                           : dlopen(argv[2], RTLD_LAZY | RTLD_DEEPBIND);
    if (!plugin) return fprintf(stderr, "%s\n", dlerror()), 1;
    if (argc > 3) ((void (*)(void))dlsym(plugin, argv[3]))();
}
