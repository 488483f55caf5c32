// The Python class Mesh, and the method of World that makes hulls.

#include <atrium/hulls.hpp>

#include "batch_arguments.hpp"

namespace atrium::python {
namespace {

Mesh make_mesh(const py::object& vertices, const py::object& triangles)
{
    const Vectors points({vertices, "vertices"});
    const char* const wanted = "triangles must be whole numbers, of the shape (n, 3)";
    const Array<std::int64_t> indices(whole_numbers(triangles, wanted));
    if (indices.ndim() != 2 || indices.shape(1) != 3) {
        throw py::value_error(wanted);
    }
    std::vector<Triangle> faces(indices.shape(0));
    Mesh mesh;
    SharedWorld::read([&, next = indices.data()] {
        for (std::size_t i = 0; i < 3 * faces.size(); ++i) {
            if (!std::in_range<std::uint32_t>(next[i])) {
                throw Error("a triangle names the vertex " + std::to_string(next[i]));
            }
            faces[i / 3][i % 3] = next[i];
        }
        mesh = Mesh(items_of<Vec3>(points), std::move(faces));
    });
    return mesh;
}

Mesh make_hull(SharedWorld& self, const py::object& points)
{
    const Hulls* hulls = nullptr;
    self.write([&] { hulls = &self.world().service<Hulls>(); });
    Mesh hull;
    if (py::isinstance<Mesh>(points)) {
        SharedWorld::read([&, source = points.cast<Mesh>()] { hull = hulls->of(source); });
    } else {
        const Vectors given({points, "points"});
        SharedWorld::read([&] { hull = hulls->of(items_of<Vec3>(given)); });
    }
    return hull;
}

} // namespace

void add_meshes(py::module_& module, py::class_<SharedWorld>& world)
{
    using namespace py::literals;
    py::class_<Mesh>(module, "Mesh", "Immutable triangles, which objects share.")
        .def(py::init(&make_mesh), "vertices"_a, "triangles"_a,
             "Counter-clockwise seen from the front.")
        .def_static("box", &box, "min"_a, "max"_a)
        .def_static("sphere", &sphere, "radius"_a, "Round the origin.")
        .def_static("capsule", &capsule, "radius"_a, "half_axis"_a,
                    "Its ends are round -half_axis and half_axis.")
        .def_static("cylinder", &cylinder, "radius"_a, "half_axis"_a,
                    "Its flat ends are at -half_axis and half_axis.")
        .def_property_readonly("triangle_count", &Mesh::triangle_count)
        .def_property_readonly("convex", &Mesh::convex, "Whether it can be a query's hull.")
        .def_property_readonly("bounds", [](const Mesh& mesh) {
            return py::make_tuple(Vec3(mesh.bounds().min()), Vec3(mesh.bounds().max()));
        });
    world.def("hull", &make_hull, "points"_a,
              "The convex hull of some points, or of a Mesh. Any world may use it.");
}

} // namespace atrium::python
