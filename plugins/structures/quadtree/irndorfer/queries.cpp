// The queries and the settings of Irndorfer's method. Queries run on any thread, and only read a
// finished RoomPlan. plan_store.cpp describes the method.

#include "queries.hpp"

#include "plan_store.hpp"

namespace atrium::irndorfer {
namespace {

/// For a point in a leaf of `air`, returns the nearest room that can be reached along an axis
/// through such leaves alone.
Label label_around(const RoomPlan& plan, const Point& point)
{
    Label label = no_label;
    double nearest = infinity;
    for (const Direction direction : directions) {
        Point ahead = point;
        NodeIndex leaf = plan.tree.leaf_at(ahead);
        // The root has air all round, so this stays within it.
        while (plan.tree[leaf].content == NodeClass{NodeKind::wall, air_material}) {
            const Extent square = plan.tree.square_of(leaf);
            ahead[direction.axis] = direction.rising ? square.max()[direction.axis] + 0.5
                                                     : square.min()[direction.axis] - 0.5;
            leaf = plan.tree.leaf_at(ahead);
        }
        const double distance = (ahead - point).norm();
        if (plan.labelling.labels[leaf] != no_label && distance < nearest) {
            label = plan.labelling.labels[leaf];
            nearest = distance;
        }
    }
    return label;
}

Label label_at(const RoomPlan& plan, const Vec3& world_point)
{
    if (!world_point.allFinite()) {
        return no_label;
    }
    const Point point = plan.settings.to_plan(world_point);
    const NodeIndex leaf = plan.tree.leaf_at(point);
    if (leaf == no_node) {
        return outside_label;
    }
    return plan.tree[leaf].content == NodeClass{NodeKind::wall, air_material}
               ? label_around(plan, point)
               : plan.labelling.labels[leaf];
}

class PlanLookup final : public RegionLookup::Interface {
public:
    void attach(const QueryInputs& inputs) { plan_ = static_cast<const RoomPlan*>(inputs.store); }

    void at(std::span<const Vec3> points, std::span<RegionId> regions) override
    {
        std::ranges::transform(points, regions.begin(), [&](const Vec3& point) {
            const Label label = label_at(*plan_, point);
            return label != no_label ? plan_->labelling.regions[label].id : no_region;
        });
    }
    const Region* find(RegionId region) override
    {
        const auto found = plan_->labels_by_id.find(region);
        return found != plan_->labels_by_id.end() ? &plan_->labelling.regions[found->second]
                                                  : nullptr;
    }
    std::span<const Region> all() override { return plan_->listed; }
    std::optional<float> plan_height() override { return plan_->settings.plan_height; }

private:
    const RoomPlan* plan_ = nullptr;
};

class PlanApertureSearch final : public ApertureSearch::Interface {
public:
    void attach(const QueryInputs& inputs) { plan_ = static_cast<const RoomPlan*>(inputs.store); }

    std::span<const Aperture> of(RegionId region) override
    {
        const auto found = plan_->labels_by_id.find(region);
        return found != plan_->labels_by_id.end() ? plan_->apertures.of(found->second)
                                                  : std::span<const Aperture>();
    }
    std::span<const Aperture> around(const Vec3& point) override
    {
        const Label label = label_at(*plan_, point);
        return label != no_label ? plan_->apertures.of(label) : std::span<const Aperture>();
    }

private:
    const RoomPlan* plan_ = nullptr;
};

} // namespace

std::vector<QuerySet> chosen_queries(Fields& structure_settings)
{
    PlanSettings settings;
    const Value* method = structure_settings.optional("room_method");
    // Epsilon must be under half of a smallest leaf's positions, so that both the count in walls
    // and the count in air can exceed it.
    constexpr int largest_epsilon = positions_per_leaf * positions_per_leaf / 2 - 1;
    settings.epsilon = static_cast<int>(
        structure_settings.integer("epsilon", settings.epsilon, {0, largest_epsilon}));
    const std::size_t choice =
        method != nullptr
            ? method->choice({"default", "point_box", "aabb_aabb", "hybrid_1", "hybrid_2"})
            : 0;
    if (choice == 0) {
        return {};
    }
    settings.method = static_cast<Method>(choice - 1);
    settings.cell_size = structure_settings.number("cell_size", settings.cell_size, {0.01, 100});
    settings.plan_height = structure_settings.number("plan_height", settings.plan_height);
    settings.max_wall_thickness =
        structure_settings.number("max_wall_thickness", settings.max_wall_thickness, {0, 100});
    return {{.prototypes = {prototype<PlanLookup>(), prototype<PlanApertureSearch>()},
             .make_store = [settings] { return std::make_unique<PlanStore>(settings); }}};
}

} // namespace atrium::irndorfer
