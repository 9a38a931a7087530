/* The log, and its last lines, which are written however the program leaves. */
#include "witness.h"
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static int log_file = -1;
static pid_t program;

void note(const char *format, ...) {
    if (log_file < 0)
        return;
    int programs_errno = errno;
    char line[400];
    int length = snprintf(line, sizeof line, "%d ", gettid());
    va_list arguments;
    va_start(arguments, format);
    length += vsnprintf(line + length, sizeof line - length, format, arguments);
    va_end(arguments);
    if (length >= (int)sizeof line)
        give_up("a line is too long for the log");
    line[length++] = '\n';
    if (write(log_file, line, length) != length)
        give_up("cannot write the log");
    errno = programs_errno;
}

void give_up(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    dprintf(2, "witness: ");
    vdprintf(2, format, arguments);
    dprintf(2, "\n");
    abort();
}

/* The driver prints its debug messages with this. In the log they lie among the calls of their thread. */
EXPORTED int vfprintf(FILE *stream, const char *format, va_list arguments) {
    int __vfprintf_chk(FILE *, int, const char *, va_list);
    if (log_file < 0 || stream != stdout || !is_in_driver(__builtin_return_address(0)))
        return __vfprintf_chk(stream, 0, format, arguments);
    char text[300], *rest;
    int length = vsnprintf(text, sizeof text, format, arguments);
    for (char *line = strtok_r(text, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest))
        note("driver: %s", line);
    return length;
}

static void report(int status, void *unused) {
    if (getpid() != program)
        return;
    quarantine_report();
    gpu_report();
    note("total threads %u", threads_started);
}

EXPORTED void _exit(int status) {
    report(status, NULL);
    for (;;)
        syscall(SYS_exit_group, status);
}

EXPORTED void _Exit(int status) { _exit(status); }

__attribute__((constructor)) static void open_log(void) {
    const char *path = getenv("INTEL_TEST_LOG");
    if (!path)
        return;
    if ((log_file = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0644)) < 0)
        give_up("cannot open %s", path);
    program = getpid();
    /* Registered before the C library's start-up code runs, so it follows every library's destructors. */
    on_exit(report, NULL);
}
