// Finds the apertures of every region, by section 4.6 of the thesis.
//
// From each room leaf on a region's border, a strip is pushed along an axis through the wall leaves
// until it reaches another room, and collects their materials on the way. Neighbouring strips with
// the same rooms and materials are then joined into one aperture. It runs on the store's worker.

#include "apertures.hpp"

#include <map>
#include <tuple>

#include <atrium/toolkit/internal/disjoint_sets.hpp>

namespace atrium::irndorfer {
namespace {

/// A piece of a region's border, and what lies straight behind it. The thesis calls it
/// ConnectivityData.
struct Strip {
    Direction direction;
    /// The piece of border, as a box with no size along `direction`.
    Extent line;
    std::vector<ApertureLayer> layers{};
    float thickness = 0;
};

/// What the strips of one aperture have in common.
struct ApertureKey {
    Label from;
    Label to;
    std::vector<MaterialId> materials{};
    /// The strips' axis and sign. An open aperture may face two ways at once, so it keeps the
    /// default.
    std::pair<int, bool> direction{};

    friend bool operator<(const ApertureKey& a, const ApertureKey& b)
    {
        return std::tie(a.from, a.to, a.materials, a.direction) <
               std::tie(b.from, b.to, b.materials, b.direction);
    }
};

using Strips = std::map<ApertureKey, std::vector<Strip>>;

/// Algorithm 4.16. It gives up at max_wall_thickness, whereas the thesis gives up when no sound is
/// left.
struct WallWalker {
    const LeafTree& tree;
    const Labelling& labelling;
    const PlanSettings& settings;
    Strips found{};

    void walk_from(NodeIndex leaf)
    {
        for (const Direction direction : directions) {
            Extent side = tree.square_of(leaf);
            const int axis = direction.axis;
            side.min()[axis] = side.max()[axis] =
                (direction.rising ? side.max() : side.min())[axis];
            tree.visit_adjacent(leaf, direction, [&](NodeIndex next) {
                if (tree[next].content.kind == NodeKind::wall) {
                    enter(next, labelling.labels[leaf], {direction, side});
                }
            });
        }
    }

    /// Narrows a strip to `leaf`. It is kept if that is a room, and otherwise goes on to the leaves
    /// behind.
    void enter(NodeIndex leaf, Label from, Strip strip)
    {
        const Extent square = tree.square_of(leaf);
        const int across = strip.direction.across();
        strip.line.min()[across] = std::max(strip.line.min()[across], square.min()[across]);
        strip.line.max()[across] = std::min(strip.line.max()[across], square.max()[across]);
        if (strip.line.sizes()[across] <= 0) {
            return;
        }
        if (tree[leaf].content.kind == NodeKind::room) {
            keep({from, labelling.labels[leaf]}, std::move(strip));
            return;
        }
        if (const MaterialId material = tree[leaf].content.material; material != air_material) {
            if (strip.layers.empty() || strip.layers.back().material != material) {
                strip.layers.push_back({material, 0});
            }
            const float depth = static_cast<float>(tree[leaf].size) * settings.cell_size;
            strip.layers.back().thickness += depth;
            strip.thickness += depth;
        }
        if (strip.thickness <= settings.max_wall_thickness + settings.cell_size / 1000) {
            tree.visit_adjacent(leaf, strip.direction,
                                [&](NodeIndex next) { enter(next, from, strip); });
        }
    }

    void keep(ApertureKey key, Strip strip)
    {
        if (key.to == key.from) {
            return;
        }
        for (const ApertureLayer& layer : strip.layers) {
            key.materials.push_back(layer.material);
            key.direction = {strip.direction.axis, strip.direction.rising};
        }
        found[key].push_back(std::move(strip));
    }
};

using Run = std::vector<const Strip*>;

/// Joins strips that end within a leaf or two of each other, as the steps of a turned wall do.
std::vector<Run> runs_of(std::vector<Strip>& strips)
{
    const double reach = strips.front().layers.empty() ? 1 : 2;
    std::ranges::stable_sort(strips, {}, [](const Strip& strip) { return strip.line.min().x(); });
    toolkit::DisjointSets joined(strips.size());
    for (std::size_t i = 0; i < strips.size(); ++i) {
        const Extent near(strips[i].line.min().array() - reach,
                          strips[i].line.max().array() + reach);
        for (std::size_t j = i + 1; j < strips.size() && strips[j].line.min().x() <= near.max().x();
             ++j) {
            if (near.intersects(strips[j].line)) {
                joined.join(i, j);
            }
        }
    }
    std::vector<Run> runs(strips.size());
    for (std::size_t i = 0; i < strips.size(); ++i) {
        runs[joined.find(i)].push_back(&strips[i]);
    }
    std::erase_if(runs, [](const Run& run) { return run.empty(); });
    return runs;
}

/// A run of strips as one straight line, with the mean thickness of each layer.
struct MergedStrip {
    explicit MergedStrip(const Run& run) : layers(run.front()->layers)
    {
        double length = 0;
        for (const Strip* strip : run) {
            const double part = strip->line.sizes().sum();
            length += part;
            const double share = part / length;
            centre += share * (strip->line.center() - centre);
            normal += part * strip->direction.unit();
            for (std::size_t i = 0; i < layers.size(); ++i) {
                layers[i].thickness +=
                    static_cast<float>(share) * (strip->layers[i].thickness - layers[i].thickness);
            }
        }
        // The steps of a slanted opening add up, as vectors, to its true width. Those of a ring
        // cancel out, so a ring uses their total length.
        const bool straight = normal.norm() > length / 2;
        width = straight ? normal.norm() : length;
        normal = straight ? normal.normalized() : run.front()->direction.unit();
    }

    Point centre = Point::Zero();
    Point normal = Point::Zero();
    double width = 0;
    std::vector<ApertureLayer> layers;
};

} // namespace

Apertures::Apertures(const LeafTree& tree, const Labelling& labelling, const PlanSettings& settings)
    : by_label_(labelling.regions.size())
{
    WallWalker walker{tree, labelling, settings};
    for (NodeIndex leaf = 0; leaf < labelling.labels.size(); ++leaf) {
        if (labelling.labels[leaf] != no_label) {
            walker.walk_from(leaf);
        }
    }
    std::vector<std::pair<const ApertureKey*, MergedStrip>> openings;
    for (auto& [key, strips] : walker.found) {
        for (const Run& run : runs_of(strips)) {
            openings.emplace_back(&key, MergedStrip(run));
        }
    }

    details_.reserve(openings.size());
    for (const auto& [key, opening] : openings) {
        const Point half = Point(-opening.normal.y(), opening.normal.x()) * opening.width / 2;
        details_.push_back(
            {opening.layers,
             {settings.to_world(opening.centre - half), settings.to_world(opening.centre + half)}});
        const Eigen::Vector2f normal = opening.normal.cast<float>();
        by_label_[key->from].push_back(
            {.to = labelling.regions[key->to].id,
             .open = opening.layers.empty(),
             .area = static_cast<float>(opening.width * settings.cell_size),
             .center = settings.to_world(opening.centre),
             .normal = {normal.x(), 0, normal.y()},
             .layers = details_.back().layers,
             .outline = details_.back().ends});
    }
    for (std::vector<Aperture>& apertures : by_label_) {
        std::ranges::stable_sort(apertures, std::greater(), [](const Aperture& aperture) {
            return std::pair(aperture.open, aperture.area);
        });
    }
}

std::size_t Apertures::bytes() const
{
    std::size_t sum = by_label_.size() * sizeof(std::vector<Aperture>);
    for (const Details& details : details_) {
        sum += sizeof(Aperture) + sizeof(Details) + std::span(details.layers).size_bytes();
    }
    return sum;
}

} // namespace atrium::irndorfer
