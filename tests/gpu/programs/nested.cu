// nested SCENE LAUNCHES: kernels that launch kernels or graphs. Prints how often what they launch ran, as JSON.
#include <cstring>

#include "counting.cuh"

__global__ void parent(Count *count) { inside<<<1, 1, 0, cudaStreamFireAndForget>>>(count); }
__global__ void launcher(cudaGraphExec_t graph) { cudaGraphLaunch(graph, cudaStreamGraphFireAndForget); }

template <class Work> static cudaGraphExec_t graph_of(cudaStream_t stream, unsigned long long flags, Work work) {
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    work();
    CHECK(cudaStreamEndCapture(stream, &graph));
    CHECK(cudaGraphInstantiateWithFlags(&executable, graph, flags));
    CHECK(cudaGraphUpload(executable, stream));
    return executable;
}

int main(int argc, char **argv) {
    if (argc != 3) return 2;
    long launches = atol(argv[2]);
    start_counting();
    cudaStream_t stream = new_stream();
    if (!strcmp(argv[1], "kernels")) {
        for (long i = 0; i < launches; i++) {
            parent<<<1, 1, 0, stream>>>(counter);
            CHECK(cudaStreamSynchronize(stream));
        }
    } else if (!strcmp(argv[1], "graphs")) {
        cudaGraphExec_t inner =
            graph_of(stream, cudaGraphInstantiateFlagDeviceLaunch, [&] { inside<<<1, 1, 0, stream>>>(counter); });
        cudaGraphExec_t outer = graph_of(stream, 0, [&] { launcher<<<1, 1, 0, stream>>>(inner); });
        for (long i = 0; i < launches; i++) {
            CHECK(cudaGraphLaunch(outer, stream));
            CHECK(cudaStreamSynchronize(stream));
        }
    } else {
        return 2;
    }
    printf("{\"inside\": %llu}\n", counted() / 100);
}
