// The Python module. This file has the edits and the queries by name, and batches.cpp and
// shapes.cpp have the queries on NumPy arrays. Every call converts its arguments while it holds the
// GIL, and then releases it to work on the world; see SharedWorld.

#include <pybind11/stl.h>
#include <pybind11/stl/filesystem.h>

#include <atrium/container.hpp>
#include <atrium/internal/packed_id.hpp>
#include <scene/entries.hpp>

#include "results.hpp"

namespace atrium::python {
namespace {

using namespace py::literals;

/// Python names an object by its id or by its name.
using ObjectRef = std::variant<std::uint64_t, std::string>;

const Object& object_of(World& world, const ObjectRef& which)
{
    const auto* name = std::get_if<std::string>(&which);
    const Object* object =
        world.find(name != nullptr ? scene::id_of(world, *name)
                                   : unpacked<ObjectId>(std::get<std::uint64_t>(which)));
    if (object == nullptr) {
        throw Error("no object has this id; it may have been removed");
    }
    return *object;
}

/// One factor, or three.
using Scale = std::variant<Vec3, float>;

Vec3 factors_of(const Scale& scale)
{
    const auto* factor = std::get_if<float>(&scale);
    return factor != nullptr ? Vec3(Vec3::Constant(*factor)) : std::get<Vec3>(scale);
}

template <class Work>
auto as_writer(SharedWorld& self, const Work& work)
{
    decltype(work()) result{};
    self.write([&] { result = work(); });
    return result;
}

/// The entries of a mapping or of None, with `keys` in place of any of the same names.
py::dict merged(const py::object& mapping, const py::dict& keys)
{
    if (mapping.is_none()) {
        return keys;
    }
    if (keys.empty() && py::isinstance<py::dict>(mapping)) {
        return mapping;
    }
    py::dict all(mapping.attr("items")());
    all.attr("update")(keys);
    return all;
}

std::unique_ptr<SharedWorld> make_world(const std::optional<std::filesystem::path>& scene,
                                        const py::object& config)
{
    Value settings;
    if (config.is_none()) {
        settings = default_config();
    } else {
        settings = py::hasattr(config, "keys") ? to_value(config)
                                               : Value::load(py::module_::import("os")
                                                                 .attr("fspath")(config)
                                                                 .cast<std::filesystem::path>());
    }
    std::unique_ptr<SharedWorld> world;
    SharedWorld::read([&] { world = std::make_unique<SharedWorld>(settings, scene.value_or("")); });
    world->write([] {});
    return world;
}

void add_edits(py::class_<SharedWorld>& world)
{
    world.def(
        "load",
        [](SharedWorld& self, const std::filesystem::path& file, const py::kwargs& options) {
            return as_writer(self, [&, keys = to_value(options)] {
                return self.world().service<Importers>().load(file, keys);
            });
        },
        "file"_a,
        "Reads a mesh, tile map, voxel file or height map. Options are a scene's keys, such as "
        "units.");

    world.def(
        "define_material",
        [](SharedWorld& self, const std::string& name, const py::kwargs& keys) {
            const Value map = Value::map({{name, to_value(keys)}});
            self.write([&] {
                scene::define_material(self.world(), map.entries().front(),
                                       self.scene_world.initial_frame());
            });
        },
        "name"_a, "Takes the keys of a scene's material.");

    world.def(
        "add",
        [](SharedWorld& self, const Mesh& mesh, const std::string& name,
           const std::string& material, const Vec3& position, const Vec3& rotation,
           const Scale& scale, const std::string& role, bool solid, LayerMask layers) {
            const auto chosen = static_cast<Role>(
                Value::map({{"role", role}})["role"].choice({"architecture", "prop", "terrain"}));
            return as_writer(self, [&] {
                return packed(self.world().add({name, mesh, material, position,
                                                rotation_from_degrees(rotation), factors_of(scale),
                                                chosen, solid, layers}));
            });
        },
        "mesh"_a, py::kw_only(), "name"_a = "", "material"_a = "",
        "position"_a = py::make_tuple(0, 0, 0), "rotation"_a = py::make_tuple(0, 0, 0),
        "scale"_a = 1, "role"_a = "architecture", "solid"_a = true, "layers"_a = 1,
        "Returns its id. The rotation is in degrees about X, then Y, then Z.");

    world.def(
        "update",
        [](SharedWorld& self, const ObjectRef& which, const std::optional<std::string>& material,
           const std::optional<Vec3>& position, const std::optional<Vec3>& rotation,
           const std::optional<Scale>& scale, std::optional<LayerMask> layers) {
            const auto turn =
                rotation ? std::optional(rotation_from_degrees(*rotation)) : std::nullopt;
            const auto factors = scale ? std::optional(factors_of(*scale)) : std::nullopt;
            self.write([&] {
                self.world().update(object_of(self.world(), which).id,
                                    {material, position, turn, factors, layers});
            });
        },
        "object"_a, py::kw_only(), "material"_a = py::none(), "position"_a = py::none(),
        "rotation"_a = py::none(), "scale"_a = py::none(), "layers"_a = py::none(),
        "An object is an id or a name. What is left out stays as it was.");

    world.def(
        "rebuild",
        [](SharedWorld& self, const ObjectRef& which, const Mesh& mesh) {
            self.write([&] { self.world().rebuild(object_of(self.world(), which).id, mesh); });
        },
        "object"_a, "mesh"_a, "Gives an object new geometry.");

    const py::class_<PreparedMesh> prepared(world, "Prepared", "Keeps a mesh's trees alive.");
    world.def(
        "prepare",
        [](SharedWorld& self, const Mesh& mesh) {
            PreparedMesh ready;
            SharedWorld::read([&] { ready = self.world().prepare(mesh); });
            return ready;
        },
        "mesh"_a,
        "Builds a mesh's trees on this thread. Keep the result until the mesh is built in.");

    world.def(
        "remove",
        [](SharedWorld& self, const ObjectRef& which) {
            self.write([&] { self.world().remove(object_of(self.world(), which).id); });
        },
        "object"_a);

    world.def(
        "edit",
        [](SharedWorld& self, const std::string& op, const py::kwargs& keys) {
            Value request = to_value(keys);
            request.set("op", op);
            self.write([&] { std::ignore = self.requests.answer(request); });
        },
        "Any edit of `atrium query`, such as set_voxel or paint.");

    world.def(
        "bind",
        [](SharedWorld& self, const std::string& query, const std::string& structure) {
            self.write([&] { self.world().bind(query, structure); });
        },
        "query"_a, "structure"_a, "From the next build on. The query may be \"all\".");

    world.def(
        "build",
        [](SharedWorld& self, float dt, bool settle) {
            self.drop_unused_handles();
            self.write([&] {
                self.world().build(dt);
                if (settle) {
                    settle_or_warn(self.world());
                }
            });
        },
        "dt"_a = 0, py::kw_only(), "settle"_a = true,
        "Has queries see the edits so far. To settle is to wait for the rooms.");
}

void add_queries(py::class_<SharedWorld>& world)
{
    world.def(
        "find",
        [](SharedWorld& self, const std::string& name) {
            return as_writer(self, [&] {
                const Object* object = self.world().find(name);
                return object != nullptr ? std::optional(packed(object->id)) : std::nullopt;
            });
        },
        "name"_a, "The id of the object of this name, or None.");

    world.def(
        "name_of",
        [](SharedWorld& self, const ObjectRef& which) {
            return as_writer(self,
                             [&] { return std::string(object_of(self.world(), which).name); });
        },
        "object"_a);

    world.def_property_readonly(
        "materials",
        [](SharedWorld& self) {
            const Snapshot snapshot = self.world().snapshot();
            const auto names = snapshot.frame().resource_names(material_resource);
            return std::vector(names.begin(), names.end());
        },
        "Their names by id, as of the last build.");

    world.def(
        "structures",
        [](SharedWorld& self) {
            return to_python(as_writer(self, [&] {
                Value costs = Value::map();
                for (const StructureReport& report : self.world().service<Container>().report()) {
                    costs.set(report.name,
                              Value::map({{"build_ms", report.build_ms}, {"bytes", report.bytes}}));
                }
                return costs;
            }));
        },
        "The build_ms and bytes of each structure that a query is bound to.");

    world.def(
        "query",
        [](SharedWorld& self, const std::string& name, const py::object& request,
           const py::kwargs& keys) {
            const Value arguments = to_value(merged(request, keys));
            return to_python(as_writer(self, [&] { return self.requests.ask(name, arguments); }));
        },
        "name"_a, "request"_a = py::none(), py::pos_only(),
        "Asks any query, with the keys and the answer of `atrium query`.");
}

} // namespace
} // namespace atrium::python

PYBIND11_MODULE(_atrium, module) // NOLINT(readability-*): the macro's own code.
{
    using namespace atrium::python;
    using namespace py::literals;
    module.attr("__version__") = ATRIUM_VERSION;
    module.attr("Error") = py::reinterpret_steal<py::object>(
        PyErr_NewException("atrium.Error", PyExc_RuntimeError, nullptr));
    py::register_local_exception_translator([](std::exception_ptr thrown) {
        try {
            std::rethrow_exception(std::move(thrown));
        } catch (const atrium::Error& error) {
            set_python_error(error);
        }
    });
    module.attr("AtriumWarning") = py::reinterpret_steal<py::object>(
        PyErr_NewException("atrium.AtriumWarning", PyExc_UserWarning, nullptr));

    if (const py::module_ os = py::module_::import("os"); py::hasattr(os, "register_at_fork")) {
        os.attr("register_at_fork")("after_in_child"_a = py::cpp_function(SharedWorld::note_fork));
    }

    py::class_<SharedWorld> world(module, "World",
                                  "One copy of a world's geometry. Any thread may use it.");
    add_results(module);
    add_meshes(module, world);
    add_batches(world);
    add_shapes(module, world);
    world.def(py::init(&make_world), "scene"_a = py::none(), py::kw_only(), "config"_a = py::none(),
              "Empty, or of a scene or geometry file. The configuration is a file or a dict.");
    add_edits(world);
    add_queries(world);
}
