/* A user's own XPTI subscriber, which prints each stream that it is offered. */
#include <stdio.h>

void xptiTraceInit(unsigned major, unsigned minor, const char *version, const char *stream) {
    fprintf(stderr, "subscriber was offered %s %u.%u %s\n", stream, major, minor, version);
}

void xptiTraceFinish(const char *stream) { (void)stream; }
