// A stand-in for libcuda and libcublas, for tests: it runs the kernels' own source on the host.
//
// It is strict where a real device is. An allocation starts out as NaNs and ends at a page that faults,
// copies and products must lie within one, and a launch must have the kernel's number of arguments.
// STAND_IN_MEMORY is its size in bytes, STAND_IN_SEED orders its threads, STAND_IN_CAPABILITY is such
// as 90, STAND_IN_DRIVER such as 13000, and STAND_IN_FAIL names a call that fails. STAND_IN_LOG is a file for its counters.

#include <sys/mman.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <map>
#include <numeric>
#include <string>
#include <vector>

#include "stand_in_warp.h"

// Written by the test: it includes each file of kernels, and lists them in KERNELS.
#include "kernels.h"

enum Status { OK = 0, INVALID_VALUE = 1, OUT_OF_MEMORY = 2, NO_DEVICE = 100, INVALID_IMAGE = 200, NOT_FOUND = 500, LAUNCH_FAILED = 719 };
enum { BLAS_INVALID_VALUE = 7 };

static u64 setting(const char *name, u64 otherwise) { return getenv(name) ? strtoull(getenv(name), nullptr, 10) : otherwise; }
static bool fails(const std::string &call) { return getenv("STAND_IN_FAIL") && call == getenv("STAND_IN_FAIL"); }

static const u64 PAGE = 4096, MEMORY = setting("STAND_IN_MEMORY", 8ull << 30);
static std::map<u64, u64> allocations;
static u64 used, peak, sent, received, reads, launches;

static bool is_allocated(u64 pointer, u64 bytes) {
    auto after = allocations.upper_bound(pointer);
    return after != allocations.begin() && pointer + bytes <= std::prev(after)->first + std::prev(after)->second;
}

// The driver copies an argument's bytes, however they are aligned.
template <typename T> static T argument(const void *bytes) {
    T value;
    return memcpy(&value, bytes, sizeof value), value;
}

using Launcher = std::function<bool(void **, u64, unsigned)>;

template <typename... Arguments, size_t... Index>
static Launcher launcher(void (*kernel)(Arguments...), std::index_sequence<Index...>) {
    return [kernel](void **arguments, u64 threads, unsigned width) {
        for (size_t at = 0; at <= sizeof...(Index); at++) {
            if ((arguments[at] == nullptr) != (at == sizeof...(Index))) return false;
        }
        // Warps run in no particular order, nor do their lanes.
        const u64 warps = threads / LANES, order = random_bits(setting("STAND_IN_SEED", 0), launches);
        u64 step = order % warps;
        while (std::gcd(step, warps) != 1) step++;
        blockDim.x = width;
        const std::function<void()> body = [&] { kernel(argument<Arguments>(arguments[Index])...); };
        for (u64 done = 0, warp = 0; done < warps; done++, warp = (warp + step) % warps) {
            run_warp(body, warp * LANES, (order >> 32) + done);
        }
        return true;
    };
}

template <typename... Arguments> static Launcher launcher(void (*kernel)(Arguments...)) {
    return launcher(kernel, std::index_sequence_for<Arguments...>());
}

#define ENTRY(name) {#name, launcher(name)},
static std::map<std::string, Launcher> kernels = {KERNELS(ENTRY)};

template <typename T>
static int gemm(int turn_a, int turn_b, int m, int n, int k, T scale, const T *a, int lda, const T *b, int ldb, T keep, T *c, int ldc) {
    const auto is_sound = [](const T *matrix, int rows, int columns, int stride) {
        return stride >= max(rows, 1) && (!rows || !columns || is_allocated((u64)matrix, ((u64)(columns - 1) * stride + rows) * sizeof(T)));
    };
    if (!is_sound(a, turn_a ? k : m, turn_a ? m : k, lda) || !is_sound(b, turn_b ? n : k, turn_b ? k : n, ldb) || !is_sound(c, m, n, ldc)) {
        return BLAS_INVALID_VALUE;
    }
    for (u64 j = 0; j < (u64)n; j++) {
        T *out = c + j * ldc;
        for (int i = 0; i < m; i++) out[i] = keep == 0 ? 0 : keep * out[i];
        for (u64 l = 0; l < (u64)k; l++) {
            const T factor = scale * (turn_b ? b[l * ldb + j] : b[j * ldb + l]);
            for (u64 i = 0; i < (u64)m; i++) out[i] += factor * (turn_a ? a[i * lda + l] : a[l * lda + i]);
        }
    }
    return OK;
}

extern "C" {
int cuInit(unsigned) { return fails("cuInit") ? NO_DEVICE : OK; }
int cuDriverGetVersion(int *version) { return *version = setting("STAND_IN_DRIVER", 13000), OK; }
int cuDeviceGet(int *device, int) { return *device = 0, OK; }
int cuDeviceGetName(char *name, int length, int) { return snprintf(name, length, "a stand-in on the host"), OK; }
int cuDevicePrimaryCtxRetain(void **context, int) { return *context = &used, OK; }
int cuCtxSetCurrent(void *) { return OK; }
int cuCtxSynchronize() { return OK; }
int cuDeviceGetDefaultMemPool(void **pool, int) { return *pool = &used, OK; }
int cuMemPoolSetAttribute(void *, int, void *) { return OK; }
int cuModuleLoadData(void **module, const void *image) { return *module = &used, memcmp(image, "\177ELF", 4) ? INVALID_IMAGE : OK; }
int cuModuleUnload(void *) { return OK; }
int cuMemGetInfo_v2(size_t *free, size_t *total) { return *free = MEMORY - used, *total = MEMORY, OK; }
int cublasCreate_v2(void **handle) { return *handle = &used, OK; }
int cublasDestroy_v2(void *) { return OK; }

int cuDeviceGetAttribute(int *value, int attribute, int) {
    const int MAJOR = 75, MINOR = 76, capability = setting("STAND_IN_CAPABILITY", 90);
    *value = attribute == MAJOR ? capability / 10 : capability % 10;
    return attribute == MAJOR || attribute == MINOR ? OK : INVALID_VALUE;
}

int cuMemPoolTrimTo(void *, size_t) {
    if (FILE *log = getenv("STAND_IN_LOG") ? fopen(getenv("STAND_IN_LOG"), "w") : nullptr) {
        fprintf(log, R"({"used": %llu, "peak": %llu, "sent": %llu, "received": %llu, "reads": %llu, "launches": %llu})", used, peak, sent, received, reads, launches);
        fclose(log);
    }
    return OK;
}

static u64 pages_for(u64 bytes) { return (bytes + PAGE - 1) / PAGE * PAGE; }

int cuMemAllocAsync(u64 *pointer, size_t bytes, void *) {
    if (bytes == 0) return INVALID_VALUE;
    if (used + bytes > MEMORY || fails("cuMemAllocAsync")) return OUT_OF_MEMORY;
    char *pages = (char *)mmap(nullptr, pages_for(bytes) + PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    memset(pages, 0xFF, pages_for(bytes));
    mprotect(pages + pages_for(bytes), PAGE, PROT_NONE);
    *pointer = (u64)(pages + pages_for(bytes) - bytes) / 16 * 16;
    allocations[*pointer] = bytes;
    peak = max(peak, used += bytes);
    return OK;
}

int cuMemFreeAsync(u64 pointer, void *) {
    const u64 bytes = allocations.at(pointer);
    munmap((void *)(pointer / PAGE * PAGE), pages_for(bytes) + PAGE);
    return used -= bytes, allocations.erase(pointer), OK;
}

int cuMemsetD8_v2(u64 to, unsigned char value, size_t bytes) {
    return is_allocated(to, bytes) ? (memset((void *)to, value, bytes), OK) : INVALID_VALUE;
}
int cuMemcpyHtoD_v2(u64 to, const void *from, size_t bytes) {
    return is_allocated(to, bytes) ? (sent += bytes, memcpy((void *)to, from, bytes), OK) : INVALID_VALUE;
}
int cuMemcpyDtoH_v2(void *to, u64 from, size_t bytes) {
    return is_allocated(from, bytes) ? (received += bytes, reads++, memcpy(to, (void *)from, bytes), OK) : INVALID_VALUE;
}
int cuMemcpyDtoD_v2(u64 to, u64 from, size_t bytes) {
    return is_allocated(to, bytes) && is_allocated(from, bytes) ? (memcpy((void *)to, (void *)from, bytes), OK) : INVALID_VALUE;
}

int cuModuleGetFunction(void **function, void *, const char *name) {
    return kernels.count(name) ? (*function = &kernels[name], OK) : NOT_FOUND;
}

int cuLaunchKernel(void *function, unsigned blocks, unsigned, unsigned, unsigned width, unsigned, unsigned, unsigned, void *, void **arguments, void **) {
    if (fails("cuLaunchKernel")) return LAUNCH_FAILED;
    launches++;
    return blocks > 0 && width == THREADS_PER_BLOCK && (*static_cast<Launcher *>(function))(arguments, (u64)blocks * width, width) ? OK : INVALID_VALUE;
}

#define GEMM(name, T) \
    int name(void *, int turn_a, int turn_b, int m, int n, int k, const T *scale, const T *a, int lda, const T *b, int ldb, const T *keep, T *c, int ldc) { \
        return gemm(turn_a, turn_b, m, n, k, *scale, a, lda, b, ldb, *keep, c, ldc); \
    }
GEMM(cublasSgemm_v2, float)
GEMM(cublasDgemm_v2, double)
}
