/* The JSON-lines log at ZE_TEST_LOG. Each line is one append, so that processes and drivers can share a file
 * and a killed process loses nothing. */
#include "call.h"
#include <dlfcn.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

const char *driver_name;
static char *quoted_driver_name;
static int file = -1;

static void fail(void) {
    perror("test driver: cannot write ZE_TEST_LOG");
    _Exit(2);
}

__attribute__((constructor)) static void open_log(void) {
    Dl_info self;
    dladdr(&file, &self);
    driver_name = basename(self.dli_fname);
    quoted_driver_name = json_string(driver_name);
    const char *path = getenv("ZE_TEST_LOG");
    if (path && (file = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0644)) < 0)
        fail();
}

bool log_is_open(void) { return file >= 0; }

void log_record(const char *type, const char *fields, ...) {
    if (!log_is_open())
        return;
    char *line;
    size_t length;
    FILE *text = open_memstream(&line, &length);
    fprintf(text, "{\"type\":\"%s\",\"pid\":%d,\"driver\":%s,", type, getpid(), quoted_driver_name);
    va_list values;
    va_start(values, fields);
    vfprintf(text, fields, values);
    va_end(values);
    fputs("}\n", text);
    fclose(text);
    if (write(file, line, length) != (ssize_t)length)
        fail();
    free(line);
}

char *json_string(const char *text) {
    char *quoted = malloc(6 * strlen(text) + 3), *end = stpcpy(quoted, "\"");
    for (const unsigned char *c = (const unsigned char *)text; *c; c++)
        end += sprintf(end, *c < ' ' || *c == '"' || *c == '\\' ? "\\u%04x" : "%c", *c);
    strcpy(end, "\"");
    return quoted;
}
