#pragma once

#include <optional>
#include <vector>

#include <atrium/toolkit/internal/matter.hpp>

#include "visible_cell_search.hpp"
#include "voxelize/ground.hpp"

namespace atrium::rooms {

/// What lies behind the walls of the rooms in one brick. It refers to cells and not to regions, so
/// it stays valid for as long as the geometry around it is unchanged.
struct WallSamples {
    /// A crossing has one sample for each space of air behind it, the nearest first.
    struct Sample {
        explicit Sample(const FaceCrossing& of) : crossing(of) {}

        FaceCrossing crossing;
        /// A cell of that air, relative to the brick's first cell.
        std::array<std::int16_t, 3> behind{};
        std::uint16_t layer_count : 15 = 0;
        /// Whether that air lies under the ground. If it is in no room, it is earth.
        bool underground : 1 = false;
        std::uint32_t first_layer = 0;
        /// The distance from the crossing to that air, in cells.
        float depth = 0;
        /// A hash that is equal for walls with about the same direction and layers.
        std::uint32_t kind = 0;
    };

    /// The cells whose crossings have been probed.
    CellSet probed;
    /// Sorted by their crossings' links.
    std::vector<Sample> samples;
    std::vector<ApertureLayer> layers;

    [[nodiscard]] std::span<const ApertureLayer> layers_of(const Sample& sample) const
    {
        return std::span(layers).subspan(sample.first_layer, sample.layer_count);
    }
    /// Appends a sample that has its layers and its kind. The caller says what is behind them.
    [[nodiscard]] Sample& add(const FaceCrossing& crossing,
                              std::span<const ApertureLayer> its_layers);
};

/// Computes the WallSamples of a brick. It owns scratch space, so it belongs to one thread.
class WallProbe {
public:
    WallProbe(const Rooms& rooms, float max_thickness, std::span<const Extent> disturbed)
        : rooms_(rooms), max_thickness_(max_thickness), disturbed_(disturbed), cursor_(rooms.map),
          nearby_(*rooms.geometry, rooms.lattice)
    {
    }

    /// In cells: how far from a crossing a change can affect its samples.
    [[nodiscard]] static double reach(const Lattice& lattice, float max_thickness)
    {
        return max_thickness / lattice.cell_size() + 2 + side_reach;
    }

    /// Reuses the entry's old samples, except for those near a `disturbed` box.
    [[nodiscard]] WallSamples find(const BrickEntry& entry);

private:
    /// In cells: how far a probe looks for a cell of air where it leaves a wall.
    static constexpr int search_radius = 2;
    /// The same, with a margin for rounding.
    static constexpr double side_reach = search_radius + 0.1;

    /// Where a probe comes out of a wall.
    struct WallExit {
        Point normal;
        /// In cells: the distance from the crossing to the wall's far side, and to the air just
        /// past that.
        double depth;
        double beyond;
        /// Whether no face lies on the probe's next cell of length.
        bool is_clear;
    };
    /// A probe that met one layer, and that any probe from further along its line of cells would
    /// repeat exactly, as far as `last_cell`.
    struct PlainStretch {
        FaceCrossing first;
        int axis;
        int last_cell;
        WallExit exit;
        ApertureLayer layer;

        [[nodiscard]] bool covers(const FaceCrossing& crossing) const;
    };

    /// Adds the samples of one crossing.
    void look_through(const BrickEntry& entry, const FaceCrossing& crossing);
    /// The same, by casting a ray. If that meets a single layer, it begins a stretch along `axis`.
    void cast_probe(const BrickEntry& entry, const FaceCrossing& crossing, int axis);
    /// The same, through any number of layers. No face lies on the probe's next cell of length
    /// where its depth is at most `clear_to` cells.
    void follow_layers(const Cell& key, const FaceCrossing& crossing, double clear_to);
    /// Adds a sample, if there is air where a probe comes out.
    void add_sample(const Cell& key, const FaceCrossing& crossing, const WallExit& exit,
                    std::span<const ApertureLayer> layers);
    /// Returns the one layer along a probe, if the probe meets nothing but the two sides of a
    /// solid. That is true of most walls, and far quicker to find than layers in general.
    [[nodiscard]] std::optional<Layer> single_layer(const Point& from, const Point& way) const;
    /// Returns the nearest cell of air that can be seen from where a probe comes out.
    [[nodiscard]] std::optional<Cell> search_for_air(const Point& surface, const WallExit& exit);
    [[nodiscard]] bool passes_air(const Point& surface, const Point& normal);
    /// Adds the part of a layer that lies beyond `reached`, which is where the layers before it
    /// end.
    void add_layer(const Layer& layer, float reached, float tolerance);

    const Rooms& rooms_;
    float max_thickness_;
    std::span<const Extent> disturbed_;
    BrickCursor cursor_;
    NearbyFaces nearby_;
    /// How many probes have been sent from the current brick.
    int probes_ = 0;
    /// In metres: how near two faces must be to touch, wherever they are in the current brick.
    float brick_tolerance_ = 0;
    /// The current brick's, and the index of the latest for each direction and line of cells. An
    /// index may be left over from another brick.
    std::vector<PlainStretch> stretches_;
    std::array<std::array<std::uint16_t, brick_cells / brick_side>, direction_count>
        stretch_on_line_{};
    toolkit::MatterFinder matter_;
    VisibleCellSearch cell_search_;
    /// For the current brick. It is fetched for the first probe.
    std::optional<GroundAbove> ground_;
    std::vector<ApertureLayer> layers_;
    /// The current brick's samples, which are copied out at their exact size.
    WallSamples found_;
};

} // namespace atrium::rooms
