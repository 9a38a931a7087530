/* stubs: goes through each function of the library that is written in assembly, and prints what arrived. The lists
 * are longer than any architecture passes in registers. */
#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define WORDS "sh", "-c", "echo $0 $* $MARK", name, "1", "2", "3", "4", "5", "6", "7", "8", "9", NULL

static int become(const char *name, const char *shell) {
    char *environment[] = {"MARK=given", NULL};
    if (!strcmp(name, "execl")) return execl(shell, WORDS);
    if (!strcmp(name, "execlp")) return execlp(shell, WORDS);
    return execle(shell, WORDS, environment);
}

static void require_ours(const char *name) {
    Dl_info about;
    if (!dladdr(dlsym(RTLD_DEFAULT, name), &about) || !strstr(about.dli_fname, "libxpuprof")) exit(70);
}

int main(void) {
    /* What comes next after this program is the library. After the library, it would be glibc. */
    require_ours("dlsym");
    if (dlsym(RTLD_NEXT, "execl") != dlsym(RTLD_DEFAULT, "execl")) return 71;

    const char *names[] = {"execl", "execlp", "execle"};
    for (int index = 0; index < 3; index++) {
        require_ours(names[index]);
        if (become(names[index], "/nonexistent/sh") != -1 || errno != ENOENT) return 72;
        if (fork() == 0) {
            /* The shell is the host's, and needs its own libraries. */
            clearenv();
            setenv("MARK", "inherited", 1);
            _exit(become(names[index], "/bin/sh"));
        }
        int status;
        if (wait(&status) < 0 || status != 0) return 73;
    }
    return 0;
}
