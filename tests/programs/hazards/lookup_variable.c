/* A plug-in with a variable that begins as `dlsym`, and that its constructor changes. */
#include <dlfcn.h>
#include <stdio.h>

static void *own_lookup(void *library, const char *name) { return name ? NULL : library; }

void *(*lookup)(void *, const char *) = dlsym;

__attribute__((constructor)) static void loaded(void) { lookup = own_lookup; }

void whose_lookup(void) { puts(lookup == own_lookup ? "its own" : "another's"); }
