#include <atrium/hulls.hpp>
#include <scene/json.hpp>

#include "boundary.hpp"

using namespace atrium;
using namespace atrium::c;

static_assert(ATRIUM_OBJECT_MATERIAL == object_material);

namespace {

atrium_status make_mesh(atrium_mesh** mesh, FunctionRef<Mesh()> make)
{
    return guarded([&] {
        *non_null(mesh, "mesh") = nullptr;
        *mesh = new atrium_mesh{make()};
    });
}

std::vector<Vec3> points_of(std::span<const atrium_vec3> given)
{
    std::vector<Vec3> points(given.size());
    std::ranges::transform(given, points.begin(),
                           [](const atrium_vec3& each) { return from_c(each); });
    return points;
}

atrium_status update(atrium_world* world, atrium_object object, FunctionRef<ObjectUpdate()> change)
{
    return guarded([&] { world_of(world).update(unpacked<ObjectId>(object), change()); });
}

} // namespace

atrium_status atrium_world_create(const char* config_file, const char* scene_file,
                                  void (*warn)(void*, const char*), void* context,
                                  atrium_world** world)
{
    return guarded([&] {
        *non_null(world, "world") = nullptr;
        *world =
            new atrium_world(config_file != nullptr ? Value::load(config_file) : default_config(),
                             or_empty(scene_file), [warn, context](const Warning& warning) {
                                 if (warn != nullptr) {
                                     warn(context, warning.text.c_str());
                                 }
                             });
    });
}

void atrium_world_destroy(atrium_world* world)
{
    delete world;
}

void atrium_mesh_destroy(atrium_mesh* mesh)
{
    delete mesh;
}

atrium_status atrium_request(atrium_world* world, const char* json, const char** answer)
{
    return guarded([&] {
        *non_null(answer, "answer") = nullptr;
        std::string text = scene::to_json(
            non_null(world, "world")->requests.answer(scene::from_json(non_null(json, "json"))));
        *answer = (world->answer = std::move(text)).c_str();
    });
}

atrium_status atrium_mesh_create(const atrium_vec3* vertices, size_t vertex_count,
                                 const uint32_t* indices, const atrium_material_id* materials,
                                 size_t triangle_count, atrium_mesh** mesh)
{
    return make_mesh(mesh, [&] {
        MeshPart part;
        part.vertices = points_of(non_null(vertices, vertex_count, "vertices"));
        part.triangles.resize(non_null(indices, triangle_count, "indices").size());
        for (Triangle& triangle : part.triangles) {
            std::copy_n(std::exchange(indices, indices + 3), 3, triangle.begin());
        }
        if (materials != nullptr) {
            part.materials.assign(materials, materials + triangle_count);
        }
        return Mesh(std::move(part.vertices), std::move(part.triangles), std::move(part.materials));
    });
}

atrium_status atrium_mesh_box(atrium_vec3 min, atrium_vec3 max, atrium_mesh** mesh)
{
    return make_mesh(mesh, [&] { return box(from_c(min), from_c(max)); });
}

atrium_status atrium_mesh_sphere(float radius, atrium_mesh** mesh)
{
    return make_mesh(mesh, [&] { return sphere(radius); });
}

atrium_status atrium_mesh_capsule(float radius, atrium_vec3 half_axis, atrium_mesh** mesh)
{
    return make_mesh(mesh, [&] { return capsule(radius, from_c(half_axis)); });
}

atrium_status atrium_mesh_cylinder(float radius, atrium_vec3 half_axis, atrium_mesh** mesh)
{
    return make_mesh(mesh, [&] { return cylinder(radius, from_c(half_axis)); });
}

atrium_status atrium_mesh_hull(atrium_world* world, const atrium_vec3* points, size_t count,
                               atrium_mesh** mesh)
{
    return make_mesh(mesh, [&] {
        return world_of(world).service<Hulls>().of(points_of(non_null(points, count, "points")));
    });
}

atrium_status atrium_mesh_hull_of(atrium_world* world, const atrium_mesh* source,
                                  atrium_mesh** mesh)
{
    return make_mesh(mesh, [&] {
        return world_of(world).service<Hulls>().of(non_null(source, "source")->mesh);
    });
}

atrium_status atrium_mesh_load(atrium_world* world, const char* file, const char* options,
                               atrium_mesh** mesh)
{
    return make_mesh(mesh, [&] {
        return world_of(world).service<Importers>().load(
            non_null(file, "file"), options != nullptr ? scene::from_json(options) : Value());
    });
}

atrium_status atrium_mesh_prepare(atrium_world* world, atrium_mesh* mesh)
{
    return guarded([&] {
        atrium_mesh& own = *non_null(mesh, "mesh");
        own.prepared.push_back(world_of(world).prepare(own.mesh));
    });
}

atrium_status atrium_define_material(atrium_world* world, const char* name,
                                     const atrium_material* material)
{
    return guarded([&] {
        const auto& [absorption, scattering, loss_db, thickness, falloff] =
            *non_null(material, "material");
        world_of(world).define(non_null(name, "name"),
                               Material{std::to_array(absorption), scattering,
                                        std::to_array(loss_db), thickness,
                                        checked_enum(falloff, Falloff::foliage, "falloff")});
    });
}

atrium_status atrium_find_material(atrium_world* world, const char* name,
                                   atrium_material_id* material)
{
    return guarded([&] {
        *non_null(material, "material") = world_of(world).material_id(non_null(name, "name"));
    });
}

atrium_object_settings atrium_default_object()
{
    return {nullptr, nullptr, {{0, 0, 0}, {0, 0, 0, 1}, {1, 1, 1}}, ATRIUM_ARCHITECTURE, 1, 0,
            0,       true};
}

atrium_status atrium_add(atrium_world* world, const atrium_mesh* mesh,
                         const atrium_object_settings* settings, atrium_object* object)
{
    return guarded([&] {
        const atrium_object_settings wanted =
            settings != nullptr ? *settings : atrium_default_object();
        const ObjectId id =
            world_of(world).add({.name = or_empty(wanted.name),
                                 .mesh = non_null(mesh, "mesh")->mesh,
                                 .material = or_empty(wanted.material),
                                 .position = from_c(wanted.transform.position),
                                 .rotation = from_c(wanted.transform.rotation),
                                 .scale = from_c(wanted.transform.scale),
                                 .role = checked_enum(wanted.role, Role::terrain, "role"),
                                 .solid = wanted.solid,
                                 .layers = wanted.layers,
                                 .user_data = wanted.user_data,
                                 .top_speed = wanted.top_speed});
        if (object != nullptr) {
            *object = packed(id);
        }
    });
}

atrium_status atrium_move(atrium_world* world, atrium_object object, atrium_vec3 position)
{
    return update(world, object, [&] { return ObjectUpdate{.position = from_c(position)}; });
}

atrium_status atrium_set_transform(atrium_world* world, atrium_object object,
                                   const atrium_transform* transform)
{
    return update(world, object, [&] {
        const auto& [position, rotation, scale] = *non_null(transform, "transform");
        return ObjectUpdate{
            .position = from_c(position), .rotation = from_c(rotation), .scale = from_c(scale)};
    });
}

atrium_status atrium_set_material(atrium_world* world, atrium_object object, const char* material)
{
    return update(world, object,
                  [&] { return ObjectUpdate{.material = non_null(material, "material")}; });
}

atrium_status atrium_set_layers(atrium_world* world, atrium_object object, uint32_t layers)
{
    return update(world, object, [&] { return ObjectUpdate{.layers = layers}; });
}

atrium_status atrium_rebuild(atrium_world* world, atrium_object object, const atrium_mesh* mesh)
{
    return guarded(
        [&] { world_of(world).rebuild(unpacked<ObjectId>(object), non_null(mesh, "mesh")->mesh); });
}

atrium_status atrium_remove(atrium_world* world, atrium_object object)
{
    return guarded([&] { world_of(world).remove(unpacked<ObjectId>(object)); });
}

atrium_status atrium_find(atrium_world* world, const char* name, atrium_object* object)
{
    return guarded([&] {
        const Object* found = world_of(world).find(non_null(name, "name"));
        *non_null(object, "object") = found != nullptr ? packed(found->id) : 0;
    });
}

atrium_status atrium_bind(atrium_world* world, const char* query, const char* structure)
{
    return guarded(
        [&] { world_of(world).bind(non_null(query, "query"), non_null(structure, "structure")); });
}

atrium_status atrium_build(atrium_world* world, float dt)
{
    return guarded([&] { world_of(world).build(dt); });
}

atrium_status atrium_settle(atrium_world* world)
{
    return guarded([&] { world_of(world).settle(); });
}
