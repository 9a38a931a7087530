/* Builds its kernel for each step. "up-front" builds them all first, "pieces" cuts the source in another place each
 * time, and "linked" compiles and links. In the near misses the options or the source differ, the source takes in
 * a file that changes, or the builds fail. */
#include "twins.h"

static cl_program build(int step) {
    char source[200], options[40];
    if (is("include")) {
        FILE *header = fopen("step.h", "w");
        fprintf(header, "#define STEP %d\n", step);
        fclose(header);
    }
    const char *opening = is("include") ? "# include \"step.h\"" : is("failed") ? "#error" : "";
    sprintf(source, "%s\nkernel void add(global int *x) { *x += %d; }", opening, is("sources") ? step : 1);
    sprintf(options, "-I. -DUNUSED=%d", is("options") ? step : 0);

    size_t cut = is("pieces") ? step + 1 : 1;
    const char *pieces[] = {source, source + cut};
    cl_program program = CREATE(clCreateProgramWithSource, s.context, 2, pieces, (size_t[]){cut, 0});
    if (is("linked")) {
        CHECK(clCompileProgram(program, 1, &s.device, options, 0, NULL, NULL, NULL, NULL));
        return CREATE(clLinkProgram, s.context, 0, NULL, "", 1, &program, NULL, NULL);
    }
    /* To name the only device is the same as to name none. */
    cl_int status = clBuildProgram(program, step % 2, step % 2 ? &s.device : NULL, options, NULL, NULL);
    REQUIRE((status != CL_SUCCESS) == is("failed"));
    return program;
}

static void work(int count) {
    cl_program programs[count];
    for (int i = 0; is("up-front") && i < count; i++) programs[i] = build(i);
    for (int i = 0; i < count; i++) {
        if (!is("up-front")) programs[i] = is("mended") && i ? programs[0] : build(i);
        launch(queue, increment, NULL, NULL);
        read_counter(queue, counter);
    }
}
