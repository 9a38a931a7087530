/* whose_function NAME...: prints each extension function that the platform offers, and the file it is in. */
#include <dlfcn.h>

#include "setup.h"

int main(int argc, char **argv) {
    cl_platform_id platform = set_up().platform;
    for (int i = 1; i < argc; i++) {
        void *function = clGetExtensionFunctionAddressForPlatform(platform, argv[i]);
        Dl_info place;
        if (function) printf("%s %s\n", argv[i], dladdr(function, &place) ? place.dli_fname : "nowhere");
    }
}
