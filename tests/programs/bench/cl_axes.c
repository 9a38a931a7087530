/* The axes of an OpenCL program, on the null driver. An axis that ends in "-live" keeps what it makes. */
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include "axes.h"
#include "opencl/setup.h"

static struct setup s;
static cl_command_queue queue;
static cl_kernel kernel;
static cl_mem counter;

static void launch_and_finish(cl_command_queue on, cl_kernel which) {
    launch(on, which, NULL, NULL);
    CHECK(clFinish(on));
}

static void finish_hundredth(long i) {
    if (i % 100 == 99) CHECK(clFinish(queue));
}

static void plain(long n) {
    EACH(i, n) {
        launch(queue, kernel, NULL, NULL);
        finish_hundredth(i);
    }
}

static void slow(long n) {
    EACH(i, n) {
        launch(queue, kernel, NULL, NULL);
        if (i % 10 < 9) continue;
        CHECK(clFinish(queue));
        usleep(1000);
    }
}

static void names(long n) {
    EACH(i, n) {
        char name[32];
        snprintf(name, sizeof name, "kernel_%ld", i);
        cl_kernel named = new_kernel(s, name, counter);
        launch_and_finish(queue, named);
        CHECK(clReleaseKernel(named));
    }
}

static void kernels(long n) {
    EACH(i, n) {
        cl_kernel twin = new_kernel(s, "increment", counter);
        launch(queue, twin, NULL, NULL);
        finish_hundredth(i);
        CHECK(clReleaseKernel(twin));
    }
}

static void shapes(long n) {
    EACH(i, n) {
        CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){i + 1}, NULL, 0, NULL, NULL));
        finish_hundredth(i);
    }
}

static void queues(long n) {
    EACH(i, n) {
        cl_command_queue own = new_queue(s, 0);
        launch_and_finish(own, kernel);
        CHECK(clReleaseCommandQueue(own));
    }
}

static void queues_nosync(long n) {
    EACH(i, n) {
        cl_command_queue own = new_queue(s, 0);
        launch(own, kernel, NULL, NULL);
        CHECK(clReleaseCommandQueue(own));
    }
}

static void queues_live(long n) {
    cl_command_queue *all = calloc(n + 1, sizeof *all);
    EACH(i, n) launch(all[i] = new_queue(s, 0), kernel, NULL, NULL);
    EACH(i, n) CHECK(clFinish(all[i]));
    free(all);
}

static void queues_events(long n) {
    EACH(i, n) {
        cl_event done;
        launch(new_queue(s, 0), kernel, NULL, &done);
        CHECK(clWaitForEvents(1, &done));
        CHECK(clReleaseEvent(done));
    }
}

static void contexts(long n) {
    EACH(i, n) {
        cl_context context = CREATE(clCreateContext, NULL, 1, &s.device, NULL, NULL);
        cl_mem buffer = CREATE(clCreateBuffer, context, 0, 64, NULL);
        launch_and_finish(queue, kernel);
        CHECK(clReleaseMemObject(buffer));
        CHECK(clReleaseContext(context));
    }
}

static void programs(long n) {
    EACH(i, n) {
        char source[64];
        snprintf(source, sizeof source, "kernel void nothing_%ld() {}", i);
        cl_program program = build_program(s.context, source);
        launch_and_finish(queue, kernel);
        CHECK(clReleaseProgram(program));
    }
}

/* A new buffer, which is written, launched on and read. */
static cl_mem round_trip(long i, size_t size) {
    int values[16] = {i};
    cl_mem buffer = CREATE(clCreateBuffer, s.context, 0, size, NULL);
    CHECK(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, sizeof values, values, 0, NULL, NULL));
    CHECK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    launch(queue, kernel, NULL, NULL);
    REQUIRE(read_counter(queue, buffer) == i + 1);
    return buffer;
}

static void buffers(long n) { EACH(i, n) CHECK(clReleaseMemObject(round_trip(i, 64))); }
static void buffers_live(long n) { EACH(i, n) round_trip(i, 64); }
static void sizes(long n) { EACH(i, n) CHECK(clReleaseMemObject(round_trip(i, 64 + i))); }

static void parts(long n) {
    cl_mem whole = CREATE(clCreateBuffer, s.context, 0, (n + 1) * sizeof n, NULL);
    EACH(i, n) {
        CHECK(clEnqueueWriteBuffer(queue, whole, CL_TRUE, i * sizeof i, sizeof i, &i, 0, NULL, NULL));
        launch(queue, kernel, NULL, NULL);
    }
}

static void events_live(long n) {
    cl_event *all = calloc(n + 1, sizeof *all);
    EACH(i, n) launch(queue, kernel, all[i], &all[i + 1]);
    if (n) CHECK(clWaitForEvents(n, all + 1));
    EACH(i, n) CHECK(clReleaseEvent(all[i + 1]));
    free(all);
}

static void events_chain(long n) {
    cl_event latest = NULL;
    EACH(i, n) {
        cl_event earlier = latest;
        launch(queue, kernel, earlier, &latest);
        if (earlier) CHECK(clReleaseEvent(earlier));
    }
}

static void *launch_once(void *unused) {
    launch_and_finish(queue, kernel);
    return unused;
}

static void threads(long n) {
    EACH(i, n) {
        pthread_t thread;
        REQUIRE(!pthread_create(&thread, NULL, launch_once, NULL));
        pthread_join(thread, NULL);
    }
}

static void *launch_and_meet(void *barrier) {
    cl_command_queue own = new_queue(s, 0);
    cl_mem count = new_counter(s);
    launch(own, new_kernel(s, "increment", count), NULL, NULL);
    pthread_barrier_wait(barrier);
    REQUIRE(read_counter(own, count) == 1);
    CHECK(clReleaseCommandQueue(own));
    return NULL;
}

static void threads_live(long n) {
    pthread_barrier_t barrier;
    pthread_attr_t small;
    pthread_t *all = calloc(n + 1, sizeof *all);
    pthread_barrier_init(&barrier, NULL, n + 1);
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 256 << 10);
    EACH(i, n) REQUIRE(!pthread_create(&all[i], &small, launch_and_meet, &barrier));
    pthread_barrier_wait(&barrier);
    EACH(i, n) pthread_join(all[i], NULL);
    free(all);
}

static void reap(void) {
    int status;
    REQUIRE(wait(&status) > 0 && status == 0);
}

static void forks(long n) {
    EACH(i, n) {
        if (!fork()) _exit(!!launch_once(NULL));
        reap();
    }
}

static void forks_live(long n) {
    int launched[2], hold[2];
    char byte = 0;
    REQUIRE(!pipe(launched) && !pipe(hold));
    EACH(i, n) {
        if (fork()) continue;
        close(hold[1]);
        launch_once(NULL);
        _exit(write(launched[1], &byte, 1) != 1 || close(launched[1]) || read(hold[0], &byte, 1));
    }
    close(launched[1]);
    EACH(i, n) REQUIRE(read(launched[0], &byte, 1) == 1);
    close(hold[1]);
    EACH(i, n) reap();
}

static void execs(long n) {
    EACH(i, n) {
        if (!fork()) _exit(execl("/proc/self/exe", "child", "plain", "1", "quietly", NULL));
        reap();
    }
}

static const struct axis AXES[] = {
    /* These launch on `counter`, in this process. */
    {"plain", plain},
    {"slow", slow},
    {"names", names},
    {"kernels", kernels},
    {"shapes", shapes},
    {"queues", queues},
    {"queues-nosync", queues_nosync},
    {"queues-live", queues_live},
    {"queues-events", queues_events},
    {"contexts", contexts},
    {"programs", programs},
    {"parts", parts},
    {"events-live", events_live},
    {"events-chain", events_chain},
    {"threads", threads},
    /* These launch on other buffers, or in other processes. */
    {"buffers", buffers},
    {"buffers-live", buffers_live},
    {"sizes", sizes},
    {"threads-live", threads_live},
    {"forks", forks},
    {"forks-live", forks_live},
    {"execs", execs},
    {NULL, NULL},
};

int main(int argc, char **argv) {
    REQUIRE(argc >= 3);
    const struct axis *axis = axis_named(AXES, argv[1]);
    long n = atol(argv[2]);
    s = set_up();
    queue = new_queue(s, 0);
    kernel = new_kernel(s, "increment", counter = new_counter(s));
    axis->grow(n);
    REQUIRE(read_counter(queue, counter) == (axis < axis_named(AXES, "buffers") ? n : 0));
    if (argc == 3) print_peak();
}
