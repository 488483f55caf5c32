// The Python methods that cast rays, find rooms, propagate sound and move objects in batches.

#include <atrium/internal/packed_id.hpp>
#include <atrium/ray_shooting.hpp>

#include "results.hpp"

namespace atrium::python {
namespace {

/// The rays of a batch.
struct Rays {
    Rays(SharedWorld& world, const Arguments& given)
        : origins(given["origins"]), directions(given["directions"]),
          limits(given["max_distance"], infinity), filters(world, given, Filters::Ignoring::one)
    {
    }

    [[nodiscard]] Ray operator()(std::size_t row) const
    {
        return filters.applied(Ray{origins[row], directions[row], limits[row]}, row);
    }

    Vectors origins;
    Vectors directions;
    Numbers limits;
    Filters filters;
    std::size_t rows = rows_of(origins, directions, limits, filters);
};

py::object closest(SharedWorld& self, const Arguments& given)
{
    const Rays rays(self, given);
    Results<Hit> found;
    ask_batch<RayShooting>(
        self, rays.rows, rays,
        [&](RayShooting& shooting, std::span<const Ray> slice, std::size_t first) {
            found.items.resize(rays.rows);
            shooting.closest(slice, std::span(found.items).subspan(first, slice.size()));
        });
    return to_python(std::move(found));
}

py::object blocked(SharedWorld& self, const Arguments& given)
{
    const Rays rays(self, given);
    auto answers = array_of<bool>(rays.rows);
    ask_batch<RayShooting>(self, rays.rows, rays,
                           [data = answers.mutable_data()](RayShooting& shooting,
                                                           std::span<const Ray> slice,
                                                           std::size_t first) {
                               shooting.any(slice, {data + first, slice.size()});
                           });
    return answers;
}

Array<RegionId> regions(SharedWorld& self, const py::object& points)
{
    const auto places = items_of<Vec3>(Vectors({points, "points"}));
    auto ids = array_of<RegionId>(places.size());
    SharedWorld::read([&, data = ids.mutable_data()] {
        self.stores.require_working("RegionLookup");
        self.world().query<RegionLookup>().at(places, {data, places.size()});
    });
    return ids;
}

py::tuple propagate(SharedWorld& self, const py::object& sources, const Vec3& listener)
{
    const auto ends = items_of<Endpoint>(Vectors({sources, "sources"}));
    std::vector<Propagation> heard(ends.size());
    self.write([&] {
        if (!self.acoustics) {
            self.acoustics = self.world().query<Acoustics>();
            settle_or_warn(self.world());
        }
        self.acoustics->propagate(ends, {listener}, heard);
    });
    return py::make_tuple(strided<float>(heard, &Propagation::loss_db, {}),
                          strided<float>(heard, &Propagation::direction, {}));
}

py::tuple hear(SharedWorld& self, const Vec3& source, const py::object& listeners)
{
    const auto ends = items_of<Endpoint>(Vectors({listeners, "listeners"}));
    std::vector<HeardSound> heard(ends.size());
    self.write([&] {
        if (!self.hearing) {
            self.hearing = self.world().query<Hearing>();
            self.hearing->wait_for_rooms(true);
            settle_or_warn(self.world());
        }
        self.hearing->hear({source}, ends, heard);
    });
    return py::make_tuple(strided<float>(heard, &HeardSound::loss_db, {}),
                          strided<float>(heard, &HeardSound::direction, {}),
                          strided<float>(heard, &HeardSound::length, {}));
}

void move_all(SharedWorld& self, const py::object& which, const py::object& positions)
{
    const Array<std::uint64_t> objects(whole_numbers(which, "objects must be ids"));
    const Vectors places({positions, "positions"});
    std::optional<std::size_t> count = objects.size();
    places.fit(count);
    self.write([&, ids = std::span(objects.data(), *count)] {
        std::vector<Vec3> before;
        const auto put = [&](std::size_t i, const Vec3& place) {
            self.world().update(unpacked<ObjectId>(ids[i]), {.position = place});
        };
        try {
            for (std::size_t i = 0; i < ids.size(); ++i) {
                const Object* object = self.world().find(unpacked<ObjectId>(ids[i]));
                const Vec3 old = object != nullptr ? object->position : Vec3(0, 0, 0);
                put(i, places[i]);
                before.push_back(old);
            }
        } catch (const Error&) {
            for (std::size_t i = before.size(); i-- > 0;) {
                put(i, before[i]);
            }
            throw;
        }
    });
}

} // namespace

void add_batches(py::class_<SharedWorld>& world)
{
    using namespace py::literals;
    const std::vector<std::string_view> rays{"origins", "directions",     "max_distance=1e999",
                                             "*",       layers_parameter, "ignore=None"};
    add_method<closest>(world, "closest", rays, "The first hit of each ray.");
    add_method<blocked>(world, "blocked", rays, "Whether each ray hits anything.");
    world.def("regions", &regions, "points"_a, "The id of each point's room, or 0 in matter.")
        .def("propagate", &propagate, "sources"_a, "listener"_a,
             "Each source's loss in the three bands, and the direction that it comes from.")
        .def("hear", &hear, "source"_a, "listeners"_a,
             "Quickly estimates each listener's loss, the sound's direction there, and its length.")
        .def("move", &move_all, "objects"_a, "positions"_a,
             "Gives many objects new positions; or if one is refused, none.");
}

} // namespace atrium::python
