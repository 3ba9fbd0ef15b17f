// Sparse counts. A node's are in order of community, wherever in `entries` there was room.
//
// One kernel reserves each row's room, the host allocates the whole, and a second kernel fills it.

const u32 NO_COMMUNITY = 0xFFFFFFFFu;

struct alignas(8) Count {
    u32 community;
    float count;
};

struct alignas(16) Head {
    u64 start;
    u32 length;
    float explained;
};

// What is left of one node's counts, with the first at hand.
struct Cursor {
    const Count *next = nullptr;
    u32 left = 0, community = NO_COMMUNITY;
    float count = 0;

    void advance() {
        const Count own = left > 0 ? *next : Count{NO_COMMUNITY, 0};
        community = own.community, count = own.count;
        if (left > 0) left--, next++;
    }

    bool has_any() const { return community != NO_COMMUNITY; }
    u32 length() const { return left + has_any(); }
    Cursor unless_longer(u32 most) const { return length() > most ? Cursor{} : *this; }

    // The count in `wanted`, which ascends from call to call.
    float take(u32 wanted) {
        while (community < wanted) advance();
        if (community != wanted) return 0;
        const float own = count;
        advance();
        return own;
    }
};

struct Counts {
    const Head *heads;
    const Count *entries;
    u64 rows;

    // A directed graph's two leaves for a node both have its counts, unless there is a row for each.
    Cursor of(u64 leaf) const {
        const Head head = heads[leaf < rows ? leaf : leaf - rows];
        Cursor cursor = {entries + head.start, head.length};
        cursor.advance();
        return cursor;
    }
};

struct Writer {
    Head *heads;
    Count *entries;
    u64 *used;

    void reserve(u64 row, u32 length, float explained) const { heads[row] = {atomicAdd(used, (u64)length), length, explained}; }
    Count *room(u64 row) const { return entries + heads[row].start; }
};

// `ReadOff`, for the rows of `scores`. `cuts` has each one's least score that is kept, and the sum of those.
struct ReadOff {
    Tile<float> scores, cuts;
    const float *weights;
    u64 first_node;
    float floor, least_count;
};

KERNEL(reserve_read_off, ReadOff rule, Writer writer) {
    WARP(row);
    const float *own = rule.scores.row(row), weight = rule.weights[rule.first_node + row];
    float largest = 0, positive = 0, kept = 0;
    for (u64 c = lane(); c < rule.scores.columns; c += LANES) {
        largest = fmaxf(largest, own[c]);
        positive += fmaxf(own[c], 0.0f);
    }
    largest = warp_max(largest), positive = warp_sum(positive);
    if (!(largest >= LEAST_NORMAL && weight > 0)) return;
    const float least = fminf(fmaxf(fmaxf(rule.floor * largest, rule.least_count * positive / weight), LEAST_NORMAL), largest);
    u32 length = 0;
    for (u64 c = lane(); c < rule.scores.columns; c += LANES) {
        if (own[c] >= least) kept += own[c], length++;
    }
    kept = warp_sum(kept), length = warp_sum(length);
    if (lane() > 0) return;
    writer.reserve(rule.first_node + row, length, weight);
    rule.cuts.row(row)[0] = least, rule.cuts.row(row)[1] = kept;
}

KERNEL(fill_read_off, ReadOff rule, Writer writer) {
    WARP(row);
    const u64 node = rule.first_node + row;
    for (u32 c = lane(), length = 0; length < writer.heads[node].length; c += LANES) {
        const float score = c < rule.scores.columns ? rule.scores.row(row)[c] : 0.0f;
        const bool is_kept = score >= rule.cuts.row(row)[0];
        const u32 place = next_place(is_kept, length);
        if (is_kept) writer.room(node)[place] = {c, score / rule.cuts.row(row)[1] * rule.weights[node]};
    }
}

// Each leaf's counts, carried through the links. `partners` has a row for each direction and community.
struct Messages {
    Counts counts, partners;
    u64 k, most_counts;

    template <typename Visit> void for_each_part(u64 leaf, Visit visit) const {
        for (Cursor own = counts.of(leaf).unless_longer(most_counts); own.has_any(); own.advance()) {
            for (Cursor to = partners.of(leaf / counts.rows * k + own.community); to.has_any(); to.advance()) {
                visit(to.community, to.count * own.count);
            }
        }
    }
};

KERNEL(reserve_messages, Messages messages, Writer writer) {
    THREAD(leaf);
    u32 most = 0;
    messages.for_each_part(leaf, [&](u32, float) { most++; });
    writer.reserve(leaf, most, 0);
}

KERNEL(fill_messages, Messages messages, Writer writer) {
    THREAD(leaf);
    Count *entries = writer.room(leaf);
    u32 length = 0;
    messages.for_each_part(leaf, [&](u32 community, float count) {
        u32 at = length;
        while (at > 0 && entries[at - 1].community > community) at--;
        if (at > 0 && entries[at - 1].community == community) {
            entries[at - 1].count += count;
            return;
        }
        for (u32 later = length++; later > at; later--) entries[later] = entries[later - 1];
        entries[at] = {community, count};
    });
    writer.heads[leaf].length = length;
}

KERNEL(total_counts, Counts counts, Sums totals) {
    THREAD(node);
    for (Cursor own = counts.of(node); own.has_any(); own.advance()) totals.add(node, own.community, own.count);
}
