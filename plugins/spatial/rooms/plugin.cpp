// The rooms plugin. It answers RegionLookup and ApertureSearch on any structure, from one RoomStore
// that the two share, so their ids agree. This file has the queries, their JSON forms and their
// settings. room_store.cpp explains how rooms are found and how the other files fit together.

#include <atrium/container.hpp>

#include "locator.hpp"
#include "portals/apertures.hpp"
#include "room_store.hpp"
#include "way_search.hpp"

namespace atrium::rooms {
namespace {

/// A query's hold on the rooms of its snapshot, which makes sites as the query needs them.
class RoomReader {
public:
    void attach(const QueryInputs& inputs)
    {
        version_ = static_cast<const RoomVersion*>(inputs.store);
        static_cast<void>(known());
    }

    /// The result lasts until the next call.
    [[nodiscard]] const Rooms& known()
    {
        if (!version_->has(rooms_.get())) {
            rooms_ = version_->rooms();
        }
        return *rooms_;
    }

    [[nodiscard]] const Rooms& whole()
    {
        version_->maker().make_all(*version_);
        return known();
    }

    /// Returns whether the columns within `radius` of a point are ready, after making or requesting
    /// those that are missing.
    [[nodiscard]] bool prepare(const Vec3& point, float radius, bool wait)
    {
        if (known().is_whole() || !point.allFinite() ||
            point.cwiseAbs().maxCoeff() > max_coordinate) {
            return true;
        }
        const Lattice& lattice = rooms_->lattice;
        bool is_ready = true;
        const BrickRange columns{column_at(lattice, point.array() - radius),
                                 column_at(lattice, point.array() + radius)};
        columns.for_each_column([&](const Cell& column) {
            if (!wait) {
                version_->maker().recent_use().note(column);
            }
            Readiness readiness = rooms_->readiness(column);
            if (readiness == Readiness::missing && wait) {
                rooms_ = version_->maker().make(*version_, column);
                readiness = rooms_->readiness(column);
            } else if (readiness == Readiness::missing) {
                version_->maker().request(column);
            }
            is_ready = is_ready && readiness == Readiness::ready;
        });
        return is_ready;
    }

    [[nodiscard]] RegionId locate(const Vec3& point)
    {
        if (!prepare(point, 0, true)) {
            throw StoreError(too_many_bricks(rooms_->lattice));
        }
        return locator_.locate(*rooms_, point);
    }

    [[nodiscard]] std::span<const Vec3> way(RegionId region, const Vec3& from, const Vec3& to)
    {
        const auto is_ready = [&](const Vec3& end) {
            return (end.array().abs() <= max_coordinate).all() && prepare(end, 0, false);
        };
        return is_ready(from) && is_ready(to) ? ways_.find(rooms_, region, from, to)
                                              : std::span<const Vec3>();
    }

private:
    const RoomVersion* version_ = nullptr;
    std::shared_ptr<const Rooms> rooms_;
    Locator locator_;
    WaySearch ways_;
};

class RoomLookup final : public RegionLookup::Interface {
public:
    void attach(const QueryInputs& inputs) { reader_.attach(inputs); }

    void at(std::span<const Vec3> points, std::span<RegionId> regions) override
    {
        for (std::size_t i = 0; i < points.size(); ++i) {
            regions[i] = reader_.locate(points[i]);
        }
    }
    const Region* find(RegionId region) override { return reader_.known().find(region); }
    std::optional<float> plan_height() override { return reader_.known().lattice.plan_height(); }
    std::span<const Region> all() override { return *(listed_ = reader_.whole().listed); }
    std::span<const Region> known() override { return *(listed_ = reader_.known().listed); }
    bool prepare(const Vec3& point, float radius, bool wait) override
    {
        return reader_.prepare(point, radius, wait);
    }
    std::span<const Vec3> way(RegionId region, const Vec3& from, const Vec3& to) override
    {
        return reader_.way(region, from, to);
    }
    const Frame* made_from() override { return &reader_.known().geometry->frame(); }

private:
    RoomReader reader_;
    /// The last list that was returned, which a later lookup must not free.
    std::shared_ptr<const std::vector<Region>> listed_;
};

class RoomApertureSearch final : public ApertureSearch::Interface {
public:
    void attach(const QueryInputs& inputs) { reader_.attach(inputs); }

    std::span<const Aperture> of(RegionId region) override
    {
        if (region != outside_id) {
            const Rooms& rooms = reader_.known();
            return rooms.find(region) != nullptr ? rooms.part(region)->apertures->own
                                                 : std::span<const Aperture>();
        }
        if (const Rooms& rooms = reader_.whole(); rooms.listed != outside_as_of_) {
            outside_ = apertures_of_outside(rooms);
            outside_as_of_ = rooms.listed;
        }
        return outside_;
    }
    std::span<const Aperture> around(const Vec3& point) override
    {
        return of(reader_.locate(point));
    }

private:
    RoomReader reader_;
    /// The outside's apertures, and the list of the rooms that they were gathered from.
    std::vector<Aperture> outside_;
    std::shared_ptr<const std::vector<Region>> outside_as_of_;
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

QuerySet configure(Fields& fields, const StructureSetup& structure, const Container& container)
{
    RoomSettings settings{
        .cell_size = fields.number("cell_size", 0.25F, {0.01, 100}),
        .plan_height = std::nullopt,
        .max_opening_width = fields.number("max_opening_width", 6, {0.1, 1000}),
        .max_wall_thickness = fields.number("max_wall_thickness", 1, {0, 100}),
        .max_bytes = static_cast<std::size_t>(1e6 * fields.number("rooms_mb", 128, {0, 1e6}))};
    if (structure.planar || fields.optional("plan_height") != nullptr) {
        settings.plan_height =
            fields.number("plan_height", 1.5F, {-max_coordinate, max_coordinate});
    }
    return {.prototypes = {prototype<RoomLookup>(), prototype<RoomApertureSearch>()},
            .make_store = [settings, &container] {
                return std::make_unique<RoomStore>(settings, container.new_workers());
            }};
}

class RoomsPlugin final : public Plugin {
public:
    RoomsPlugin(World& world, Fields& /*settings*/)
    {
        auto& container = world.service<Container>();
        container.add_generic([&container](Fields& fields, const StructureSetup& structure) {
            return configure(fields, structure, container);
        });
        container.add_query_type(make_query_type(read_region, sample_point));
        container.add_query_type(make_query_type(read_apertures, sample_point));
    }
};

} // namespace
} // namespace atrium::rooms

ATRIUM_PLUGIN(atrium::rooms::RoomsPlugin)
