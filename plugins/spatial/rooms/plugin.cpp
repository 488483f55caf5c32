// The rooms plugin. It answers RegionLookup and ApertureSearch on any structure, from one RoomStore
// that the two share, so their ids agree. This file has the queries, their JSON forms and their
// settings. room_store.cpp explains how rooms are found and how the other files fit together.

#include <atrium/container.hpp>

#include "locator.hpp"
#include "portals/apertures.hpp"
#include "room_store.hpp"

namespace atrium::rooms {
namespace {

class RoomLookup final : public RegionLookup::Interface {
public:
    void attach(const QueryInputs& inputs) { rooms_ = static_cast<const Rooms*>(inputs.store); }

    void at(std::span<const Vec3> points, std::span<RegionId> regions) override
    {
        for (std::size_t i = 0; i < points.size(); ++i) {
            regions[i] = locator_.locate(*rooms_, points[i]);
        }
    }
    const Region* find(RegionId region) override { return rooms_->find(region); }
    std::optional<float> plan_height() override { return rooms_->lattice.plan_height(); }
    std::span<const Region> all() override { return rooms_->listed; }

private:
    const Rooms* rooms_ = nullptr;
    Locator locator_;
};

class RoomApertureSearch final : public ApertureSearch::Interface {
public:
    void attach(const QueryInputs& inputs)
    {
        rooms_ = static_cast<const Rooms*>(inputs.store);
        const auto version = rooms_->weak_from_this();
        if (version.owner_before(known_for_) || known_for_.owner_before(version)) {
            known_for_ = version;
            outside_.reset();
        }
    }

    std::span<const Aperture> of(RegionId region) override
    {
        if (region != outside_id) {
            return rooms_->find(region) != nullptr ? rooms_->part(region)->apertures->own
                                                   : std::span<const Aperture>();
        }
        if (!outside_) {
            outside_ = apertures_of_outside(*rooms_);
        }
        return *outside_;
    }
    std::span<const Aperture> around(const Vec3& point) override
    {
        return of(locator_.locate(*rooms_, point));
    }

private:
    const Rooms* rooms_ = nullptr;
    Locator locator_;
    /// The version that `outside_` was gathered from. It is weak, so that a reader is never the one
    /// to free a version.
    std::weak_ptr<const Rooms> known_for_;
    /// The outside's apertures, gathered from all the rooms on first use.
    std::optional<std::vector<Aperture>> outside_;
};

Value region_value(const std::optional<Region>& region, bool plan)
{
    if (!region) {
        return Value::map({{"region", Value()}});
    }
    return Value::map(
        {{"region", Value::map({{"id", region->id},
                                {plan ? "area" : "volume", plan ? region->area : region->volume},
                                {"outside", region->outside}})}});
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
        Value outline = Value::list();
        for (const Vec3& corner : aperture.outline) {
            outline.push(corner);
        }
        apertures.push(Value::map({{"to", aperture.to},
                                   {"open", aperture.open},
                                   {"center", aperture.center},
                                   {"normal", aperture.normal},
                                   {"area", aperture.area},
                                   {"layers", layers},
                                   {"outline", outline}}));
    }
    return Value::map({{"apertures", apertures}});
}

Question read_region(RegionLookup& lookup, Fields& request)
{
    return question(
        [&lookup, point = request.required("point").vec3()] { return lookup.at(point); },
        [&lookup](const auto& region) {
            return region_value(region, lookup.plan_height().has_value());
        });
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

QuerySet configure(Fields& fields, const StructureSetup& structure)
{
    RoomSettings settings{.cell_size = fields.number("cell_size", 0.25F, {0.01, 100}),
                          .plan_height = std::nullopt,
                          .max_opening_width = fields.number("max_opening_width", 6, {0.1, 1000}),
                          .max_wall_thickness = fields.number("max_wall_thickness", 1, {0, 100})};
    if (structure.planar || fields.optional("plan_height") != nullptr) {
        settings.plan_height =
            fields.number("plan_height", 1.5F, {-max_coordinate, max_coordinate});
    }
    return {.prototypes = {prototype<RoomLookup>(), prototype<RoomApertureSearch>()},
            .make_store = [settings] { return std::make_unique<RoomStore>(settings); }};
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
