/* deep_forks PLUGIN: opens a plug-in deeply, and forks 300 times while a thread looks up a function in it. Each child
 * looks it up too. The program makes no GPU call. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

static void *plugin;

static void *look_up(void *unused) {
    while (dlsym(plugin, "whose_lookup")) {}
    return unused;
}

int main(int argc, char **argv) {
    pthread_t thread;
    if (argc != 2 || !(plugin = dlopen(argv[1], RTLD_NOW | RTLD_DEEPBIND))) return 64;
    if (pthread_create(&thread, NULL, look_up, NULL)) return 1;
    for (int i = 0; i < 300; i++) {
        int status;
        if (!fork()) {
            alarm(10);
            _exit(!dlsym(plugin, "whose_lookup"));
        }
        if (wait(&status) < 0 || status) return puts("a child hung"), 1;
    }
    _exit(0);
}
