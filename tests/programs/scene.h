/* For a program whose arguments name functions to run. */
#pragma once
#include <stdlib.h>
#include <string.h>

struct scene {
    const char *name;
    void (*play)(void);
};

#define SCENE(function) {#function, function}

/* `scenes` ends with an empty entry. An unknown name ends the program with status 64. */
static inline struct scene scene_named(const char *name, const struct scene *scenes) {
    for (; scenes->name; scenes++)
        if (!strcmp(name, scenes->name)) return *scenes;
    exit(64);
}
