// A sparse matrix times a block. A thread takes a few columns of one piece, so those of a warp share each
// entry of the matrix and read whole lines of the block.

// N neighbouring values, which are read and written at once.
template <typename T, u32 N> struct alignas(N * sizeof(T) < 16 ? N * sizeof(T) : 16) Run {
    T values[N];
};

// The upper half of an f32.
typedef unsigned short Rough;

inline float value_of(float value) { return value; }
inline float value_of(Rough value) { return __uint_as_float((u32)value << 16); }

KERNEL(round_tile, Tile<float> from, Tile<Rough> out) {
    THREAD(index);
    const u64 runs = out.stride / SECTOR, row = index / runs, run = index % runs;
    const Run<float, SECTOR> exact = ((const Run<float, SECTOR> *)from.row(row))[run];
    Run<Rough, SECTOR> rough;
    for (u32 at = 0; at < SECTOR; at++) rough.values[at] = (__float_as_uint(exact.values[at]) + 0x8000) >> 16;
    ((Run<Rough, SECTOR> *)out.row(row))[run] = rough;
}

// out = alpha A x + (beta - alpha diag(diagonal)) out. `chunks` has a row for the sum of each chunk.
struct Product {
    Rows matrix;
    Tile<float> diagonal, chunks, out;
    float alpha, beta;
    // The first launch sums the chunks, and the second the rows.
    u64 sums_chunks;
};

template <u32 N, typename T> void multiply(u64 index, const Product &product, const Tile<T> &x) {
    const Rows &matrix = product.matrix;
    const u64 runs = (x.columns + N - 1) / N, item = index / runs, run = index % runs;
    const Piece piece = product.sums_chunks ? matrix.chunk(item) : matrix.rest(matrix.first + item);
    Run<float, N> sum = {};
    const auto add = [&](float factor, auto own) {
        for (u32 at = 0; at < N; at++) sum.values[at] = fmaf(factor, value_of(own.values[at]), sum.values[at]);
    };
    const auto place = [&](const Tile<float> &tile, u64 row) -> Run<float, N> & { return ((Run<float, N> *)tile.row(row))[run]; };
#pragma unroll 4
    for (u32 at = 0; at < piece.length; at++) {
        const u64 entry = piece.entry(at);
        add(matrix.values[entry], ((const Run<T, N> *)x.row(matrix.columns[entry]))[run]);
    }
    if (product.sums_chunks) {
        if (piece.length > 0) place(product.chunks, item) = sum;
        return;
    }
    const u64 first_chunk = matrix.chunk_of(piece.start + piece.before);
#pragma unroll 4
    for (u64 chunk = 0; chunk < piece.skipped / CHUNK; chunk++) add(1, place(product.chunks, first_chunk + chunk));
    const float keep = product.beta - (product.diagonal.values ? product.alpha * product.diagonal.row(item)[0] : 0.0f);
    for (float &value : sum.values) value *= product.alpha;
    if (keep != 0) add(keep, place(product.out, item));
    place(product.out, item) = sum;
}

KERNEL(multiply_column, Product product, Tile<float> x) {
    THREAD(index);
    multiply<1>(index, product, x);
}

KERNEL(multiply_block, Product product, Tile<float> x) {
    THREAD(index);
    multiply<SECTOR>(index, product, x);
}

KERNEL(multiply_rough, Product product, Tile<Rough> x) {
    THREAD(index);
    multiply<SECTOR>(index, product, x);
}
