// Threads work together only within a warp, in a fixed pattern, and sums across warps are of integers,
// whose order does not matter. So every kernel is repeatable.
//
// Each struct that a kernel takes has a twin in Rust, as has each constant in the next line.
const unsigned LANES = 32, THREADS_PER_BLOCK = 256, CHUNK = 256, SECTOR = 8, WIDEST_CORE = 32;

typedef unsigned int u32;
typedef unsigned long long u64;

const u32 ALL_LANES = 0xFFFFFFFFu, WARPS_PER_BLOCK = THREADS_PER_BLOCK / LANES;
const float LEAST_NORMAL = 1.17549435e-38f;

// A kernel's first argument is its number of threads. It starts by naming its item, which has a thread or a whole warp.
#define KERNEL(name, ...) extern "C" __global__ void name(u64 threads, __VA_ARGS__)
#define THREAD(index) \
    const u64 index = (u64)blockIdx.x * blockDim.x + threadIdx.x; \
    if (index >= threads) return
#define WARP(index) \
    const u64 index = ((u64)blockIdx.x * blockDim.x + threadIdx.x) / LANES; \
    if (index * LANES >= threads) return

inline u32 lane() { return threadIdx.x % LANES; }
inline u32 warp() { return threadIdx.x / LANES; }

// Every lane gets the result.
template <typename T, typename Join> T reduce(T value, Join join) {
    for (u32 distance = LANES / 2; distance > 0; distance /= 2) value = join(value, __shfl_xor_sync(ALL_LANES, value, distance));
    return value;
}
template <typename T> T warp_sum(T value) { return reduce(value, [](T a, T b) { return a + b; }); }
template <typename T> T warp_max(T value) { return reduce(value, [](T a, T b) { return max(a, b); }); }

// The lanes that have an item take the next places in a list of this `length`, in order.
inline u32 next_place(bool has_item, u32 &length) {
    const u32 lanes = __ballot_sync(ALL_LANES, has_item), place = length + __popc(lanes & ((1u << lane()) - 1));
    length += __popc(lanes);
    return place;
}

// Some rows and columns of a row-major matrix. One that is left out has no values.
template <typename T> struct Tile {
    T *values;
    u64 rows, columns, stride;

    T *row(u64 index) const { return values + index * stride; }
};

// Some of a row's entries: so many from `start` on, with a gap of `skipped` entries after the first `before`.
struct Piece {
    u64 row, start, skipped;
    u32 before, length;

    u64 entry(u32 index) const { return start + index + (index < before ? 0 : skipped); }
};

// Some rows of a sparse matrix. `offsets` goes by row, and the other arrays start at entry `base`.
//
// All the matrix's entries are cut into chunks of CHUNK. A chunk that lies within one row is a piece of work of
// its own, and what is left of each row is another. So a hub does not set the time, and partitions do not move a cut.
struct Rows {
    const u64 *offsets;
    const u32 *columns, *thirds;
    const float *values;
    u64 base, first, end;

    u64 start(u64 row) const { return offsets[row] - base; }

    u64 row_of(u64 entry) const {
        u64 low = first, high = end;
        while (high - low > 1) {
            const u64 middle = (low + high) / 2;
            if (start(middle) <= entry) low = middle; else high = middle;
        }
        return low;
    }

    // The chunks are numbered from the one in which these rows start.
    u64 chunk_of(u64 entry) const { return (base + entry) / CHUNK - offsets[first] / CHUNK; }

    // It is empty unless it lies within one row.
    Piece chunk(u64 index) const {
        const u64 from = (offsets[first] / CHUNK + index) * CHUNK;
        if (from < offsets[first]) return {first};
        const u64 row = row_of(from - base);
        return {row, from - base, 0, CHUNK, offsets[row + 1] >= from + CHUNK ? CHUNK : 0};
    }

    Piece rest(u64 row) const {
        const u64 from = offsets[row], to = offsets[row + 1], gap = (from + CHUNK - 1) / CHUNK * CHUNK;
        const u64 skipped = to > gap ? (to - gap) / CHUNK * CHUNK : 0;
        return {row, from - base, skipped, (u32)(min(gap, to) - from), (u32)(to - from - skipped)};
    }

    // The rows' rests come first, and then the chunks.
    Piece piece(u64 index) const { return index < end - first ? rest(first + index) : chunk(index - (end - first)); }
};

// Sums in fixed point. Each has several copies, so that threads seldom queue for one address.
struct Sums {
    u64 *cells;
    u64 copies;
    double scale;

    void add(u64 item, u64 index, float amount) const {
        if (amount != 0) atomicAdd(cells + index * copies + item % copies, (u64)(long long)(amount * scale));
    }

    // Adds the `amount` of every lane, with one atomic.
    void add_lanes(u64 item, u64 index, float amount) const {
        amount = warp_sum(amount);
        if (lane() == 0) add(item, index, amount);
    }
};

KERNEL(fold_sums, Sums sums, double *out) {
    WARP(index);
    u64 total = 0;
    for (u64 copy = lane(); copy < sums.copies; copy += LANES) total += sums.cells[index * sums.copies + copy];
    total = warp_sum(total);
    if (lane() == 0) out[index] = (long long)total / sums.scale;
}

// `Key::bits`.
inline u64 random_bits(u64 key, u64 index) {
    u64 z = key + (index + 1) * 0x9E3779B97F4A7C15ull;
    z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9ull;
    z = (z ^ (z >> 27)) * 0x94D049BB133111EBull;
    return z ^ (z >> 31);
}
