/* script KIND STEP...: does each step, and prints a checksum of the host's arrays.
 *
 * Buffers are `a` to `d`, and arrays `h` to `k`. With `<` or `>` after it, either stands for one half.
 *
 *     new B [TRAIT]   free B          on DEVICE      wait      shut      open
 *     set H BYTE      poke H          move H H       the host's own writes: all, the last byte, and a memcpy
 *     up B H [now]    down H B [now]  copy B B       fill B    peek H B
 *     run KERNEL B [indirect]                        map B
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "memory.h"

static unsigned char arrays[4][SIZE];

static struct range range(const char *name) {
    return (struct range){name[0] - 'a', name[1] == '>' ? SIZE / 2 : 0, name[1] ? SIZE / 2 : SIZE};
}

static unsigned char *array(const char *name) { return arrays[name[0] - 'h'] + range(name).offset; }

static void step(const char *verb, const char *first, const char *second, bool third) {
#define ON(name) if (!strcmp(verb, name)) return
    ON("new") memory_new(range(first).buffer, second);
    ON("free") memory_free(range(first).buffer);
    ON("on") memory_use(atoi(first));
    ON("up") memory_up(range(first), array(second), third);
    ON("down") memory_down(array(first), range(second), third);
    ON("copy") memory_copy(range(first), range(second));
    ON("fill") memory_fill(range(first));
    ON("peek") memory_peek(array(first), range(second).buffer);
    ON("map") memory_map(range(first).buffer);
    ON("run") memory_launch(first, range(second).buffer, third);
    ON("shut") memory_shut_gate();
    ON("open") memory_open_gate();
    memory_wait();
    ON("wait");
    ON("set") (void)memset(array(first), atoi(second), range(first).bytes);
    ON("poke") (void)array(first)[range(first).bytes - 1]++;
    ON("move") (void)memmove(array(first), array(second), range(first).bytes);
    fprintf(stderr, "no step is called %s\n", verb);
    exit(2);
}

int main(int argc, char **argv) {
    memory_open(argv[1]);
    for (int i = 2; i < argc; i++) {
        char words[4][16] = {0};
        sscanf(argv[i], "%15s %15s %15s %15s", words[0], words[1], words[2], words[3]);
        step(words[0], words[1], words[2], words[3][0]);
    }
    memory_wait();
    memory_close();
    unsigned long sum = 0;
    for (size_t i = 0; i < sizeof arrays; i++) sum = sum * 31 + arrays[i / SIZE][i % SIZE];
    printf("sum %lx\n", sum);
}
