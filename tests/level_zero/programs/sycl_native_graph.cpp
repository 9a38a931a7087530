// Has SYCL record two kernels and a copy into a graph of the driver's, replays it five times, and checks the
// result. The kernels come from counting.spv, so that a plain C++ compiler will do.
#include <cstdio>
#include <fstream>
#include <sycl/sycl.hpp>

namespace oneapi = sycl::ext::oneapi::experimental;

static std::vector<std::byte> read_spirv() {
    std::ifstream file{std::string{std::getenv("ZE_TEST_KERNELS")} + "/counting.spv", std::ios::binary};
    std::vector<std::byte> bytes;
    for (char byte; file.get(byte);)
        bytes.push_back(std::byte(byte));
    return bytes;
}

int main() {
    sycl::queue queue{sycl::gpu_selector_v, sycl::property::queue::in_order{}};
    auto source =
        oneapi::create_kernel_bundle_from_source(queue.get_context(), oneapi::source_language::spirv, read_spirv());
    auto bundle = oneapi::build(source);
    int *values = sycl::malloc_device<int>(64, queue), *result = sycl::malloc_host<int>(64, queue);
    queue.memset(values, 0, 64 * sizeof *values).wait();

    oneapi::command_graph graph{queue.get_context(), queue.get_device(),
                                {oneapi::property::graph::enable_native_recording{}}};
    graph.begin_recording(queue);
    for (const char *name : {"increment", "twice"})
        queue.submit([&](sycl::handler &command) {
            command.set_args(values);
            command.parallel_for(sycl::nd_range<1>{64, 64}, bundle.ext_oneapi_get_kernel(name));
        });
    queue.memcpy(result, values, 64 * sizeof *values);
    graph.end_recording();

    auto executable = graph.finalize();
    for (int replay = 0; replay < 5; replay++)
        queue.ext_oneapi_graph(executable);
    queue.wait();
    std::printf("result %d\n", result[63]);
    return result[63] != 62 && !std::getenv("ZE_TEST_NO_HARDWARE");
}
