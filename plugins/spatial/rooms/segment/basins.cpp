#include "basins.hpp"

#include <algorithm>

namespace atrium::rooms {

Basins BasinFinder::find(const Entry& entry)
{
    Basins basins;
    if (entry.clearance->cells.empty()) {
        return basins;
    }
    const int cells = lattice_.cells();
    entry.slopes->ways.unpack(std::span(ways_).first(cells));
    std::fill_n(labels_.begin(), cells, no_air);
    for (int direction = 0; direction < lattice_.directions(); ++direction) {
        neighbours_[direction] = map_.place(entry.key + step(direction));
    }
    for (const int first : entry.slopes->plateaus) {
        basins.names.push_back({entry.key, first});
    }
    Label latest = no_air;
    const auto label_of = [&](const BasinName& name) {
        if (latest == no_air || !(basins.names[latest - 1] == name)) {
            latest = std::ranges::find(basins.names, name) - basins.names.begin() + 1;
        }
        if (latest > basins.names.size()) {
            basins.names.push_back(name);
        }
        return latest;
    };

    PerCell<std::uint16_t> trail;
    for (int start = 0; start < cells; ++start) {
        int length = 0;
        int cell = start;
        Label label = labels_[cell];
        while (label == no_air && ways_[cell] != no_air) {
            trail[length++] = cell;
            const int direction = ways_[cell] - Slopes::first_direction;
            if (direction >= direction_count) {
                label = ways_[cell] - Slopes::first_plateau + 1;
            } else if (leaves_brick(cell, direction)) {
                label = label_of(follow_out(entry, cell, direction));
            } else {
                cell += index_step[direction];
                label = labels_[cell];
            }
        }
        while (length > 0) {
            labels_[trail[--length]] = label;
        }
    }
    basins.labels = Labels(std::span(labels_).first(cells));
    return basins;
}

BasinName BasinFinder::follow_out(const Entry& start, int cell, int direction)
{
    const Entry* entry = &start;
    for (Place next = neighbours_[direction];; next = map_.place(entry->key + step(direction))) {
        if (next.entry == nullptr) {
            return BasinName::of_open_space(*entry, next);
        }
        entry = next.entry;
        const Slopes& slopes = *entry->slopes;
        for (cell = cell_beyond(cell, direction);; cell += index_step[direction]) {
            const Label way = slopes.ways[cell];
            if (way >= Slopes::first_plateau) {
                return {entry->key, slopes.plateaus[way - Slopes::first_plateau]};
            }
            direction = way - Slopes::first_direction;
            if (leaves_brick(cell, direction)) {
                break;
            }
        }
    }
}

unsigned differing_sides(const Lattice& lattice, const Basins& a, const Basins& b)
{
    // What each of a's labels is in b. A basin that b lacks gets a label that b does not use.
    std::vector<std::size_t> twins{no_air};
    for (const BasinName& name : a.names) {
        twins.push_back(std::ranges::find(b.names, name) - b.names.begin() + 1);
    }
    return lattice.sides_where([&](int cell) { return twins[a.labels[cell]] != b.labels[cell]; });
}

} // namespace atrium::rooms
