#include <map>

#include <atrium/container.hpp>

#include "apertures.hpp"
#include "locator.hpp"
#include "room_store.hpp"

namespace atrium::rooms {
namespace {

class Lookup final : public RegionLookup::Interface {
public:
    void attach(const QueryInputs& inputs) { rooms_ = static_cast<const Rooms*>(inputs.store); }

    void at(std::span<const Vec3> points, std::span<RegionId> regions) override
    {
        for (std::size_t i = 0; i < points.size(); ++i) {
            regions[i] = locator_.locate(*rooms_, points[i]).region;
        }
    }
    const Region* find(RegionId region) override { return rooms_->find(region); }
    std::optional<float> plan_height() override { return std::nullopt; }
    std::span<const Region> all() override { return rooms_->listed; }

private:
    const Rooms* rooms_ = nullptr;
    Locator locator_;
};

class Search final : public ApertureSearch::Interface {
public:
    explicit Search(float max_wall_thickness) : max_wall_thickness_(max_wall_thickness) {}

    void attach(const QueryInputs& inputs)
    {
        rooms_ = static_cast<const Rooms*>(inputs.store);
        const auto version = rooms_->weak_from_this();
        if (version.owner_before(known_for_) || known_for_.owner_before(version)) {
            known_for_ = version;
            known_.clear();
        }
    }

    std::span<const Aperture> of(RegionId region) override
    {
        if (rooms_->find(region) == nullptr) {
            return {};
        }
        if (!known_.contains(region)) {
            known_.emplace(region, find_apertures(*rooms_, region, max_wall_thickness_));
        }
        return known_.at(region).apertures;
    }
    std::span<const Aperture> around(const Vec3& point) override
    {
        return of(locator_.locate(*rooms_, point).region);
    }

private:
    float max_wall_thickness_;
    const Rooms* rooms_ = nullptr;
    Locator locator_;
    /// Weak, so that a reader is never the one to free a version.
    std::weak_ptr<const Rooms> known_for_;
    std::map<RegionId, RegionApertures> known_;
};

Value region_value(const std::optional<Region>& region)
{
    return Value::map({{"region", region ? Value::map({{"id", region->id},
                                                       {"volume", region->volume},
                                                       {"outside", region->outside}})
                                         : Value()}});
}

Value apertures_value(const Frame& frame, std::span<const Aperture> found)
{
    Value apertures = Value::list();
    for (const Aperture& aperture : found) {
        Value layers = Value::list();
        for (const ApertureLayer& layer : aperture.layers) {
            layers.push(Value::map({{"material", frame.material_name(layer.material)},
                                    {"thickness", layer.thickness}}));
        }
        apertures.push(Value::map({{"to", aperture.to},
                                   {"open", aperture.open},
                                   {"center", aperture.center},
                                   {"normal", aperture.normal},
                                   {"area", aperture.area},
                                   {"layers", layers}}));
    }
    return Value::map({{"apertures", apertures}});
}

Question read_region(RegionLookup& lookup, Fields& request)
{
    return question(
        [&lookup, point = request.required("point").vec3()] { return lookup.at(point); },
        region_value);
}

Question read_apertures(ApertureSearch& search, Fields& request)
{
    return question(
        [&search, point = request.required("point").vec3()] { return search.around(point); },
        [&search](auto found) { return apertures_value(search.frame(), found); });
}

Value sample_point(Sampler& sampler)
{
    return Value::map({{"point", sampler.point()}});
}

QuerySet configure(Fields& structure_settings, const StructureSetup& /*structure*/)
{
    const float cell_size = structure_settings.number("cell_size", 0.25F, {0.01, 100});
    const float max_wall_thickness = structure_settings.number("max_wall_thickness", 1, {0, 100});
    return {.prototypes = {prototype<Lookup>(), prototype<Search>(max_wall_thickness)},
            .make_store = [cell_size] { return std::make_unique<RoomStore>(cell_size); }};
}

class RoomsPlugin final : public Plugin {
public:
    RoomsPlugin(World& world, Fields& /*settings*/)
    {
        auto& container = world.service<Container>();
        container.add_generic(configure);
        container.add_query_type(make_query_type(read_region, sample_point));
        container.add_query_type(make_query_type(read_apertures, sample_point));
    }
};

} // namespace
} // namespace atrium::rooms

ATRIUM_PLUGIN(atrium::rooms::RoomsPlugin)
