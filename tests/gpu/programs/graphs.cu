// graphs SCENE ROUNDS: graphs that change while the program runs. Prints how often each kernel ran, as JSON.
#include <cstring>
#include <unistd.h>

#include "counting.cuh"

// Long enough for `--sample` to close the window that a new graph opens.
static const long long ROUND_NS = 250000000;

static cudaStream_t stream;
// Of `before`, `inside` and `after`, each of which has its own.
static Count *counts;

// Launches `inside` for as long as `left` is above zero.
__global__ void repeat(cudaGraphConditionalHandle condition, int *left) {
    cudaGraphSetConditional(condition, (*left)-- > 0);
}

template <class Work> static cudaGraph_t capture(Work work) {
    cudaGraph_t graph;
    CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    work();
    CHECK(cudaStreamEndCapture(stream, &graph));
    return graph;
}

static cudaGraphExec_t instantiate(cudaGraph_t graph) {
    cudaGraphExec_t executable;
    CHECK(cudaGraphInstantiateWithFlags(&executable, graph, 0));
    return executable;
}

static void launch_for_a_round(cudaGraphExec_t executable) {
    for (long long end = now_ns() + ROUND_NS; now_ns() < end;) {
        for (int i = 0; i < 10; i++) CHECK(cudaGraphLaunch(executable, stream));
        CHECK(cudaStreamSynchronize(stream));
    }
}

// Each round captures a longer graph, with an upload in it, slowly. The driver reuses the last one's handle.
static void recaptured(long rounds) {
    char *device, *pinned;
    CHECK(cudaMalloc(&device, 4096));
    CHECK(cudaMallocHost(&pinned, 4096));
    for (long round = 0; round < rounds; round++) {
        cudaGraph_t graph = capture([&] {
            for (long i = 0; i < 12 + round; i++, usleep(5000)) before<<<1, 1, 0, stream>>>(counts);
            CHECK(cudaMemcpyAsync(device, pinned, 4096, cudaMemcpyHostToDevice, stream));
            for (int i = 0; i < 12; i++, usleep(5000)) inside<<<1, 1, 0, stream>>>(counts + 1);
            CHECK(cudaMemsetAsync(device, 0, 4096, stream));
            after<<<1, 1, 0, stream>>>(counts + 2);
        });
        cudaGraphExec_t executable = instantiate(graph);
        launch_for_a_round(executable);
        CHECK(cudaGraphExecDestroy(executable));
        CHECK(cudaGraphDestroy(graph));
    }
}

// One executable graph ends with `inside` in even rounds, and with `after` in odd ones.
static void updated(long rounds) {
    cudaGraph_t graphs[2];
    for (int last : {0, 1}) {
        graphs[last] = capture([&] {
            for (int i = 0; i < 20; i++) before<<<1, 1, 0, stream>>>(counts);
            (last ? after : inside)<<<1, 1, 0, stream>>>(counts + 1 + last);
        });
    }
    cudaGraphExec_t executable = instantiate(graphs[0]);
    for (long round = 0; round < rounds; round++) {
        cudaGraphExecUpdateResultInfo result;
        CHECK(cudaGraphExecUpdate(executable, graphs[round % 2], &result));
        launch_for_a_round(executable);
    }
}

// Other work, for long enough that xpuprof may switch CUPTI's records off.
static void fill_for_a_round(int *value) {
    for (long long end = now_ns() + ROUND_NS; now_ns() < end;) CHECK(cudaMemsetAsync(value, 0, sizeof *value, stream));
}

// A loop on the device, which runs `inside` three times in each launch, and once more in each later round.
static void conditional(long rounds) {
    int *turns, *left;
    CHECK(cudaMalloc(&turns, sizeof *turns));
    CHECK(cudaMalloc(&left, sizeof *left));
    cudaGraphNodeParams loop = {cudaGraphNodeTypeConditional};
    loop.conditional.type = cudaGraphCondTypeWhile;
    loop.conditional.size = 1;
    cudaGraph_t graph = capture([&] {
        cudaStreamCaptureStatus status;
        cudaGraph_t graph;
        const cudaGraphNode_t *leaves;
        size_t count;
        cudaGraphNode_t node;
        before<<<1, 1, 0, stream>>>(counts);
        CHECK(cudaMemcpyAsync(left, turns, sizeof *left, cudaMemcpyDeviceToDevice, stream));
        CHECK(cudaStreamGetCaptureInfo(stream, &status, nullptr, &graph, &leaves, nullptr, &count));
        CHECK(cudaGraphConditionalHandleCreate(&loop.conditional.handle, graph, 1, cudaGraphCondAssignDefault));
        CHECK(cudaGraphAddNode(&node, graph, leaves, nullptr, count, &loop));
        CHECK(cudaStreamUpdateCaptureDependencies(stream, &node, nullptr, 1, cudaStreamSetCaptureDependencies));
        after<<<1, 1, 0, stream>>>(counts + 2);
    });
    cudaGraph_t body = loop.conditional.phGraph_out[0];
    CHECK(cudaStreamBeginCaptureToGraph(stream, body, nullptr, nullptr, 0, cudaStreamCaptureModeGlobal));
    inside<<<1, 1, 0, stream>>>(counts + 1);
    repeat<<<1, 1, 0, stream>>>(loop.conditional.handle, left);
    CHECK(cudaStreamEndCapture(stream, nullptr));
    fill_for_a_round(left);
    cudaGraphExec_t executable = instantiate(graph);
    fill_for_a_round(left);
    CHECK(cudaProfilerStart());
    for (int more = 2; more < 2 + rounds; more++) {
        CHECK(cudaMemcpy(turns, &more, sizeof more, cudaMemcpyHostToDevice));
        launch_for_a_round(executable);
    }
}

int main(int argc, char **argv) {
    if (argc != 3) return 2;
    Count ran[3] = {};
    stream = new_stream();
    CHECK(cudaMalloc(&counts, sizeof ran));
    CHECK(cudaMemcpy(counts, ran, sizeof ran, cudaMemcpyHostToDevice));
    if (!strcmp(argv[1], "recaptured")) recaptured(atol(argv[2]));
    else if (!strcmp(argv[1], "updated")) updated(atol(argv[2]));
    else if (!strcmp(argv[1], "conditional")) conditional(atol(argv[2]));
    else return 2;
    CHECK(cudaMemcpy(ran, counts, sizeof ran, cudaMemcpyDeviceToHost));
    printf("{\"before\": %llu, \"inside\": %llu, \"after\": %llu}\n", ran[0], ran[1] / 100, ran[2] / 10000);
}
