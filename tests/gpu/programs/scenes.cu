// scenes SCENE [NUMBER]: small CUDA programs that know their own counts. Each prints its result as JSON.
#include <nvtx3/nvToolsExt.h>

#include <atomic>
#include <csignal>
#include <cstring>
#include <thread>
#include <unistd.h>
#include <vector>

#include "counting.cuh"

__global__ void spin(Count *count, long long cycles) {
    for (long long start = clock64(); clock64() - start < cycles;) {}
    atomicAdd(count, 1ULL);
}

__global__ void hold(volatile int *is_released, long long most_cycles) {
    for (long long start = clock64(); !*is_released && clock64() - start < most_cycles;) {}
}

__global__ void reverse(int *values) {
    __shared__ int block[256];
    int *mine = values + blockIdx.x * 256 + threadIdx.x;
    block[threadIdx.x] = *mine;
    __syncthreads();
    *mine = block[255 - threadIdx.x] + 1;
}

static long long cycles_of(double microseconds) {
    int kilohertz;
    CHECK(cudaDeviceGetAttribute(&kilohertz, cudaDevAttrClockRate, 0));
    return (long long)(kilohertz * microseconds / 1000);
}

// Every kind of command, on two streams.
static void mix() {
    const size_t count = 64 * 256, bytes = count * sizeof(int);
    std::vector<int> pageable(count);
    for (size_t i = 0; i < count; i++) pageable[i] = (int)i;
    int *first, *second, *pinned;
    CHECK(cudaMalloc(&first, 8 << 20));
    CHECK(cudaMalloc(&second, 4 << 20));
    CHECK(cudaMallocHost(&pinned, bytes));
    cudaStream_t one = new_stream(), other = new_stream();
    CHECK(cudaMemsetAsync(second, 0, 2 * bytes, other));
    CHECK(cudaMemcpyAsync(first, pageable.data(), bytes, cudaMemcpyHostToDevice, one));
    for (int i = 0; i < 100; i++) reverse<<<64, 256, 0, one>>>(first);
    CHECK(cudaStreamSynchronize(one));
    CHECK(cudaMemcpyAsync(second, first, bytes, cudaMemcpyDeviceToDevice, other));
    for (int i = 0; i < 7; i++) inside<<<1, 1, 0, other>>>(counter);
    CHECK(cudaMemcpyAsync(pinned, second, bytes, cudaMemcpyDeviceToHost, other));
    CHECK(cudaStreamSynchronize(other));
    long long sum = 0;
    for (size_t i = 0; i < count; i++) sum += pinned[i];
    cudaFuncAttributes attributes;
    CHECK(cudaFuncGetAttributes(&attributes, reverse));
    CHECK(cudaFree(first));
    CHECK(cudaFree(second));
    CHECK(cudaFreeHost(pinned));
    printf("{\"sum\": %lld, \"registers\": %d}\n", sum, attributes.numRegs);
}

// A graph of nine `spin` kernels of 20 us, and one `after`. Given two buffers, it also has a copy and a fill.
static cudaGraphExec_t capture(cudaStream_t stream, char *from = nullptr, char *to = nullptr) {
    long long cycles = cycles_of(20);
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    for (int i = 0; i < 9; i++) spin<<<1, 1, 0, stream>>>(counter, cycles);
    after<<<1, 1, 0, stream>>>(counter);
    if (to) CHECK(cudaMemcpyAsync(to, from, 4096, cudaMemcpyDeviceToDevice, stream));
    if (to) CHECK(cudaMemsetAsync(to, 0, 4096, stream));
    CHECK(cudaStreamEndCapture(stream, &graph));
    CHECK(cudaGraphInstantiateWithFlags(&executable, graph, 0));
    return executable;
}

static void graph(long launches) {
    cudaStream_t stream = new_stream();
    cudaGraphExec_t executable = capture(stream);
    for (long i = 0; i < launches; i++) CHECK(cudaGraphLaunch(executable, stream));
    print_count();
}

// Prints its pid once a second.
static void soak(long seconds) {
    cudaStream_t stream = new_stream();
    cudaGraphExec_t executable = capture(stream);
    long launches = 0;
    for (long second = 0; second < seconds; second++) {
        for (long long end = now_ns() + 1000000000; now_ns() < end;) {
            for (int i = 0; i < 10; i++, launches++) CHECK(cudaGraphLaunch(executable, stream));
            CHECK(cudaStreamSynchronize(stream));
        }
        printf("%d\n", getpid());
        fflush(stdout);
    }
    printf("{\"launches\": %ld, \"count\": %llu}\n", launches, counted());
}

// Each step uploads, has 60 commands within the device and a graph with two transfers, and reads a number back.
static void transfers(long steps) {
    const size_t bytes = 1 << 20;
    char *first, *second, *pinned;
    CHECK(cudaMalloc(&first, 64 * bytes));
    CHECK(cudaMalloc(&second, 64 * bytes));
    CHECK(cudaMallocHost(&pinned, bytes));
    cudaStream_t stream = new_stream();
    cudaGraphExec_t executable = capture(stream, first, second);
    for (long step = 0; step < steps; step++) {
        CHECK(cudaMemcpyAsync(first, pinned, bytes, cudaMemcpyHostToDevice, stream));
        for (int i = 0; i < 20; i++) {
            launch_many(1, stream);
            CHECK(cudaMemcpyAsync(second, first, 32 * bytes, cudaMemcpyDeviceToDevice, stream));
            CHECK(cudaMemsetAsync(second, 0, 64 * bytes, stream));
        }
        CHECK(cudaGraphLaunch(executable, stream));
        // It is still queued when the launches after it have had copies' records switched off.
        CHECK(cudaMemcpyAsync(pinned, second, 8, cudaMemcpyDeviceToHost, stream));
        launch_many(20, stream);
        CHECK(cudaStreamSynchronize(stream));
    }
    print_count();
}

// Two threads upload and launch in turn, while this one waits in every way, allocates, and makes streams.
static void crowd(long steps) {
    char *device, *pinned;
    CHECK(cudaMalloc(&device, 8192));
    CHECK(cudaMallocHost(&pinned, 4096));
    std::atomic<int> working{2};
    auto work = [&] {
        cudaStream_t stream = new_stream();
        for (long step = 0; step < steps; step++) {
            CHECK(cudaMemcpyAsync(device, pinned, 4096, cudaMemcpyHostToDevice, stream));
            for (int i = 0; i < 10; i++) {
                launch_many(1, stream);
                CHECK(cudaMemcpyAsync(device + 4096, device, 4096, cudaMemcpyDeviceToDevice, stream));
                CHECK(cudaMemsetAsync(device, 0, 64, stream));
            }
            CHECK(cudaStreamSynchronize(stream));
        }
        working--;
    };
    std::thread one(work), other(work);
    cudaEvent_t event;
    CHECK(cudaEventCreate(&event));
    for (void *memory; working; usleep(200)) {
        cudaStream_t stream = new_stream();
        CHECK(cudaMalloc(&memory, 4096));
        CHECK(cudaEventRecord(event, stream));
        CHECK(cudaEventSynchronize(event));
        CHECK(cudaDeviceSynchronize());
        CHECK(cudaFree(memory));
        CHECK(cudaStreamDestroy(stream));
    }
    one.join(), other.join();
    print_count();
}

// One kernel runs until all the launches of another stream have ended.
static void outlasted(long launches) {
    cudaStream_t one = new_stream(), other = new_stream();
    int *is_released;
    CHECK(cudaMallocHost(&is_released, sizeof *is_released));
    *is_released = 0;
    // Loading a kernel may wait for those that are running.
    launch_many(1, other);
    hold<<<1, 1, 0, one>>>(is_released, cycles_of(30e6));
    launch_many(launches - 1, other);
    CHECK(cudaStreamSynchronize(other));
    *(volatile int *)is_released = 1;
    print_count();
}

// SIGALRM's handler calls `exit(3)` while the thread waits for a fourth kernel.
static void interrupted() {
    launch_many(3);
    counted();
    spin<<<1, 1>>>(counter, cycles_of(1e6));
    signal(SIGALRM, [](int) { exit(3); });
    ualarm(100000, 0);
    counted();
}

static void threads(long launches) {
    std::vector<std::thread> all;
    for (int i = 0; i < 4; i++) all.emplace_back([=] { launch_many(launches, new_stream()); });
    for (std::thread &thread : all) thread.join();
    print_count();
}

static void ranges() {
    nvtxDomainHandle_t domain = nvtxDomainCreateA("solver");
    nvtxEventAttributes_t sweep = {};
    sweep.version = NVTX_VERSION;
    sweep.size = NVTX_EVENT_ATTRIB_STRUCT_SIZE;
    sweep.messageType = NVTX_MESSAGE_TYPE_REGISTERED;
    sweep.message.registered = nvtxDomainRegisterStringA(domain, "sweep");
    launch_many(5);
    for (int step = 0; step < 10; step++) {
        nvtxRangePushA("step");
        inside<<<1, 1>>>(counter);
        nvtxDomainRangePushEx(domain, &sweep);
        for (int i = 0; i < 2; i++) inside<<<1, 1>>>(counter);
        nvtxDomainRangePop(domain);
        nvtxRangePop();
    }
    nvtxRangeId_t started = nvtxRangeStartA("ending");
    for (int i = 0; i < 4; i++) after<<<1, 1>>>(counter);
    nvtxRangeEnd(started);
    print_count();
}

static void start_and_stop() {
    launch_many(5);
    CHECK(cudaProfilerStart());
    for (int i = 0; i < 7; i++) inside<<<1, 1>>>(counter);
    CHECK(cudaProfilerStop());
    for (int i = 0; i < 3; i++) after<<<1, 1>>>(counter);
    print_count();
}

// Capture begins while another thread is blocked in a copy. Five launches come before that returns, and seven after.
static void start_while_blocked() {
    cudaStream_t one = new_stream(), other = new_stream();
    volatile int *is_released;
    CHECK(cudaMallocHost((void **)&is_released, sizeof *is_released));
    *is_released = 0;
    // Loading a kernel may wait for those that are running.
    launch_many(1, other);
    inside<<<1, 1, 0, other>>>(counter);
    hold<<<1, 1, 0, one>>>(is_released, cycles_of(30e6));
    std::thread blocked([=] {
        Count pageable;
        CHECK(cudaMemcpyAsync(&pageable, counter, sizeof pageable, cudaMemcpyDeviceToHost, one));
    });
    usleep(500000);
    CHECK(cudaProfilerStart());
    launch_many(5, other);
    *is_released = 1;
    blocked.join();
    for (int i = 0; i < 7; i++) inside<<<1, 1, 0, other>>>(counter);
    print_count();
}

// Launches every 10 ms until `end_ns`, and prints the time of day before and after each launch.
static void ticks(long long end_ns) {
    printf("{\"launches\": [");
    for (const char *comma = ""; now_ns() < end_ns; comma = ", ") {
        long long start = now_ns(CLOCK_REALTIME);
        launch_many(1);
        printf("%s[%lld, %lld]", comma, start, now_ns(CLOCK_REALTIME));
        usleep(10000);
    }
    printf("], \"count\": %llu}\n", counted());
}

static void poll_after_launch() {
    spin<<<1, 1>>>(counter, 0);
    counted();
    spin<<<1, 1>>>(counter, cycles_of(200000));
    printf("{\"finished\": %s}\n", cudaStreamQuery(0) == cudaSuccess ? "true" : "false");
    CHECK(cudaDeviceSynchronize());
}

// The first launches ended two seconds before the kill, and the last were made just before it.
static void killed() {
    launch_many(20000);
    counted();
    sleep(2);
    launch_many(500);
    raise(SIGKILL);
}

// One kernel of 100 ms is running at any time.
static void killed_while_busy() {
    for (int i = 0; i < 20; i++) {
        CHECK(cudaDeviceSynchronize());
        spin<<<1, 1>>>(counter, cycles_of(100000));
    }
    raise(SIGKILL);
}

static void managed() {
    const size_t count = 1 << 20;
    int *values;
    CHECK(cudaMallocManaged(&values, count * sizeof(int)));
    for (size_t i = 0; i < count; i++) values[i] = 1;
    reverse<<<count / 256, 256>>>(values);
    CHECK(cudaDeviceSynchronize());
    long long sum = 0;
    for (size_t i = 0; i < count; i++) sum += values[i];
    CHECK(cudaFree(values));
    printf("{\"sum\": %lld}\n", sum);
}

static void managed_thrice() {
    managed();
    CHECK(cudaProfilerStart());
    managed();
    CHECK(cudaProfilerStop());
    managed();
}

// Which copy of CUPTI is in this process.
static void cupti() {
    launch_many(3);
    char line[4096], path[4096] = "";
    FILE *maps = fopen("/proc/self/maps", "r");
    while (fgets(line, sizeof line, maps))
        if (strstr(line, "libcupti")) sscanf(strchr(line, '/'), "%4095[^\n]", path);
    fclose(maps);
    printf("{\"cupti\": \"%s\", \"count\": %llu}\n", path, counted());
}

// For the benchmark. Each line of the file `requests` asks for that many kernels that spin this long, with a sync
// after every 100, and is answered in `replies` with their nanoseconds. Zero ends the program.
static void take_turns(long microseconds) {
    FILE *requests = fopen("requests", "r"), *replies = fopen("replies", "w");
    cudaStream_t stream = new_stream();
    long long cycles = cycles_of(microseconds);
    for (long launches; fscanf(requests, "%ld", &launches) == 1 && launches;) {
        long long start = now_ns();
        for (long i = 1; i <= launches; i++) {
            spin<<<1, 1, 0, stream>>>(counter, cycles);
            if (i % 100 == 0) CHECK(cudaStreamSynchronize(stream));
        }
        fprintf(replies, "%lld\n", now_ns() - start);
        fflush(replies);
    }
    print_count();
}

int main(int argc, char **argv) {
    long long started_ns = now_ns();
    long number = argc > 2 ? atol(argv[2]) : 0;
    auto is = [&](const char *scene) { return argc > 1 && !strcmp(argv[1], scene); };
    start_counting();
    if (is("mix")) mix();
    else if (is("graph")) graph(number);
    else if (is("soak")) soak(number);
    else if (is("launches")) launch_many(number), print_count();
    else if (is("threads")) threads(number);
    else if (is("ranges")) ranges();
    else if (is("start-and-stop")) start_and_stop();
    else if (is("start-while-blocked")) start_while_blocked();
    else if (is("ticks")) ticks(started_ns + number * 1000000000LL);
    else if (is("poll")) poll_after_launch();
    else if (is("killed")) killed();
    else if (is("killed-while-busy")) killed_while_busy();
    else if (is("managed")) managed();
    else if (is("managed-thrice")) managed_thrice();
    else if (is("transfers")) transfers(number);
    else if (is("crowd")) crowd(number);
    else if (is("outlasted")) outlasted(number);
    else if (is("interrupted")) interrupted();
    else if (is("cupti")) cupti();
    else if (is("turns")) take_turns(number);
    else return 2;
    CHECK(cudaFree(counter));
}
