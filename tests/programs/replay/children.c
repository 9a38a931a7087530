/* children PROGRAM...: forks three children, and then does work of its own. One child
 * works, one forks a child that works, and one becomes PROGRAM. No two count to the same number.
 * Children wait for a turn: in the order of their birth, or with BACKWARDS=1 in the opposite one. */
#include <sys/wait.h>

#include "queue.h"
#include "scenes.h"

enum { CHILDREN = 3 };

static int count_to(int count) {
    struct queue *queue = queue_open();
    queue_launch(queue, INCREMENT, count);
    int result = queue_result(queue);
    printf("result %d\n", result);
    return result == count ? 0 : 70;
}

static bool succeeds(pid_t child) {
    int status;
    return waitpid(child, &status, 0) == child && status == 0;
}

static int live(int index, char **program) {
    if (index == 0) return count_to(1);
    if (index == 1) {
        pid_t grandchild = fork();
        return grandchild ? !succeeds(grandchild) : count_to(2);
    }
    return execv(program[0], program);
}

int main(int argc, char **argv) {
    if (argc < 2) return 64;
    setlinebuf(stdout);
    pid_t children[CHILDREN];
    int turns[CHILDREN][2];
    for (int i = 0; i < CHILDREN; i++) {
        if (pipe(turns[i])) return 70;
        if ((children[i] = fork()) != 0) continue;
        close(turns[i][1]);
        return read(turns[i][0], &(char){0}, 1) == 1 ? live(i, argv + 1) : 70;
    }
    for (int turn = 0; turn < CHILDREN; turn++) {
        int i = setting("BACKWARDS", 0) ? CHILDREN - 1 - turn : turn;
        if (write(turns[i][1], "", 1) != 1 || !succeeds(children[i])) return 70;
    }
    return count_to(4);
}
