// The refinement sweep, as `SweepRules` defines it. A thread takes one end of one edge, and adds its
// shares to a small hash table of its node's, so hubs and thousands of communities cost nothing extra.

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

// A cell has a slot, which is a community plus one, above a sum in fixed point.
const u32 SUM_BITS = 34;
const float WHOLE_WEIGHT = 8589934592.0f;  // 2^33

struct Table {
    u64 start, cells;
};

__device__ inline Cursor message_of(const Counts &messages, const Rules &rules, u64 leaf) {
    return rules.capped && rules.capped[leaf] ? Cursor{} : messages.of(leaf).unless_longer(rules.most_counts);
}

// A table has a cell for each community, or two for each count that can reach its node.
KERNEL(size_tables, Rows network, Counts counts, Counts messages, Rules rules, u64 k, Table *tables, u64 *used) {
    THREAD(row);
    const u64 node = network.first + row;
    u64 reach = counts.heads[node].length;
    for (u64 entry = network.start(node); entry < network.start(node + 1) && 2 * reach < k; entry++) {
        const Cursor other = message_of(messages, rules, network.columns[entry]);
        const Cursor third = network.thirds ? message_of(messages, rules, network.thirds[entry]) : Cursor{};
        reach += (other.end - other.at) + (third.end - third.at);
    }
    const u64 cells = 2 * reach < k ? 2 * reach : k;
    tables[row] = {atomicAdd(used, cells), cells};
}

__device__ inline void add_to_table(u64 *cells, u32 size, u32 community, u64 amount) {
    const u64 mark = (u64)(community + 1) << SUM_BITS;
    for (u32 at = community % size;; at = at + 1 < size ? at + 1 : 0) {
        // A cell's slot never changes once it is set, so a stale read does no harm.
        u64 cell = ((volatile u64 *)cells)[at];
        if (cell == 0) cell = atomicCAS(cells + at, 0ull, mark);
        if (cell == 0 || cell >> SUM_BITS == community + 1) {
            atomicAdd(cells + at, amount);
            return;
        }
    }
}

// An edge remembers a share as the upper half of its f32, above the lower half of its slot.
__device__ inline u32 pack(u32 slot, float share) { return (__float_as_uint(share) & 0xFFFF0000u) | (slot & 0xFFFF); }
__device__ inline float share_of(u32 packed) { return __uint_as_float(packed & 0xFFFF0000u); }

__device__ inline float affinity(float a, float b, float p, float q, float inverse_size) {
    return fmaf(b, fmaf(a, inverse_size, p), a * q);
}

KERNEL(share_edges, Rows network, Counts counts, Counts messages, Rules rules, u32 *memory, const Table *tables, u64 *cells, Sums tally) {
    THREAD(index);
    const u64 entry = network.start(network.first) + index, node = network.row_of(entry);
    if (rules.resting && rules.resting[node]) return;
    const u32 side = (node >= rules.type_ends[0]) + (node >= rules.type_ends[1]);
    const float own_prior = rules.priors[side][0], first_prior = rules.priors[side][1];
    const float third_prior = network.thirds ? rules.priors[side][2] : 1.0f, other_prior = first_prior * third_prior;
    const u32 last = memory[2 * entry], next = memory[2 * entry + 1];

    // Calls `visit` with each community of any end, the ends' counts without the edge, and the unnormalised share.
    const auto for_each_share = [&](auto visit) {
        Cursor owns = counts.of(node).unless_longer(rules.most_counts), others = message_of(messages, rules, network.columns[entry]);
        Cursor thirds = network.thirds ? message_of(messages, rules, network.thirds[entry]) : Cursor{};
        for (u32 c; (c = min(owns.community(), min(others.community(), thirds.community()))) != NO_COMMUNITY;) {
            const float inverse_size = rules.factors[2 * c], own_contribution = rules.factors[2 * c + 1];
            const u32 slot = (c + 1) & 0xFFFF;
            const float left_out = (last & 0xFFFF) == slot ? share_of(last) : (next & 0xFFFF) == slot ? share_of(next) : 0.0f;
            const float own = fmaxf(owns.take(c) - left_out, 0.0f), other = fmaxf(fmaf(-own_contribution, left_out, others.take(c)), 0.0f);
            const float third = fmaxf(thirds.take(c) - left_out, 0.0f);
            const float both = network.thirds ? affinity(other, third, first_prior, third_prior, inverse_size) : other;
            visit(c, own, other, third, affinity(own, both, own_prior, other_prior, inverse_size));
        }
    };
    float own_total = own_prior, other_total = first_prior, third_total = third_prior, structure = own_prior * other_prior;
    u32 largest = 0, second = 0;
    for_each_share([&](u32 c, float own, float other, float third, float share) {
        own_total += own, other_total += other, third_total += third, structure += share;
        second = max(second, min(largest, pack(c + 1, share)));
        largest = max(largest, pack(c + 1, share));
    });
    other_total *= third_total;
    const float chance = own_total * other_total / (1 - rules.background), background = chance * rules.background;
    const float weight = network.values[entry], scale = weight / (structure + background);

    const Table table = tables[node - network.first];
    const float unit = WHOLE_WEIGHT / rules.weights[node];
    for_each_share([&](u32 c, float, float, float, float share) {
        if (share > 0) add_to_table(cells + table.start, table.cells, c, (u64)(share * scale * unit));
    });
    memory[2 * entry] = pack(largest, share_of(largest) * (scale * rules.packing_bias));
    memory[2 * entry + 1] = pack(second, share_of(second) * (scale * rules.packing_bias));
    tally.add(index, 0, weight);
    tally.add(index, 1, scale * background);
    tally.add(index, 2, weight * logf((structure + background) / chance));
    tally.add(index, 3 + side, scale * own_prior * other_total);
    tally.add(index, 6 + side, scale * own_prior * (structure / own_total));
}

// Writes each node's new counts, discounted, without the small ones.
KERNEL(close_tables, u64 first_node, Counts counts, Rules rules, const Table *tables, const u64 *cells, Writer writer) {
    THREAD(row);
    if (rules.resting && rules.resting[first_node + row]) {
        const Head head = counts.heads[first_node + row];
        if (head.length > rules.most_counts) return;
        const Draft draft = writer.open(first_node + row, head.length, head.explained);
        for (Cursor own = counts.of(first_node + row); draft.entries && own.at < own.end; own.at++) {
            draft.add(own.at->community, own.at->count);
        }
        return;
    }
    const u64 *own = cells + tables[row].start, size = tables[row].cells, mask = (1ull << SUM_BITS) - 1;
    const float unit = rules.weights[first_node + row] / WHOLE_WEIGHT;
    u64 largest = 0, explained = 0, length = 0;
    for (u64 at = 0; at < size; at++) {
        largest = max(largest, own[at] & mask);
        explained += own[at] & mask;
    }
    const float discount = rules.discount * fminf(largest * unit, 1.0f), least = fmaxf(rules.least_discounts * discount, rules.smallest_count);
    for (u64 at = 0; at < size; at++) length += (own[at] & mask) * unit > least;
    const Draft draft = writer.open(first_node + row, length, explained * unit);
    for (u64 at = 0; draft.entries && at < size; at++) {
        const float count = (own[at] & mask) * unit;
        if (count > least) draft.add((own[at] >> SUM_BITS) - 1, count - discount);
    }
}
