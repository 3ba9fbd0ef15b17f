// The weight between communities, and within them.

struct Pairing {
    // For each source community, the lifts of some targets.
    Counts lifts;
    double background, least_part, least_left;
    u64 stride;
    // The edges are the entries in the rows from this on, and in the columns below this and, if `ascending`, above the row.
    u64 first_row, end_column, ascending;
};

// A hash table of (pair + 1, sum in fixed point), with a power of two of places.
struct PairTable {
    u64 *cells, *is_full;
    u64 places;
    double scale;

    void add(u32 source, u32 target, double amount) const {
        const u64 key = ((u64)source << 32 | target) + 1, first = random_bits(0, key);
        for (u64 probe = 0; probe < 64; probe++) {
            u64 *cell = cells + 2 * ((first + probe) & (places - 1));
            u64 found = *(volatile u64 *)cell;
            if (found == 0) found = atomicCAS(cell, 0ull, key);
            if (found == 0 || found == key) {
                atomicAdd(cell + 1, (u64)(amount * scale));
                return;
            }
        }
        *is_full = 1;
    }
};

// A thread takes one end of one edge.
KERNEL(weigh_pairs, Rows network, Counts counts, Pairing rule, PairTable table) {
    THREAD(index);
    const u64 entry = network.start(network.first) + index, node = network.row_of(entry), leaf = network.columns[entry];
    // `first_sampled`.
    const u64 first = (u64)((u32)node * 0x9E3779B9u) * rule.stride >> 32;
    if ((entry - network.start(node)) % rule.stride != first) return;
    if (node < rule.first_row || leaf >= rule.end_column || (rule.ascending && leaf < node)) return;

    const float weight = network.values[entry];
    const auto without_edge = [&](float count) { return fmaxf(count - weight, (float)rule.least_left * count); };
    const auto for_each_pair = [&](auto visit) {
        for (Cursor own = counts.of(node); own.has_any(); own.advance()) {
            Cursor lifts = rule.lifts.of(own.community);
            for (Cursor other = counts.of(leaf); other.has_any(); other.advance()) {
                const double rate = rule.background + lifts.take(other.community);
                visit(own.community, other.community, without_edge(own.count) * without_edge(other.count) * rate);
            }
        }
    };
    double total = 0;
    for_each_pair([&](u32, u32, double part) { total += part; });
    for_each_pair([&](u32 source, u32 target, double part) {
        if (part > rule.least_part * total) table.add(source, target, weight * part / total);
    });
}

// A warp takes a piece of a node's edges. `sums` has the four fields of `Cohesion` for each community.
KERNEL(measure_cohesion, Rows network, Counts members, Sums sums) {
    WARP(index);
    const Piece piece = network.piece(index);
    for (u32 at = lane(); at - lane() < piece.length; at += LANES) {
        const float weight = at < piece.length ? network.values[piece.entry(at)] : 0.0f;
        const auto for_each_own = [&](auto visit) {
            Cursor other = at < piece.length ? members.of(network.columns[piece.entry(at)]) : Cursor{};
            for (Cursor own = members.of(piece.row); own.has_any(); own.advance()) {
                visit(own.community, own.count, own.count * other.take(own.community));
            }
        };
        float total = 0, common = 0;
        for_each_own([&](u32, float share, float part) { total += share, common += part; });
        for_each_own([&](u32 community, float share, float part) {
            const float within = part > 0 ? weight * (part / common) : 0.0f;
            sums.add_lanes(index, 4 * community, weight);
            sums.add_lanes(index, 4 * community + 1, part > 0 ? weight : 0.0f);
            sums.add_lanes(index, 4 * community + 2, common > 0 ? within : weight * (share / total));
            sums.add_lanes(index, 4 * community + 3, within);
        });
    }
}
