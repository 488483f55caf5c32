// The Python methods that take and return NumPy arrays, with one row for each question. Arguments
// broadcast: each has a value for every row, or one value for them all.

#include <pybind11/numpy.h>

#include <atrium/internal/packed_id.hpp>
#include <atrium/proximity.hpp>
#include <atrium/ray_shooting.hpp>

#include "shared_world.hpp"

namespace atrium::python {
namespace {

using namespace py::literals;

template <class Number>
using Array = py::array_t<Number, py::array::c_style | py::array::forcecast>;
using Floats = Array<float>;

/// Given a bare count, pybind11 before 2.12 misreads the size of NumPy 2's items.
template <class Number>
Array<Number> array_of(std::size_t count)
{
    return Array<Number>(std::vector{static_cast<py::ssize_t>(count)});
}

/// An argument that has a value for each row of a batch, or one for them all.
template <int Width>
class BatchArgument {
public:
    BatchArgument(const Floats& array, const char* name)
        : values_(array.data()), is_shared_(array.ndim() == (Width > 1 ? 1 : 0)), name_(name)
    {
        const py::ssize_t wanted = Width > 1 ? 2 : 1;
        if ((!is_shared_ && array.ndim() != wanted) ||
            (Width > 1 && array.shape(array.ndim() - 1) != Width)) {
            throw py::value_error(std::string(name) +
                                  (Width > 1 ? " must have the shape (n, 3) or (3,)"
                                             : " must be a number, or have the shape (n,)"));
        }
        rows_ = is_shared_ ? 1 : array.shape(0);
        // NumPy converts None to NaN, and every row would then miss.
        if (Width == 1 && is_shared_ && std::isnan(*values_)) {
            throw py::value_error(std::string(name) + " is not a number");
        }
    }

    /// Sets the batch's count of rows, or throws if an earlier argument had another count.
    void fit(std::optional<std::size_t>& rows) const
    {
        if (!is_shared_ && rows.value_or(rows_) != rows_) {
            throw py::value_error(std::string(name_) + " has " + std::to_string(rows_) +
                                  " rows, and not " + std::to_string(*rows));
        }
        rows = is_shared_ ? rows : rows_;
    }

    [[nodiscard]] auto operator[](std::size_t row) const
    {
        const float* first = values_ + (is_shared_ ? 0 : Width * row);
        if constexpr (Width > 1) {
            return Vec3(first);
        } else {
            return *first;
        }
    }

private:
    const float* values_;
    bool is_shared_;
    const char* name_;
    std::size_t rows_;
};

template <class... Columns>
std::size_t rows_of(const Columns&... columns)
{
    std::optional<std::size_t> rows;
    (columns.fit(rows), ...);
    return rows.value_or(1);
}

/// A view of one member of each item, which keeps `owner` alive.
template <class Number, class Item, class Member>
py::array strided(const std::vector<Item>& items, Member Item::*member, const py::handle& owner)
{
    std::vector<py::ssize_t> shape{std::ssize(items)};
    std::vector<py::ssize_t> strides{sizeof(Item)};
    if constexpr (sizeof(Member) > sizeof(Number)) {
        shape.push_back(sizeof(Member) / sizeof(Number));
        strides.push_back(sizeof(Number));
    }
    return {py::dtype::of<Number>(), shape, strides,
            items.empty() ? nullptr : &(items.front().*member), owner};
}

struct Hits {
    std::vector<Hit> hits;
};

template <class Number, class Member>
void add_hit_member(py::class_<Hits>& hits, const char* name, Member Hit::*member)
{
    hits.def_property_readonly(name, [member](const py::object& self) {
        return strided<Number>(self.cast<const Hits&>().hits, member, self);
    });
}

void add_hits(py::module_& module)
{
    py::class_<Hits> hits(
        module, "Hits",
        "Arrays with a row for each question. A miss has the object 0 and an infinite distance.");
    hits.def_property_readonly("object", [](const Hits& self) {
        auto ids = array_of<std::uint64_t>(self.hits.size());
        std::ranges::transform(self.hits, ids.mutable_data(), packed<ObjectId>, &Hit::object);
        return ids;
    });
    add_hit_member<float>(hits, "distance", &Hit::distance);
    add_hit_member<float>(hits, "point", &Hit::point);
    add_hit_member<float>(hits, "normal", &Hit::normal);
    add_hit_member<MaterialId>(hits, "material", &Hit::material);
    add_hit_member<std::uint32_t>(hits, "part", &Hit::part);
    add_hit_member<std::uint32_t>(hits, "triangle", &Hit::triangle);
}

py::array whole_numbers(const py::object& given, const char* problem)
{
    py::array array = py::module_::import("numpy").attr("asarray")(given);
    if (array.size() > 0 && array.dtype().kind() != 'i' && array.dtype().kind() != 'u') {
        throw py::value_error(problem);
    }
    return array;
}

Mesh make_mesh(const Floats& vertices, const py::object& triangles)
{
    const BatchArgument<3> points(vertices, "vertices");
    const char* const wanted = "triangles must be whole numbers, of the shape (n, 3)";
    const Array<std::int64_t> indices(whole_numbers(triangles, wanted));
    if (indices.ndim() != 2 || indices.shape(1) != 3) {
        throw py::value_error(wanted);
    }
    MeshPart part{
        std::vector<Vec3>(rows_of(points)), std::vector<Triangle>(indices.shape(0)), {}, {}};
    Mesh mesh;
    SharedWorld::read([&, next = indices.data()] {
        for (std::size_t i = 0; i < part.vertices.size(); ++i) {
            part.vertices[i] = points[i];
        }
        for (std::size_t i = 0; i < 3 * part.triangles.size(); ++i) {
            if (!std::in_range<std::uint32_t>(next[i])) {
                throw Error("a triangle names the vertex " + std::to_string(next[i]));
            }
            part.triangles[i / 3][i % 3] = next[i];
        }
        mesh = Mesh(std::move(part.vertices), std::move(part.triangles));
    });
    return mesh;
}

/// Calls `trace(handle, rays, first)` on slices, all of one snapshot, so that no copy of a whole
/// batch of rays is made.
struct RayBatch {
    template <class Trace>
    void run(World& world, const Trace& trace) const
    {
        constexpr std::size_t slice = 1U << 16U;
        SharedWorld::read([&] {
            auto shooting = world.query<RayShooting>();
            shooting.pin(world.snapshot());
            std::vector<Ray> rays;
            for (std::size_t first = 0; first < count; first += slice) {
                rays.clear();
                for (std::size_t i = first; i < std::min(count, first + slice); ++i) {
                    rays.push_back({origins[i], directions[i], limits[i], layers});
                }
                trace(shooting, rays, first);
            }
        });
    }

    BatchArgument<3> origins;
    BatchArgument<3> directions;
    BatchArgument<1> limits;
    LayerMask layers;
    std::size_t count = rows_of(origins, directions, limits);
};

Hits closest(SharedWorld& self, const Floats& origins, const Floats& directions,
             const Floats& limits, LayerMask layers)
{
    const RayBatch batch{
        {origins, "origins"}, {directions, "directions"}, {limits, "max_distance"}, layers};
    Hits found;
    batch.run(self.world(),
              [&](RayShooting& shooting, std::span<const Ray> rays, std::size_t first) {
                  found.hits.resize(batch.count);
                  shooting.closest(rays, std::span(found.hits).subspan(first, rays.size()));
              });
    return found;
}

Array<bool> blocked(SharedWorld& self, const Floats& origins, const Floats& directions,
                    const Floats& limits, LayerMask layers)
{
    const RayBatch batch{
        {origins, "origins"}, {directions, "directions"}, {limits, "max_distance"}, layers};
    auto answers = array_of<bool>(batch.count);
    batch.run(self.world(),
              [data = answers.mutable_data()](RayShooting& shooting, std::span<const Ray> rays,
                                              std::size_t first) {
                  shooting.any(rays, {data + first, rays.size()});
              });
    return answers;
}

/// `ask(handle, row)` gives each row's hit, if it has one.
template <class Type, class Ask>
Hits hit_each(World& world, std::size_t count, const Ask& ask)
{
    Hits found;
    SharedWorld::read([&] {
        auto query = world.query<Type>();
        query.pin(world.snapshot());
        for (std::size_t i = 0; i < count; ++i) {
            found.hits.push_back(ask(query, i).value_or(Hit()));
        }
    });
    return found;
}

Hits sweep(SharedWorld& self, const Floats& starts, const Floats& ends, const Floats& radius,
           LayerMask layers)
{
    const BatchArgument<3> from(starts, "starts");
    const BatchArgument<3> to(ends, "ends");
    const BatchArgument<1> radii(radius, "radius");
    return hit_each<Collision>(
        self.world(), rows_of(from, to, radii), [&](Collision& collision, std::size_t i) {
            return collision.sweep(
                {.from = from[i], .to = to[i], .radius = radii[i], .layers = layers});
        });
}

Hits nearest(SharedWorld& self, const Floats& points, const Floats& radius, LayerMask layers)
{
    const BatchArgument<3> places(points, "points");
    const BatchArgument<1> radii(radius, "radius");
    return hit_each<Proximity>(
        self.world(), rows_of(places, radii), [&](Proximity& proximity, std::size_t i) {
            const auto found = proximity.around({places[i], 1, radii[i], layers});
            return found.empty() ? std::nullopt : std::optional(found.front());
        });
}

template <class Item>
std::vector<Item> points_of(const Floats& array, const char* name)
{
    const BatchArgument<3> column(array, name);
    std::vector<Item> items(rows_of(column));
    for (std::size_t i = 0; i < items.size(); ++i) {
        items[i] = Item{column[i]};
    }
    return items;
}

Array<RegionId> regions(SharedWorld& self, const Floats& points)
{
    const auto places = points_of<Vec3>(points, "points");
    auto ids = array_of<RegionId>(places.size());
    SharedWorld::read([&, data = ids.mutable_data()] {
        self.world().query<RegionLookup>().at(places, {data, places.size()});
    });
    return ids;
}

Array<std::uint64_t> pairs(SharedWorld& self, bool bounds_only, LayerMask layers)
{
    std::vector<std::uint64_t> ids;
    self.write([&] {
        if (!self.collision) {
            self.collision = self.world().query<Collision>();
        }
        for (const auto& [a, b] : self.collision->pairs({bounds_only, layers})) {
            ids.insert(ids.end(), {packed(a), packed(b)});
        }
    });
    return Array<std::uint64_t>({std::ssize(ids) / 2, py::ssize_t{2}}, ids.data());
}

py::tuple propagate(SharedWorld& self, const Floats& sources, const Vec3& listener)
{
    const auto ends = points_of<Endpoint>(sources, "sources");
    std::vector<Propagation> heard(ends.size());
    self.write([&] {
        if (!self.acoustics) {
            self.acoustics = self.world().query<Acoustics>();
            self.world().settle();
        }
        self.acoustics->propagate(ends, {listener}, heard);
    });
    // With no owner, the arrays are copies.
    return py::make_tuple(strided<float>(heard, &Propagation::loss_db, {}),
                          strided<float>(heard, &Propagation::direction, {}));
}

void move_all(SharedWorld& self, const py::object& which, const Floats& positions)
{
    const Array<std::uint64_t> objects(whole_numbers(which, "objects must be ids"));
    const BatchArgument<3> places(positions, "positions");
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

void add_batches(py::module_& module, py::class_<SharedWorld>& world)
{
    py::class_<Mesh>(module, "Mesh", "Immutable triangles, which objects share.")
        .def(py::init(&make_mesh), "vertices"_a, "triangles"_a,
             "Counter-clockwise seen from the front.")
        .def_static("box", &box, "min"_a, "max"_a)
        .def_property_readonly("triangle_count", &Mesh::triangle_count)
        .def_property_readonly("bounds", [](const Mesh& mesh) {
            return py::make_tuple(Vec3(mesh.bounds().min()), Vec3(mesh.bounds().max()));
        });
    add_hits(module);

    const py::arg_v layers = "layers"_a = all_layers;
    world
        .def("closest", &closest, "origins"_a, "directions"_a, "max_distance"_a = infinity,
             py::kw_only(), layers, "The first hit of each ray.")
        .def("blocked", &blocked, "origins"_a, "directions"_a, "max_distance"_a = infinity,
             py::kw_only(), layers, "Whether each ray hits anything.")
        .def("sweep", &sweep, "starts"_a, "ends"_a, "radius"_a, py::kw_only(), layers,
             "What each moving sphere touches first.")
        .def("nearest", &nearest, "points"_a, "radius"_a = infinity, py::kw_only(), layers,
             "The nearest surface to each point.")
        .def("regions", &regions, "points"_a, "The id of each point's room, or 0 in matter.")
        .def("pairs", &pairs, py::kw_only(), "bounds_only"_a = false, layers,
             "The ids of the objects that collide, a pair a row.")
        .def("propagate", &propagate, "sources"_a, "listener"_a,
             "Each source's loss in the three bands, and the direction that it comes from.")
        .def("move", &move_all, "objects"_a, "positions"_a,
             "Gives many objects new positions; or if one is refused, none.");
}

} // namespace atrium::python
