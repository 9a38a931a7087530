/* in_turn exit|exec: three children in turn leave their device memory unreleased, by ending or by becoming another
 * program. None is reaped, and no other program ends, until all have had their turn. */
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "queue.h"

int main(int argc, char **argv) {
    int hold[2], started[2];
    if (argc != 2 || pipe(hold) || pipe(started)) return 64;
    int execs = !strcmp(argv[1], "exec");
    for (int turn = 0; turn < 3; turn++) {
        pid_t child = fork();
        if (child == 0) {
            queue_work(1);
            if (!execs) _exit(0);
            dup2(hold[0], STDIN_FILENO), dup2(started[1], STDOUT_FILENO), close(hold[1]);
            _exit(execlp("sh", "sh", "-c", "echo; read -r line", NULL));
        }
        if (execs ? read(started[0], &(char){0}, 1) != 1 : waitid(P_PID, child, &(siginfo_t){0}, WEXITED | WNOWAIT))
            return 1;
    }
    close(hold[1]);
    while (wait(NULL) > 0) continue;
}
