/* bare_child HOW SCRIPT: does some work, then has a child with an empty environment run a shell script. */
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "queue.h"

#define IS(name) !strcmp(how, name)

static void become(const char *how, char **words, char **empty) {
    if (IS("execve")) execve("/bin/sh", words, empty);
    if (IS("execvpe")) execvpe("sh", words, empty);
    if (IS("execle")) execle("/bin/sh", "sh", "-c", words[2], NULL, empty);
    if (IS("fexecve")) fexecve(open("/bin/sh", O_RDONLY), words, empty);
    if (IS("execveat")) execveat(AT_FDCWD, "/bin/sh", words, empty, 0);
    clearenv();
    if (IS("execv")) execv("/bin/sh", words);
    if (IS("execvp")) execvp("sh", words);
    if (IS("execl")) execl("/bin/sh", "sh", "-c", words[2], NULL);
    if (IS("execlp")) execlp("sh", "sh", "-c", words[2], NULL);
    _exit(64);
}

int main(int argc, char **argv) {
    if (argc != 3) return 64;
    const char *how = argv[1];
    char *words[] = {"sh", "-c", argv[2], NULL}, *empty[] = {NULL};
    queue_work(10);

    pid_t child;
    if (IS("system")) return clearenv() || system(argv[2]);
    if (IS("popen")) return clearenv() || pclose(popen(argv[2], "w"));
    if (IS("posix_spawn")) {
        posix_spawn(&child, "/bin/sh", NULL, NULL, words, empty);
    } else if (IS("posix_spawnp")) {
        posix_spawnp(&child, "sh", NULL, NULL, words, empty);
    } else if (IS("vfork")) {
        if (vfork() == 0) _exit(execve("/bin/sh", words, empty));
    } else if (fork() == 0) {
        become(how, words, empty);
    }
    int status;
    return wait(&status) < 0 || status != 0;
}
