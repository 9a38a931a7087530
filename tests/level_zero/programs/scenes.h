/* For a program whose one argument names a function to run. */
#pragma once
#include <stdlib.h>
#include <string.h>

struct scene {
    const char *name;
    void (*play)(void);
};

#define SCENE(function) {#function, function}

/* `scenes` ends with an empty entry. A wrong command line ends the program with status 64. */
static inline struct scene chosen_scene(int argc, char **argv, const struct scene *scenes) {
    for (; argc == 2 && scenes->name; scenes++)
        if (!strcmp(argv[1], scenes->name))
            return *scenes;
    exit(64);
}
