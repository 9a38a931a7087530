/* The least that a program needs from a GPU API, so that one hazard program tests every API.
 * Each API implements it in one file. Any failure ends the process with status 70. */
#pragma once

#include <stdio.h>

struct queue;

/* Each kernel bears the name of its constant, in lower case. */
enum kernel {
    INCREMENT, /* adds 1 to the queue's counter */
    DECREMENT, /* takes 1 from it */
};

/* A new in-order queue on the first device, with a counter of its own. One thread uses it at a time. */
struct queue *queue_open(void);
void queue_close(struct queue *queue);

/* Submits `count` launches, and does not wait. */
void queue_launch(struct queue *queue, enum kernel kernel, long count);
/* Submits one launch, and waits for it by polling alone. */
void queue_launch_and_poll(struct queue *queue, enum kernel kernel);
/* Submits one launch that never completes. */
void queue_launch_stuck(struct queue *queue, enum kernel kernel);

/* Makes a cheap call `count` times: it sets a kernel's argument to what it was. */
void queue_set_argument(struct queue *queue, long count);

void queue_sync(struct queue *queue);
/* Reads the counter with one blocking copy. */
int queue_result(struct queue *queue);

/* Launches INCREMENT `count` times on a new queue, waits, and prints "result COUNT". */
static inline struct queue *queue_work(long count) {
    struct queue *queue = queue_open();
    queue_launch(queue, INCREMENT, count);
    queue_sync(queue);
    printf("result %d\n", queue_result(queue));
    fflush(stdout);
    return queue;
}
