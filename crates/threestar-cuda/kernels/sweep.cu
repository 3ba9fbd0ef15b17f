// The refinement sweep, as `SweepRules` defines it. Each node has a hash table of its new counts. A warp
// takes a piece of a node's edges, a lane to an edge, and sums their shares in shared memory before they go there.

struct Rules {
    // For each community: one over its size, and its own contribution.
    const float *factors;
    // For each node: its weight, whether it sends its neighbours no message, and whether it rests.
    const float *weights;
    const unsigned char *capped, *resting;
    u32 type_ends[3];
    // For each type of node: its prior, and those of an edge's other ends.
    float priors[3][3];
    float background, discount, least_discounts;
    // The constants of these names in `threestar::backend`.
    float smallest_count, packing_bias;
    u32 most_counts;
};

// A slot is a community plus one. A sum is in fixed point, in which the node's weight is WHOLE_WEIGHT.
struct alignas(8) Cell {
    u32 slot, sum;
};

const float WHOLE_WEIGHT = 2147483648.0f;  // 2^31

// A warp sums the shares of a node with a larger table straight into that.
const u32 SHARED_CELLS = 512;

struct Table {
    u64 start, size;
};

struct Sweep {
    Rows network;
    Counts counts, messages;
    Rules rules;
    u64 k;
    // For each of the rows.
    Table *tables;

    bool rests(u64 node) const { return rules.resting && rules.resting[node]; }

    // That of the end of an `entry` which is in `ends`, if there are any.
    Cursor message(const u32 *ends, u64 entry) const {
        if (!ends || (rules.capped && rules.capped[ends[entry]])) return {};
        return messages.of(ends[entry]).unless_longer(rules.most_counts);
    }
};

// A table has a cell for each community, or two for each count that can reach its node.
KERNEL(size_tables, Sweep sweep, u64 *used) {
    WARP(row);
    const Rows &network = sweep.network;
    const u64 node = network.first + row, end = network.start(node + 1);
    u64 reach = sweep.counts.heads[node].length;
    for (u64 first = network.start(node); first < end && 2 * reach < sweep.k; first += LANES) {
        const u64 entry = first + lane();
        reach += warp_sum(entry < end ? sweep.message(network.columns, entry).length() + sweep.message(network.thirds, entry).length() : 0);
    }
    const u64 size = min(2 * reach, sweep.k);
    if (lane() == 0) sweep.tables[row] = {atomicAdd(used, size), size};
}

inline void add_to_table(Cell *cells, u32 size, u32 slot, u32 amount) {
    for (u32 at = slot <= size ? slot - 1 : slot % size;; at = at + 1 < size ? at + 1 : 0) {
        // A cell's slot never changes once it is set, so a stale read does no harm.
        u32 found = ((volatile Cell *)cells)[at].slot;
        if (found == 0) found = atomicCAS(&cells[at].slot, 0u, slot);
        if (found == 0 || found == slot) {
            atomicAdd(&cells[at].sum, amount);
            return;
        }
    }
}

// An edge remembers a share as the upper half of its f32, above the lower half of its slot.
inline u32 pack(u32 slot, float share) { return (__float_as_uint(share) & 0xFFFF0000u) | (slot & 0xFFFF); }
inline float share_of(u32 packed) { return __uint_as_float(packed & 0xFFFF0000u); }

inline float affinity(float a, float b, float p, float q, float inverse_size) {
    return fmaf(b, fmaf(a, inverse_size, p), a * q);
}

// `SweepTally`, for one type of node.
struct Tally {
    float weight, background, log_lift, prior_used, prior_expected;
};

// Calls `add` with each slot and its share of the edge at `entry`, which is one of a `node` of the type `side`.
template <typename Add> void share_edge(const Sweep &sweep, u64 node, u32 side, u64 entry, Run<u32, 2> &memory, Tally &tally, Add add) {
    const Rules &rules = sweep.rules;
    const Rows &network = sweep.network;
    const float own_prior = rules.priors[side][0], first_prior = rules.priors[side][1];
    const float third_prior = network.thirds ? rules.priors[side][2] : 1.0f, other_prior = first_prior * third_prior;
    const Run<u32, 2> earlier = memory;
    const u32 last = earlier.values[0], next = earlier.values[1];
    const Cursor ends[] = {
        sweep.counts.of(node).unless_longer(rules.most_counts), sweep.message(network.columns, entry), sweep.message(network.thirds, entry)};

    // Calls `visit` with each slot of any end, the ends' counts without the edge, and the unnormalised share.
    const auto for_each_share = [&](auto visit) {
        Cursor owns = ends[0], others = ends[1], thirds = ends[2];
        for (u32 c; (c = min(owns.community, min(others.community, thirds.community))) != NO_COMMUNITY;) {
            const float inverse_size = rules.factors[2 * c], own_contribution = rules.factors[2 * c + 1];
            const u32 slot = (c + 1) & 0xFFFF;
            const float left_out = (last & 0xFFFF) == slot ? share_of(last) : (next & 0xFFFF) == slot ? share_of(next) : 0.0f;
            const float own = fmaxf(owns.take(c) - left_out, 0.0f), other = fmaxf(fmaf(-own_contribution, left_out, others.take(c)), 0.0f);
            const float third = fmaxf(thirds.take(c) - left_out, 0.0f);
            const float both = network.thirds ? affinity(other, third, first_prior, third_prior, inverse_size) : other;
            visit(c + 1, own, other, third, affinity(own, both, own_prior, other_prior, inverse_size));
        }
    };
    float own_total = own_prior, other_total = first_prior, third_total = third_prior, structure = own_prior * other_prior;
    u32 largest = 0, second = 0;
    for_each_share([&](u32 slot, float own, float other, float third, float share) {
        own_total += own, other_total += other, third_total += third, structure += share;
        second = max(second, min(largest, pack(slot, share)));
        largest = max(largest, pack(slot, share));
    });
    other_total *= third_total;
    const float chance = own_total * other_total / (1 - rules.background), background = chance * rules.background;
    const float weight = network.values[entry], scale = weight / (structure + background);
    for_each_share([&](u32 slot, float, float, float, float share) { add(slot, share * scale); });

    const float kept = scale * rules.packing_bias;
    memory = {{pack(largest, share_of(largest) * kept), pack(second, share_of(second) * kept)}};
    tally.weight += weight;
    tally.background += scale * background;
    tally.log_lift += weight * logf((structure + background) / chance);
    tally.prior_used += scale * own_prior * other_total;
    tally.prior_expected += scale * own_prior * (structure / own_total);
}

KERNEL(share_edges, Sweep sweep, Cell *cells, Run<u32, 2> *memory, Sums sums) {
    WARP(index);
    __shared__ Cell shared[WARPS_PER_BLOCK][SHARED_CELLS];
    const Piece piece = sweep.network.piece(index);
    const u64 node = piece.row;
    if (piece.length == 0 || sweep.rests(node)) return;
    const Table table = sweep.tables[node - sweep.network.first];
    const u32 size = table.size, shared_size = size <= SHARED_CELLS ? size : 0;
    Cell *near = shared[warp()], *far = cells + table.start;
    for (u32 at = lane(); at < shared_size; at += LANES) near[at] = {};
    __syncwarp();

    const u32 side = (node >= sweep.rules.type_ends[0]) + (node >= sweep.rules.type_ends[1]);
    const float unit = WHOLE_WEIGHT / sweep.rules.weights[node];
    Tally tally = {};
    for (u32 at = lane(); at < piece.length; at += LANES) {
        share_edge(sweep, node, side, piece.entry(at), memory[piece.entry(at)], tally, [&](u32 slot, float share) {
            const u32 amount = (u32)fmaf(share, unit, 0.5f);
            if (amount == 0) return;
            if (shared_size > 0) add_to_table(near, size, slot, amount); else add_to_table(far, size, slot, amount);
        });
    }
    __syncwarp();
    const bool is_whole_row = piece.length == sweep.network.start(node + 1) - sweep.network.start(node);
    for (u32 at = lane(); at < shared_size; at += LANES) {
        if (near[at].slot == 0) continue;
        if (is_whole_row) far[at] = near[at]; else add_to_table(far, size, near[at].slot, near[at].sum);
    }
    sums.add_lanes(index, 0, tally.weight);
    sums.add_lanes(index, 1, tally.background);
    sums.add_lanes(index, 2, tally.log_lift);
    sums.add_lanes(index, 3 + side, tally.prior_used);
    sums.add_lanes(index, 6 + side, tally.prior_expected);
}

// Moves each node's new counts, discounted and without the small ones, to the front of its table. Their sums become f32.
KERNEL(reserve_sweep, Sweep sweep, Cell *cells, Writer writer) {
    WARP(row);
    const Rules &rules = sweep.rules;
    const u64 node = sweep.network.first + row;
    if (sweep.rests(node)) {
        const Head head = sweep.counts.heads[node];
        if (lane() == 0 && head.length <= rules.most_counts) writer.reserve(node, head.length, head.explained);
        return;
    }
    Cell *own = cells + sweep.tables[row].start;
    const u32 size = sweep.tables[row].size;
    u32 largest = 0, explained = 0, length = 0;
    for (u32 at = lane(); at < size; at += LANES) largest = max(largest, own[at].sum), explained += own[at].sum;
    largest = warp_max(largest), explained = warp_sum(explained);
    const float unit = rules.weights[node] / WHOLE_WEIGHT, discount = rules.discount * fminf(largest * unit, 1.0f);
    const float least = fmaxf(rules.least_discounts * discount, rules.smallest_count);
    for (u32 first = 0; first < size; first += LANES) {
        const Cell cell = first + lane() < size ? own[first + lane()] : Cell{};
        const float count = cell.sum * unit;
        const u32 place = next_place(count > least, length);
        __syncwarp();
        if (count > least) own[place] = {cell.slot, __float_as_uint(count - discount)};
    }
    if (lane() == 0) writer.reserve(node, length, explained * unit);
}

KERNEL(fill_sweep, Sweep sweep, const Cell *cells, Writer writer) {
    WARP(row);
    const u64 node = sweep.network.first + row;
    const Cell *own = cells + sweep.tables[row].start;
    const u32 length = writer.heads[node].length;
    for (u32 at = lane(); at < length; at += LANES) {
        if (sweep.rests(node)) {
            writer.room(node)[at] = sweep.counts.entries[sweep.counts.heads[node].start + at];
            continue;
        }
        // A table with a cell for each community is in order already.
        u32 rank = at;
        if (sweep.tables[row].size < sweep.k) {
            rank = 0;
            for (u32 other = 0; other < length; other++) rank += own[other].slot < own[at].slot;
        }
        writer.room(node)[rank] = {own[at].slot - 1, __uint_as_float(own[at].sum)};
    }
}
