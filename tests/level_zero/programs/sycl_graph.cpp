// Records two kernels into a SYCL graph, replays it three times, and checks the result.
#include <cstdio>
#include <sycl/sycl.hpp>

namespace graphs = sycl::ext::oneapi::experimental;
class add_one;
class times_two;

int main() {
    sycl::queue queue{sycl::gpu_selector_v, sycl::property::queue::in_order{}};
    int *values = sycl::malloc_shared<int>(64, queue);
    queue.memset(values, 0, 64 * sizeof *values).wait();

    sycl::nd_range<1> range{64, 64};
    graphs::command_graph graph{queue.get_context(), queue.get_device()};
    graph.begin_recording(queue);
    queue.parallel_for<add_one>(range, [=](auto item) { values[item.get_global_id(0)] += 1; });
    queue.parallel_for<times_two>(range, [=](auto item) { values[item.get_global_id(0)] *= 2; });
    graph.end_recording();

    auto executable = graph.finalize();
    for (int replay = 0; replay < 3; replay++)
        queue.ext_oneapi_graph(executable);
    queue.wait();
    std::printf("result %d\n", values[63]);
    return values[63] != 14;
}
