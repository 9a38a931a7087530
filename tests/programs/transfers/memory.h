/* What script.c needs of a GPU API. Commands go to one in-order queue for each device, and none blocks unless it is
 * told to. Any failure ends the process. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { BUFFERS = 4, SIZE = 16 << 10 };

struct range {
    int buffer;
    size_t offset, bytes;
};

/* `kind` is the sort of memory, or of list, and each API has its own. */
void memory_open(const char *kind);
void memory_close(void);
/* Waits for all work, and turns to a device. */
void memory_use(int device);
void memory_wait(void);

/* `trait` is "" or a word of the API's own. */
void memory_new(int buffer, const char *trait);
void memory_free(int buffer);

void memory_up(struct range to, const void *from, bool blocks);
void memory_down(void *to, struct range from, bool blocks);
void memory_copy(struct range to, struct range from);
void memory_fill(struct range to);
/* Reads the buffer's first byte in a way that is neither a plain copy nor a kernel. */
void memory_peek(void *to, int buffer);
/* Maps the buffer, or unmaps it if it is mapped. Only for SVM. */
void memory_map(int buffer);

/* With `indirect`, the kernel is declared able to reach all memory that has an address. */
void memory_launch(const char *kernel, int buffer, bool indirect);

/* Holds the queue up until the gate is opened. */
void memory_shut_gate(void);
void memory_open_gate(void);
