#include "apertures.hpp"

#include <map>

#include "disjoint_sets.hpp"
#include "wall_probe.hpp"

namespace atrium::rooms {
namespace {

/// What one crossing tells about a region's border.
struct Sample {
    /// Only samples of one kind join.
    std::uint32_t kind;
    Cell cell;
    Cell brick;
    const Crossing* crossing;
    RegionId to;
    /// Where its layers are kept. An open sample has none.
    std::uint32_t first_layer;
    std::uint32_t layer_count;
};

bool sample_precedes(const Sample& a, const Sample& b)
{
    return a.kind != b.kind ? a.kind < b.kind : in_row_order(a.cell, b.cell);
}

/// The sums over connected samples of one kind, in lattice space, weighted by area.
struct Patch {
    RegionId to = no_region;
    double area = 0;
    Point position = Point::Zero();
    Point normal = Point::Zero();
    /// Of the cells' sides that it crosses. The length is its area seen from the best direction.
    Point sides = Point::Zero();
    std::vector<std::pair<MaterialId, double>> layers;
};

class Survey {
public:
    Survey(const Rooms& rooms, RegionId region, float max_wall_thickness)
        : rooms_(rooms), region_(region), probe_(rooms, max_wall_thickness), cells_(rooms.map)
    {
    }

    RegionApertures run()
    {
        for (const auto& entry : rooms_.map.entries()) {
            const auto regions = std::span(rooms_.piece_regions)
                                     .subspan(entry.first_piece, entry.brick->components.size());
            if (std::ranges::find(regions, region_) != regions.end()) {
                sample_brick(entry);
            }
        }
        std::ranges::stable_sort(samples_, sample_precedes);
        return describe(sum_patches());
    }

private:
    void sample_brick(const BrickMap::Entry& entry)
    {
        const auto is_ours = [&](const Crossing& crossing) {
            return rooms_.region_of(entry.piece(entry.brick->labels[crossing.cell()])) == region_;
        };
        for (const Crossing& opening : entry.brick->openings) {
            const Cell across = cell_of(entry.key, opening.cell()) + step(opening.direction());
            if (is_ours(opening)) {
                add_sample(entry.key, opening, rooms_.region_of(cells_.piece_at(across)), {});
            }
        }
        for (const Crossing& wall : entry.brick->walls) {
            if (is_ours(wall)) {
                const RegionId to =
                    probe_.look_through(region_, wall.position(entry.key), wall.normal());
                add_sample(entry.key, wall, to, probe_.layers());
            }
        }
    }

    void add_sample(const Cell& brick, const Crossing& crossing, RegionId to,
                    std::span<const ApertureLayer> layers)
    {
        if (to == no_region || to == region_) {
            return;
        }
        samples_.push_back({kind_of(to, crossing.normal(), layers), cell_of(brick, crossing.cell()),
                            brick, &crossing, to, static_cast<std::uint32_t>(layers_.size()),
                            static_cast<std::uint32_t>(layers.size())});
        layers_.insert(layers_.end(), layers.begin(), layers.end());
    }

    /// Walls are alike if they face the same way within about 30 degrees, and their layers are as
    /// thick within 4 mm and 4%. The odd offsets keep common values off the steps' borders.
    std::uint32_t kind_of(RegionId to, const Point& normal, std::span<const ApertureLayer> layers)
    {
        traits_.assign(1, to);
        if (!layers.empty()) {
            const Cell facing = round_down(normal.array() * 2 + 0.47);
            traits_.insert(traits_.end(), facing.begin(), facing.end());
        }
        for (const ApertureLayer& layer : layers) {
            traits_.push_back(layer.material);
            traits_.push_back(std::lround(std::log(layer.thickness + 0.1) / 0.04 + 0.23));
        }
        return kinds_.try_emplace(traits_, kinds_.size()).first->second;
    }

    /// Joins samples whose cells touch, if only at a corner.
    [[nodiscard]] DisjointSets connect() const
    {
        DisjointSets sets(samples_.size());
        for (const Cell& row :
             {Cell(0, 0, 0), Cell(0, 1, 0), Cell(0, -1, 1), Cell(0, 0, 1), Cell(0, 1, 1)}) {
            std::uint32_t first = 0;
            for (std::uint32_t i = 0; i < samples_.size(); ++i) {
                Sample bound = samples_[i];
                bound.cell += row - Cell(1, 0, 0);
                while (first < samples_.size() && sample_precedes(samples_[first], bound)) {
                    ++first;
                }
                bound.cell.x() += 3;
                for (std::uint32_t j = first;
                     j < samples_.size() && sample_precedes(samples_[j], bound); ++j) {
                    sets.join(i, j);
                }
            }
        }
        return sets;
    }

    [[nodiscard]] std::vector<Patch> sum_patches() const
    {
        DisjointSets sets = connect();
        std::vector<Patch> patches;
        std::vector<std::size_t> patch_of_set(samples_.size());
        for (std::uint32_t i = 0; i < samples_.size(); ++i) {
            if (sets.find(i) == i) {
                patch_of_set[i] = patches.size();
                patches.emplace_back();
            }
            Patch& patch = patches[patch_of_set[sets.find(i)]];
            const Sample& sample = samples_[i];
            const Crossing& crossing = *sample.crossing;
            const Point normal = crossing.normal();
            // The links along the three axes share a face's area in this way. The floor keeps the
            // weights of a patch from summing to nothing.
            const double area = std::max(std::abs(normal[crossing.direction() / 2]), 1e-6);
            patch.to = sample.to;
            patch.area += area;
            patch.position += area * crossing.position(sample.brick);
            patch.normal += area * normal;
            patch.sides += centre(step(crossing.direction()));
            patch.layers.resize(sample.layer_count);
            for (std::uint32_t k = 0; k < sample.layer_count; ++k) {
                const ApertureLayer& layer = layers_[sample.first_layer + k];
                patch.layers[k] = {layer.material, patch.layers[k].second + area * layer.thickness};
            }
        }
        return patches;
    }

    [[nodiscard]] RegionApertures describe(const std::vector<Patch>& patches) const
    {
        RegionApertures result;
        for (const Patch& patch : patches) {
            for (const auto& [material, thickness] : patch.layers) {
                result.layers.push_back({material, static_cast<float>(thickness / patch.area)});
            }
        }
        std::span<const ApertureLayer> layers = result.layers;
        const Lattice& lattice = rooms_.lattice;
        for (const Patch& patch : patches) {
            // An `air` object that bulges out of a doorway does not widen it. One that wraps
            // around a region has no best direction to be seen from.
            const bool open = patch.layers.empty();
            const bool seen_whole = patch.sides.norm() > patch.area / 4;
            const double area = open && seen_whole ? patch.sides.norm() : patch.area;
            const Point normal = patch.normal.isZero() ? Point::UnitY() : patch.normal.normalized();
            result.apertures.push_back(
                {.to = patch.to,
                 .open = open,
                 .area = static_cast<float>(area * lattice.cell_size * lattice.cell_size),
                 .center = lattice.to_world(Point(patch.position / patch.area)),
                 .normal = normal.cast<float>(),
                 .layers = layers.first(patch.layers.size())});
            layers = layers.subspan(patch.layers.size());
        }
        std::ranges::stable_sort(result.apertures, [](const Aperture& a, const Aperture& b) {
            return std::tie(a.open, a.area) > std::tie(b.open, b.area);
        });
        return result;
    }

    const Rooms& rooms_;
    RegionId region_;
    WallProbe probe_;
    CellReader cells_;
    std::vector<Sample> samples_;
    std::vector<ApertureLayer> layers_;
    std::map<std::vector<std::int64_t>, std::uint32_t> kinds_;
    std::vector<std::int64_t> traits_;
};

} // namespace

RegionApertures find_apertures(const Rooms& rooms, RegionId region, float max_wall_thickness)
{
    return Survey(rooms, region, max_wall_thickness).run();
}

} // namespace atrium::rooms
