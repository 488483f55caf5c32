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

/// A connected piece of a room's border that is alike throughout: an aperture, or one brick's share
/// of one. `position`, `normal`, `depth` and the layers' thicknesses are sums weighted by area, so
/// patches can be added. All but the thicknesses are in lattice space.
struct BorderPatch {
    RegionId from;
    RegionId to;
    /// The WallSamples::Sample::kind of its wall, or 0 if it is open.
    std::uint64_t kind;

    double area = 0;
    Point position = Point::Zero();
    /// For an open patch, the length of this is its largest projected area.
    Point normal = Point::Zero();
    double depth = 0;
    std::vector<std::pair<MaterialId, double>> layers{};
    /// Points whose convex hull is the patch's. An open patch has one for each link.
    std::vector<Point> corners{};
    /// The links of an open patch. A closed one has none.
    std::vector<OpenLink> links{};

    /// The bounds of its cells, and those of its cells that lie on the surface of their brick.
    Extent bounds{};
    std::vector<std::uint16_t> rim{};
    /// Whether it is a wall of a coarse brick, or an open side of a gap. It then fills its bounds,
    /// and has no rim to speak of.
    bool coarse = false;

    /// Patches are joined only if their keys are equal.
    [[nodiscard]] auto join_key() const { return std::tuple(from, to, kind); }
    void add(const OpenLink& link);
    /// Adds everything but `rim`, which has meaning only within one brick.
    BorderPatch& operator+=(const BorderPatch& other);

    friend bool operator==(const BorderPatch& a, const BorderPatch& b)
    {
        const auto fields = [](const BorderPatch& of) {
            return std::tie(of.from, of.to, of.kind, of.area, of.position, of.normal, of.depth,
                            of.layers, of.corners, of.links, of.bounds.min(), of.bounds.max(),
                            of.rim, of.coarse);
        };
        return fields(a) == fields(b);
    }
};

/// Finds the patches of the rooms in a brick. The outside gets none. It owns scratch space, so it
/// belongs to one thread.
class PatchFinder {
public:
    explicit PatchFinder(const Rooms& rooms) : rooms_(rooms), cursor_(rooms.map) {}

    [[nodiscard]] std::vector<BorderPatch> find(const BrickEntry& entry);

private:
    /// One link across a room's border, whether open or cut by a wall.
    struct BorderLink {
        int cell;
        int direction;
        /// Null if it is open.
        const WallSamples::Sample* wall;
    };
    /// The links whose patches have one join key, in the order of their cells.
    struct AlikeLinks {
        RegionId from;
        RegionId to;
        std::uint64_t kind;
        std::vector<BorderLink> links;
    };

    void find_open_links(const BrickEntry& entry);
    /// Adds a patch for each side of a missing brick above `floor` that borders on another region.
    void add_gap_patches(const BrickEntry& floor, std::vector<BorderPatch>& patches);
    void find_closed_links(const BrickEntry& entry);
    void add_link(RegionId from, RegionId to, BorderLink link);
    /// Given links with one join key, returns the connected component of each. Cells that touch
    /// only at a corner are connected.
    [[nodiscard]] std::vector<std::uint32_t> connect(std::span<const BorderLink> links);
    [[nodiscard]] RegionId region_of_cell(const Cell& cell)
    {
        return region_at(cursor_.locate(cell), index_in_brick(cell));
    }

    const Rooms& rooms_;
    BrickCursor cursor_;
    /// The first `kinds_` are the current brick's. The others are kept for their storage.
    std::vector<AlikeLinks> alike_;
    std::size_t kinds_ = 0;
    PerCell<Label> labels_{};
    PerCell<std::uint8_t> walls_{};
    /// For each cell, one more than the index of a link in it. It is all zero between calls.
    PerCell<std::uint32_t> link_in_cell_{};
};

} // namespace atrium::rooms
