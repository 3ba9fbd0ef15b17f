// What a kernel sees of CUDA, on the host. Each lane of a warp is a coroutine, which runs until the lanes next meet.

#include <ucontext.h>

using std::max;
using std::min;

#define __global__
#define __shared__ static
static struct { unsigned x; } blockIdx, blockDim, threadIdx;

// There are no atomics for floats here, so a kernel that used one would not compile.
template <typename T> static std::enable_if_t<std::is_integral_v<T>, T> atomicAdd(T *place, T amount) { return (*place += amount) - amount; }
template <typename T> static T atomicCAS(T *place, T expected, T value) {
    const T old = *place;
    if (old == expected) *place = value;
    return old;
}
static unsigned __float_as_uint(float value) { return __builtin_bit_cast(unsigned, value); }
static float __uint_as_float(unsigned bits) { return __builtin_bit_cast(float, bits); }
static unsigned __popc(unsigned bits) { return __builtin_popcount(bits); }

// `swapcontext` makes a system call, so it only starts each coroutine.
struct Place {
    void *registers[5];
};
static struct Lane {
    Place place;
    unsigned meetings;
    alignas(64) char stack[1 << 16];
} lanes[32];
static Place scheduler;
static const std::function<void()> *kernel_body;

// The warp that is running: its first thread within the block, the order of its lanes, and how many have had their turn or have ended.
static unsigned first_lane, lane_order, turns, lanes_done;

[[gnu::noipa]] static void jump(Place &to) { __builtin_longjmp(to.registers, 1); }
[[gnu::noipa]] static void switch_to(Place &to, Place &from) {
    if (!__builtin_setjmp(from.registers)) jump(to);
}

// Each lane hands over to the next, and the last to the scheduler.
static Place &next_place() {
    if (turns == 32) return scheduler;
    threadIdx.x = first_lane + (turns++ ^ lane_order) % 32;
    return lanes[threadIdx.x % 32].place;
}

static void __syncwarp() {
    Place &own = lanes[threadIdx.x % 32].place;
    switch_to(next_place(), own);
}

static void lane_main() {
    for (;; lanes_done++) {
        __syncwarp();
        (*kernel_body)();
    }
}

// Leaves a lane waiting for its first kernel.
[[gnu::noipa]] static void start(unsigned lane) {
    static ucontext_t context;
    threadIdx.x = lane, turns = 32;
    getcontext(&context);
    context.uc_stack = {.ss_sp = lanes[lane].stack, .ss_flags = 0, .ss_size = sizeof lanes[lane].stack};
    makecontext(&context, lane_main, 0);
    if (!__builtin_setjmp(scheduler.registers)) setcontext(&context);
}

static void run_warp(const std::function<void()> &body, unsigned long long first_thread, unsigned order) {
    static unsigned started = 0;
    while (started < 32) start(started++);
    kernel_body = &body;
    blockIdx.x = first_thread / blockDim.x;
    first_lane = first_thread % blockDim.x, lane_order = order;
    for (Lane &lane : lanes) lane.meetings = 0;
    for (lanes_done = 0; lanes_done < 32;) {
        turns = 0;
        switch_to(next_place(), scheduler);
        // On a device, the lanes that wait for one that has left would read garbage.
        if (lanes_done % 32 != 0) abort();
    }
}

// Every lane's `value`. Two buffers take turns, since a lane may be a meeting ahead of another.
template <typename T> static const T *meet(T value) {
    static T values[2][32];
    T *all = values[lanes[threadIdx.x % 32].meetings++ % 2];
    all[threadIdx.x % 32] = value;
    return __syncwarp(), all;
}

template <typename T> static T __shfl_xor_sync(unsigned, T value, unsigned distance) { return meet(value)[threadIdx.x % 32 ^ distance]; }

static unsigned __ballot_sync(unsigned, bool vote) {
    const unsigned *votes = meet((unsigned)vote << threadIdx.x % 32);
    return std::accumulate(votes, votes + 32, 0u);
}
