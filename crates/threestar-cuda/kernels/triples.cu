// A folksonomy's cores, each flattened column by column.

// A thread takes one entry of one resource's core.
KERNEL(make_cores, Rows network, u64 first_tag, Tile<float> users, Tile<float> tags, Tile<float> weights, Tile<double> out) {
    THREAD(index);
    const u64 row = index / out.columns, place = index % out.columns, node = network.first + row;
    const u64 i = place % users.columns, j = place / users.columns;
    const float weight = weights.row(row)[0];
    double sum = 0;
    for (u64 entry = network.start(node); weight != 0 && entry < network.start(node + 1); entry++) {
        sum += network.values[entry] * users.row(network.thirds[entry])[i] * tags.row(network.columns[entry] - first_tag)[j];
    }
    out.row(row)[place] = weight * sum;
}

// `cores` has a row for each resource. A warp deflates it twice, by a few power iterations, with a lane for
// each row of the core and then for each column.
KERNEL(top_singular_values, Tile<float> cores, u64 side, float *out) {
    WARP(resource);
    static_assert(WIDEST_CORE <= LANES, "a core needs a lane for each row");
    // The odd stride keeps a row's values in different banks, as a column's are. The last column is a vector.
    __shared__ float shared[WARPS_PER_BLOCK][LANES + 1][LANES + 1];
    auto &core = shared[warp()];
    const u32 own = lane();
    for (u32 j = 0; j < LANES; j++) core[j][own] = own < side && j < side ? cores.row(resource)[j * side + own] : 0.0f;

    // The core, or its transpose, times the unit vector along `value`.
    const auto times = [&](float &value, bool is_transposed) {
        value /= fmaxf(sqrtf(warp_sum(value * value)), 1e-18f);
        __syncwarp();
        core[LANES][own] = value;
        __syncwarp();
        float sum = 0;
        for (u32 at = 0; at < side; at++) sum += (is_transposed ? core[own][at] : core[at][own]) * core[LANES][at];
        return sum;
    };
    float values[2];
    for (float &value : values) {
        __syncwarp();
        float square = 0, left;
        for (u32 i = 0; i < side; i++) square += core[own][i] * core[own][i];
        const float longest = warp_max(square);
        float right = own == warp_max(square == longest ? own : 0);
        for (u32 iteration = 0; iteration < 4; iteration++) {
            left = times(right, false);
            right = times(left, true);
        }
        for (u32 i = 0; i < side; i++) core[own][i] -= core[LANES][i] * right;
        value = sqrtf(warp_sum(right * right));
    }
    if (own < 2) out[2 * resource + own] = own == 0 ? fmaxf(values[0], values[1]) : fminf(values[0], values[1]);
}
