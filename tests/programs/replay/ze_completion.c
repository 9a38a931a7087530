/* How a Level Zero program learns that work is done, other than by waiting for it on the same thread.
 * SPINS is how often `polling` asks in vain. SLOW=1 holds back the thread that others wait for. */
#include "ze_stage.h"

static ze_event_handle_t gate, done;
static int first, copied[COUNT];

/* Doubles a ramp in host memory and copies it, once the gate is opened. */
static void start_gated_work(int from) {
    gate = plain_event(&gpu).handle;
    done = plain_event(&gpu).handle;
    set_ramp(gpu.values, first = from, 1);
    set_ramp(copied, UNTOUCHED, 0);
    CHECK(zeCommandListAppendLaunchKernel(list, gpu.twice, &one_group, NULL, 1, &gate));
    CHECK(zeCommandListAppendMemoryCopy(list, copied, gpu.values, SIZE, done, 0, NULL));
}

static void open_gate(void) {
    require_ramp("host memory before the gate opens", gpu.values, COUNT, first, 1);
    require_ramp("the copy before the gate opens", copied, COUNT, UNTOUCHED, 0);
    CHECK(zeEventHostSignal(gate));
}

static void show_work(const char *label) {
    require_ramp(label, gpu.values, COUNT, 2 * first, 2);
    show_ramp(label, copied, 2 * first, 2);
}

/* By status, by a wait with no time, or by a short wait. */
static ze_result_t ask(int way) {
    return way == 0 ? zeEventQueryStatus(done) : zeEventHostSynchronize(done, way - 1);
}

static void polling(void) {
    for (int way = 0; way < 3; way++) {
        start_gated_work(100 + way);
        for (long spins = setting("SPINS", 50); spins > 0; spins--) EXPECT(ask(way) == ZE_RESULT_NOT_READY);
        open_gate();
        while (ask(way) == ZE_RESULT_NOT_READY) sched_yield();
        show_work("polled");
        for (long spins = setting("SPINS", 50); spins > 0; spins--) CHECK(zeEventQueryStatus(done));
        CHECK(zeEventHostReset(done));
        EXPECT(zeEventQueryStatus(done) == ZE_RESULT_NOT_READY);
    }
}

static void other_queue(void) {
    ze_command_list_handle_t other = list_on(&gpu, queue_desc(1, ZE_COMMAND_QUEUE_FLAG_IN_ORDER));
    start_gated_work(200);
    drain(&gpu, other);
    CHECK(zeCommandListAppendWaitOnEvents(other, 1, &done));
    open_gate();
    drain(&gpu, other);
    show_work("known through another list");
}

static void *signal_late(void *unused) {
    dawdle();
    puts("signalling");
    open_gate();
    return unused;
}

static void waiting_thread(void) {
    for (int way = 0; way < 4; way++) {
        start_gated_work(300 + way);
        pthread_t signaller = start_thread(signal_late, NULL);
        if (way == 0) {
            CHECK(zeEventHostSynchronize(gate, FOREVER));
            puts("woken by the signal");
        }
        if (way <= 1) CHECK(zeEventHostSynchronize(done, FOREVER));
        if (way == 2) drain(&gpu, list);
        while (way == 3 && ask(0) == ZE_RESULT_NOT_READY) sched_yield();
        show_work("woken");
        pthread_join(signaller, NULL);
    }
}

int main(int argc, char **argv) {
    open_stage();
    return play(argv + 1, (struct scene[]){SCENE(polling), SCENE(other_queue), SCENE(waiting_thread), {0}});
}
