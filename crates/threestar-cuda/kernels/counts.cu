// Sparse counts. A node's are in order of community, wherever in `entries` there was room.

const u32 NO_COMMUNITY = 0xFFFFFFFFu;

struct Count {
    u32 community;
    float count;
};

struct Head {
    u64 start;
    u32 length;
    float explained;
};

// What is left of one node's counts.
struct Cursor {
    const Count *at, *end;

    __device__ u32 community() const { return at < end ? at->community : NO_COMMUNITY; }
    __device__ float take(u32 wanted) { return community() == wanted ? (at++)->count : 0.0f; }
    __device__ Cursor unless_longer(u64 most) const { return (u64)(end - at) > most ? Cursor{} : *this; }
};

struct Counts {
    const Head *heads;
    const Count *entries;
    u64 rows;

    // A directed graph's two leaves for a node both have its counts, unless there is a row for each.
    __device__ Cursor of(u64 leaf) const {
        const Head head = heads[leaf < rows ? leaf : leaf - rows];
        return {entries + head.start, entries + head.start + head.length};
    }
};

// A row that is being written.
struct Draft {
    Head *head;
    Count *entries;

    __device__ void add(u32 community, float count) const {
        u32 at = head->length;
        while (at > 0 && entries[at - 1].community > community) at--;
        if (at > 0 && entries[at - 1].community == community) {
            entries[at - 1].count += count;
            return;
        }
        for (u32 later = head->length++; later > at; later--) entries[later] = entries[later - 1];
        entries[at] = {community, count};
    }
};

struct Writer {
    Head *heads;
    Count *entries;
    u64 *used;
    u64 capacity;

    // Without room the draft has no entries. The host then makes room and runs the kernel again.
    __device__ Draft open(u64 row, u64 most, float explained) const {
        const u64 start = atomicAdd(used, most);
        heads[row] = {start, 0, explained};
        return {heads + row, start + most <= capacity ? entries + start : nullptr};
    }
};

KERNEL(read_off, Tile<float> scores, u64 first_node, const float *weights, float floor, float least_count, Writer writer) {
    THREAD(row);
    const float *own = scores.row(row), weight = weights[first_node + row];
    float largest = 0, positive = 0, kept = 0;
    for (u64 c = 0; c < scores.columns; c++) {
        largest = fmaxf(largest, own[c]);
        positive += fmaxf(own[c], 0.0f);
    }
    if (!(largest >= LEAST_NORMAL && weight > 0)) return;
    const float least = fminf(fmaxf(fmaxf(floor * largest, least_count * positive / weight), LEAST_NORMAL), largest);
    u64 length = 0;
    for (u64 c = 0; c < scores.columns; c++) {
        if (own[c] >= least) kept += own[c], length++;
    }
    const Draft draft = writer.open(first_node + row, length, weight);
    for (u64 c = 0; draft.entries && c < scores.columns; c++) {
        if (own[c] >= least) draft.add(c, own[c] / kept * weight);
    }
}

// For each leaf, its counts carried through the links. `partners` has a row for each direction and community.
KERNEL(make_messages, Counts counts, Counts partners, u64 k, u64 most_counts, Writer writer) {
    THREAD(leaf);
    const u64 first = leaf / counts.rows * k;
    const Cursor all = counts.of(leaf).unless_longer(most_counts);
    u64 most = 0;
    for (Cursor own = all; own.at < own.end; own.at++) most += partners.heads[first + own.at->community].length;
    const Draft draft = writer.open(leaf, most, 0);
    for (Cursor own = all; draft.entries && own.at < own.end; own.at++) {
        for (Cursor to = partners.of(first + own.at->community); to.at < to.end; to.at++) {
            draft.add(to.at->community, to.at->count * own.at->count);
        }
    }
}

KERNEL(total_counts, Counts counts, Sums totals) {
    THREAD(node);
    for (Cursor own = counts.of(node); own.at < own.end; own.at++) totals.add(node, own.at->community, own.at->count);
}
