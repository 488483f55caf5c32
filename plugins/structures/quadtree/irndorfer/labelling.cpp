// Connected-component labelling of the room leaves, by union-find and Samet's neighbour finding.
// The component that reaches the edge of the root is the outside. It runs on the store's worker.

#include "labelling.hpp"

#include <atrium/toolkit/internal/disjoint_sets.hpp>

namespace atrium::irndorfer {
namespace {

/// Algorithms 4.8 and 4.10: each room leaf joins its neighbours in two directions.
std::vector<Label> label_leaves(const LeafTree& tree)
{
    const auto count = static_cast<NodeIndex>(tree.nodes().size());
    const auto is_room = [&](NodeIndex index) {
        return tree[index].content.kind == NodeKind::room;
    };
    const NodeIndex beyond_root = count;
    toolkit::DisjointSets sets(count + 1);
    for (NodeIndex leaf = 0; leaf < count; ++leaf) {
        if (!is_room(leaf)) {
            continue;
        }
        const auto join = [&](NodeIndex other) {
            if (is_room(other)) {
                sets.join(leaf, other);
            }
        };
        for (const Direction direction : std::span(directions).first(2)) {
            if (!tree.visit_adjacent(leaf, direction, join)) {
                sets.join(leaf, beyond_root);
            }
        }
    }

    std::vector<Label> by_set(count + 1, no_label);
    Label last = by_set[sets.find(beyond_root)] = outside_label;
    std::vector<Label> labels(count, no_label);
    for (NodeIndex leaf = 0; leaf < count; ++leaf) {
        if (is_room(leaf)) {
            Label& label = by_set[sets.find(leaf)];
            labels[leaf] = label = label == no_label ? ++last : label;
        }
    }
    return labels;
}

struct RegionSums {
    double area = 0;
    Extent bounds;
    /// The centre of the largest leaf. Among equals, it is the one nearest the middle of `bounds`.
    Point inner_point = Point::Zero();
    double inner_leaf_size = 0;
};

} // namespace

Labelling::Labelling(const LeafTree& tree, const PlanSettings& settings)
    : labels(label_leaves(tree))
{
    std::vector<RegionSums> sums_by_label(1);
    const auto for_each_leaf = [&](const auto& visit) {
        for (NodeIndex leaf = 0; leaf < labels.size(); ++leaf) {
            if (labels[leaf] != no_label) {
                sums_by_label.resize(std::max<std::size_t>(sums_by_label.size(), labels[leaf] + 1));
                visit(sums_by_label[labels[leaf]], tree.square_of(leaf));
            }
        }
    };
    for_each_leaf([](RegionSums& sums, const Extent& square) {
        sums.area += square.volume();
        sums.bounds.extend(square);
    });
    for_each_leaf([](RegionSums& sums, const Extent& square) {
        const auto score = [&](double size, const Point& centre) {
            return std::pair(size, -(centre - sums.bounds.center()).squaredNorm());
        };
        if (score(square.sizes().x(), square.center()) >
            score(sums.inner_leaf_size, sums.inner_point)) {
            sums.inner_point = square.center();
            sums.inner_leaf_size = square.sizes().x();
        }
    });

    regions.reserve(sums_by_label.size());
    regions.push_back(
        {.outside = true, .point = settings.to_world(sums_by_label.front().inner_point)});
    for (const RegionSums& sums : std::span(sums_by_label).subspan(1)) {
        regions.push_back(
            {.area = static_cast<float>(sums.area * settings.cell_size * settings.cell_size),
             .bounds = {settings.to_world(sums.bounds.min()), settings.to_world(sums.bounds.max())},
             .point = settings.to_world(sums.inner_point)});
    }
}

} // namespace atrium::irndorfer
