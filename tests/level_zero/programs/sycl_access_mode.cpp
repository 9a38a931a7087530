// `sycl_access_mode wasteful|mended COUNT [apart]`: two devices take turns to look values up in one table, COUNT
// times each. The wasteful form's accessor is `read_write`, and the mended form's `read_only`. Prints how many
// nanoseconds that took.
#include <chrono>
#include <cstdio>
#include <numeric>
#include <string>
#include <sycl/sycl.hpp>
#include <vector>

constexpr size_t ENTRIES = 1 << 22, LOOKUPS = 64;

template <sycl::access_mode Mode> class look_up;

template <sycl::access_mode Mode> void add_entries(sycl::queue &queue, sycl::buffer<int> &table, int *sums) {
    queue.submit([&](sycl::handler &handler) {
        sycl::accessor<int, 1, Mode> entries{table, handler};
        handler.parallel_for<look_up<Mode>>(LOOKUPS, [=](sycl::id<1> i) { sums[i] += entries[i * 1000]; });
    });
    queue.wait();
}

int main(int, char **argv) {
    bool wasteful = argv[1] == std::string("wasteful");
    int count = std::stoi(argv[2]);
    auto devices = sycl::device::get_devices(sycl::info::device_type::gpu);
    // With a third argument, each device has a context of its own.
    sycl::context both{devices};
    auto queue_on = [&](sycl::device device) { return sycl::queue{argv[3] ? sycl::context{device} : both, device}; };
    sycl::queue queues[] = {queue_on(devices.at(0)), queue_on(devices.at(1))};

    std::vector<int> entries(ENTRIES);
    std::iota(entries.begin(), entries.end(), 0);
    sycl::buffer<int> table{entries.begin(), entries.end()};
    int *sums[2];
    for (int side : {0, 1}) {
        sums[side] = sycl::malloc_shared<int>(LOOKUPS, queues[side]);
        std::fill_n(sums[side], LOOKUPS, 0);
    }

    auto start = std::chrono::steady_clock::now();
    for (int turn = 0; turn < 2 * count; turn++) {
        auto add = wasteful ? add_entries<sycl::access_mode::read_write> : add_entries<sycl::access_mode::read>;
        add(queues[turn % 2], table, sums[turn % 2]);
    }
    std::printf("%ld\n", std::chrono::nanoseconds(std::chrono::steady_clock::now() - start).count());
    return sums[0][3] != 3000 * count || sums[1][3] != 3000 * count;
}
