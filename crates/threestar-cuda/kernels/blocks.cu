// Tall blocks. Neighbouring threads take neighbouring columns.

KERNEL(fill_random, Tile<float> out, u64 first_row, u64 key) {
    THREAD(index);
    const u64 row = index / out.columns, column = index % out.columns;
    const u64 bits = random_bits(random_bits(key, first_row + row), column / 4);
    out.row(row)[column] = (short)(bits >> (column % 4 * 16)) / 32768.0f;
}

KERNEL(copy_tile, Tile<float> from, Tile<float> out) {
    THREAD(index);
    const u64 row = index / out.columns, column = index % out.columns;
    out.row(row)[column] = from.row(row)[column];
}

// Takes those of the `picks` that lie in `from`, which starts at `first_row`.
KERNEL(pick_rows, Tile<float> from, u64 first_row, const u32 *picks, const float *factors, Tile<float> out) {
    THREAD(index);
    const u64 row = index / out.columns, column = index % out.columns, source = picks[row] - first_row;
    if (source < from.rows) out.row(row)[column] = factors[row] * from.row(source)[column];
}

KERNEL(square_rows, Tile<float> from, float *squares) {
    WARP(row);
    float sum = 0;
    for (u64 column = lane(); column < from.columns; column += LANES) sum += from.row(row)[column] * from.row(row)[column];
    sum = warp_sum(sum);
    if (lane() == 0) squares[row] = sum;
}

// Sums over many rows are taken in f64. `weights` has one column.
KERNEL(widen, Tile<float> from, Tile<float> weights, Tile<double> out) {
    THREAD(index);
    const u64 row = index / out.columns, column = index % out.columns;
    out.row(row)[column] = (double)from.row(row)[column] * (weights.values ? weights.row(row)[0] : 1.0f);
}

// A star's part in T(I, v, v) is its first view times (b . v)(c . v).
KERNEL(contract_views, Tile<float> second, Tile<float> third, Tile<double> out) {
    THREAD(index);
    const u64 row = index / out.columns, column = index % out.columns;
    out.row(row)[column] = (double)second.row(row)[column] * third.row(row)[column];
}
