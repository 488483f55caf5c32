// Labels each cell with its basin: the second half of the watershed, which is step 4 in
// room_store.cpp.
//
// This is a watershed by steepest ascent. From each cell it follows the ascent field until it meets
// a plateau, a cell that has its label already, large air or the outside, and then labels the whole
// path. It yields many more basins than there are rooms, which merging.cpp puts right.
//
// A path that leaves the brick reads other bricks' ascent fields, and never their labels. Bricks
// can therefore be labelled in any order, in parallel on the world's threads.

#include "basins.hpp"

#include <algorithm>

namespace atrium::rooms {

Basins BasinFinder::find(const BrickEntry& entry)
{
    Basins basins;
    if (const auto& coarse = entry.brick->coarse) {
        basins.labels = coarse->labels;
        for (Label label = 1; label <= coarse->layers; ++label) {
            basins.ids.push_back({entry.key, BasinId::layer + label});
        }
    }
    if (entry.distances->cells.empty()) {
        return basins;
    }
    const int cells = lattice_.cells();
    entry.ascent->steps.unpack(std::span(steps_).first(cells));
    std::fill_n(labels_.begin(), cells, no_air);
    for (int direction = 0; direction < lattice_.directions(); ++direction) {
        neighbours_[direction] = map_.locate(entry.key + step(direction));
    }
    for (const int first : entry.ascent->plateaus) {
        basins.ids.push_back({entry.key, first});
    }
    Label latest = no_air;
    const auto label_of = [&](const BasinId& id) {
        if (latest == no_air || !(basins.ids[latest - 1] == id)) {
            latest = std::ranges::find(basins.ids, id) - basins.ids.begin() + 1;
        }
        if (latest > basins.ids.size()) {
            basins.ids.push_back(id);
        }
        return latest;
    };

    PerCell<std::uint16_t> path;
    for (int start = 0; start < cells; ++start) {
        int length = 0;
        int cell = start;
        Label label = labels_[cell];
        while (label == no_air && steps_[cell] != no_air) {
            ATRIUM_ASSERT(length < cells); // Steps form no cycle.
            path[length++] = cell;
            const int direction = steps_[cell] - AscentField::first_direction;
            if (direction >= direction_count) {
                label = steps_[cell] - AscentField::first_plateau + 1;
            } else if (leaves_brick(cell, direction)) {
                label = label_of(follow_out(entry, cell, direction));
            } else {
                cell += index_step[direction];
                label = labels_[cell];
            }
        }
        while (length > 0) {
            labels_[path[--length]] = label;
        }
    }
    basins.labels = PackedLabels(std::span(labels_).first(cells));
    return basins;
}

BasinId BasinFinder::follow_out(const BrickEntry& start, int cell, int direction)
{
    const BrickEntry* entry = &start;
    for (BrickOrGap next = neighbours_[direction];;
         next = map_.locate(entry->key + step(direction))) {
        if (next.entry == nullptr) {
            return BasinId::of_open_space(*entry, next);
        }
        entry = next.entry;
        if (const auto& coarse = entry->brick->coarse) {
            return {entry->key, BasinId::layer + coarse->labels[cell_beyond(cell, direction)]};
        }
        const AscentField& ascent = *entry->ascent;
        for (cell = cell_beyond(cell, direction);; cell += index_step[direction]) {
            const Label uphill = ascent.steps[cell];
            ATRIUM_ASSERT(uphill != no_air);
            if (uphill >= AscentField::first_plateau) {
                return {entry->key, ascent.plateaus[uphill - AscentField::first_plateau]};
            }
            direction = uphill - AscentField::first_direction;
            if (leaves_brick(cell, direction)) {
                break;
            }
        }
    }
}

unsigned differing_sides(const Lattice& lattice, const Basins& a, const Basins& b)
{
    // Translate a's labels into b's. A basin that b lacks gets a label that b does not use.
    std::vector<std::size_t> label_in_b{no_air};
    for (const BasinId& id : a.ids) {
        label_in_b.push_back(std::ranges::find(b.ids, id) - b.ids.begin() + 1);
    }
    return lattice.sides_where(
        [&](int cell) { return label_in_b[a.labels[cell]] != b.labels[cell]; });
}

} // namespace atrium::rooms
