#pragma once

#include "voxelize/labels.hpp"
#include "wall_probe.hpp"

namespace atrium::rooms {

/// A link from one region's cell to another's.
struct OpenLink {
    Cell cell;
    int direction;

    friend bool operator==(const OpenLink& a, const OpenLink& b)
    {
        return same_cell(a.cell, b.cell) && a.direction == b.direction;
    }
};

/// A connected stretch of a room's border that is alike throughout: an aperture, or one brick's
/// share of one. Its sums are in lattice space, and weighted by area.
struct BorderPatch {
    RegionId from;
    RegionId to;
    /// WallSamples::Sample::kind, or 0 if it is open.
    std::uint64_t kind;

    double area = 0;
    Point position = Point::Zero();
    /// If it is open, the length is its area as seen from the best direction.
    Point normal = Point::Zero();
    double depth = 0;
    std::vector<std::pair<MaterialId, double>> layers{};
    /// Points that span it.
    std::vector<Point> corners{};
    /// If it is open, all of them.
    std::vector<OpenLink> links{};

    /// Around its cells, and those of them that are on the surface of their brick.
    Extent bounds{};
    std::vector<std::uint16_t> rim{};

    /// Only patches of one sort join.
    [[nodiscard]] auto join_key() const { return std::tuple(from, to, kind); }
    void add(const OpenLink& link);
    /// The sums, but not `rim`.
    BorderPatch& operator+=(const BorderPatch& other);

    friend bool operator==(const BorderPatch& a, const BorderPatch& b)
    {
        const auto fields = [](const BorderPatch& of) {
            return std::tie(of.from, of.to, of.kind, of.area, of.position, of.normal, of.depth,
                            of.layers, of.corners, of.links, of.bounds.min(), of.bounds.max(),
                            of.rim);
        };
        return fields(a) == fields(b);
    }
};

/// Finds a brick's patches, but for the outside's own. It owns scratch space, so it belongs to one
/// thread.
class PatchFinder {
public:
    explicit PatchFinder(const Rooms& rooms) : rooms_(rooms), cursor_(rooms.map) {}

    [[nodiscard]] std::vector<BorderPatch> find(const BrickEntry& entry);

private:
    /// One link across a border.
    struct BorderLink {
        std::uint32_t key_index;
        int cell;
        int direction;
        /// Null if it is open.
        const WallSamples::Sample* wall;
    };

    void find_open_links(const BrickEntry& entry);
    void find_closed_links(const BrickEntry& entry);
    void add_link(RegionId from, RegionId to, BorderLink link);
    /// Numbers the groups of one sort's spots whose cells touch, if only at a corner.
    [[nodiscard]] std::vector<std::uint32_t> connect(std::span<const BorderLink> links);
    [[nodiscard]] RegionId region_of_cell(const Cell& cell)
    {
        return region_at(cursor_.locate(cell), index_in_brick(cell));
    }

    const Rooms& rooms_;
    BrickCursor cursor_;
    std::vector<BorderPatch> empty_patches_;
    std::vector<BorderLink> links_;
    PerCell<Label> labels_{};
    PerCell<std::uint8_t> walls_{};
    /// One more than the index of a spot in the cell; 0 between uses.
    PerCell<std::uint32_t> link_in_cell_{};
};

} // namespace atrium::rooms
