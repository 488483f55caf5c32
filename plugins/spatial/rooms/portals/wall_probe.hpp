#pragma once

#include <vector>

#include <atrium/toolkit/internal/matter.hpp>

#include "visible_cell_search.hpp"

namespace atrium::rooms {

/// What lies behind the walls of a brick's rooms. The outside's apertures are those turned round.
/// It names cells and not regions, so it stays true for as long as the geometry around it does.
struct WallSamples {
    /// A crossing has one for each hollow behind it, the nearest first.
    struct Sample {
        FaceCrossing crossing;
        /// A cell of that hollow, from the brick's first.
        std::array<std::int16_t, 3> behind;
        std::uint16_t layer_count;
        std::uint32_t first_layer;
        /// From the crossing to the hollow, in cells.
        float depth;
        /// Equal for walls that are alike.
        std::uint64_t kind;
    };

    /// The cells whose crossings were looked through.
    CellSet probed;
    /// By link.
    std::vector<Sample> samples;
    std::vector<ApertureLayer> layers;

    [[nodiscard]] std::span<const ApertureLayer> layers_of(const Sample& sample) const
    {
        return std::span(layers).subspan(sample.first_layer, sample.layer_count);
    }
    void add(Sample sample, std::span<const ApertureLayer> its_layers);
};

/// Looks through walls. It owns scratch space, so it belongs to one thread.
class WallProbe {
public:
    WallProbe(const Rooms& rooms, float max_thickness, std::span<const Extent> disturbed)
        : rooms_(rooms), max_thickness_(max_thickness), disturbed_(disturbed), cursor_(rooms.map)
    {
    }

    /// How many cells from a crossing anything can matter to it.
    [[nodiscard]] static double reach(const Lattice& lattice, float max_thickness)
    {
        return max_thickness / lattice.cell_size() + 2 + side_reach;
    }

    /// Takes over those of the entry's samples, if it has any, that nothing `disturbed` is near.
    [[nodiscard]] WallSamples find(const BrickEntry& entry);

private:
    /// How far from its line a probe looks for cells, with some to spare.
    static constexpr double side_reach = 2.1;

    void look_through(const Cell& key, const FaceCrossing& crossing, WallSamples& found);
    [[nodiscard]] bool passes_air(const Point& surface, const Point& normal);
    /// Adds what a layer has beyond `reached`, where the last one ended.
    void add_layer(const Layer& layer, float reached, float tolerance);

    const Rooms& rooms_;
    float max_thickness_;
    std::span<const Extent> disturbed_;
    BrickCursor cursor_;
    toolkit::MatterFinder matter_;
    VisibleCellSearch cell_search_;
    std::vector<ApertureLayer> layers_;
};

} // namespace atrium::rooms
