/* Makes a program of very many texts. */
#include "opencl/setup.h"

enum { TEXTS = 2000 };

int main(void) {
    static const char *texts[TEXTS];
    for (int i = 0; i < TEXTS; i++) texts[i] = "/* A line of a source that was read a line at a time. */\n";
    CREATE(clCreateProgramWithSource, set_up().context, TEXTS, texts, NULL);
}
