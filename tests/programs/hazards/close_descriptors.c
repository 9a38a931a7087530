/* Closes every descriptor above stderr before and between its GPU work, and reuses their numbers. */
#include <sys/mman.h>
#include <unistd.h>

#include "queue.h"

enum { FILES = 64 };

int main(void) {
    for (int round = 0; round < 2; round++) {
        closefrom(3);
        for (int i = 0; i < FILES; i++) memfd_create("mine", 0);
        queue_close(queue_work(1000));
        /* Nobody else wrote to them, or closed them. */
        for (int i = 0; i < FILES; i++)
            if (lseek(3 + i, 0, SEEK_END) != 0) return 1;
    }
}
