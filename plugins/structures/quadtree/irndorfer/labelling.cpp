#include "labelling.hpp"

#include <boost/pending/disjoint_sets.hpp>

namespace atrium::irndorfer {
namespace {

/// Algorithms 4.8 and 4.10: each room leaf joins its neighbours in two directions.
std::vector<Label> label_leaves(const LeafTree& tree)
{
    const auto count = static_cast<NodeIndex>(tree.nodes().size());
    const auto is_room = [&](NodeIndex index) { return tree[index].verdict.kind == Kind::room; };
    const NodeIndex beyond_root = count;
    boost::disjoint_sets_with_storage<> merges(count + 1);
    for (NodeIndex leaf = 0; leaf < count; ++leaf) {
        if (!is_room(leaf)) {
            continue;
        }
        const auto join = [&](NodeIndex other) {
            if (is_room(other)) {
                merges.union_set(leaf, other);
            }
        };
        for (const Direction direction : std::span(directions).first(2)) {
            if (!tree.visit_adjacent(leaf, direction, join)) {
                merges.union_set(leaf, beyond_root);
            }
        }
    }

    std::vector<Label> by_set(count + 1, no_label);
    Label last = by_set[merges.find_set(beyond_root)] = outside_label;
    std::vector<Label> labels(count, no_label);
    for (NodeIndex leaf = 0; leaf < count; ++leaf) {
        if (is_room(leaf)) {
            Label& label = by_set[merges.find_set(leaf)];
            labels[leaf] = label = label == no_label ? ++last : label;
        }
    }
    return labels;
}

struct Tally {
    double area = 0;
    Extent bounds;
    /// The centre of the largest leaf; of several, the one nearest the middle of `bounds`.
    Point heart = Point::Zero();
    double heart_size = 0;
};

} // namespace

Labelling::Labelling(const LeafTree& tree, const Settings& settings) : labels(label_leaves(tree))
{
    std::vector<Tally> tallies(1);
    const auto for_each_leaf = [&](const auto& visit) {
        for (NodeIndex leaf = 0; leaf < labels.size(); ++leaf) {
            if (labels[leaf] != no_label) {
                tallies.resize(std::max<std::size_t>(tallies.size(), labels[leaf] + 1));
                visit(tallies[labels[leaf]], tree.square_of(leaf));
            }
        }
    };
    for_each_leaf([](Tally& tally, const Extent& square) {
        tally.area += square.volume();
        tally.bounds.extend(square);
    });
    for_each_leaf([](Tally& tally, const Extent& square) {
        const auto merit = [&](double size, const Point& centre) {
            return std::pair(size, -(centre - tally.bounds.center()).squaredNorm());
        };
        if (merit(square.sizes().x(), square.center()) > merit(tally.heart_size, tally.heart)) {
            tally.heart = square.center();
            tally.heart_size = square.sizes().x();
        }
    });

    regions.reserve(tallies.size());
    regions.push_back({.outside = true, .point = settings.to_world(tallies.front().heart)});
    for (const Tally& tally : std::span(tallies).subspan(1)) {
        regions.push_back(
            {.area = static_cast<float>(tally.area * settings.cell_size * settings.cell_size),
             .bounds = {settings.to_world(tally.bounds.min()),
                        settings.to_world(tally.bounds.max())},
             .point = settings.to_world(tally.heart)});
    }
}

} // namespace atrium::irndorfer
