#include <atrium/collision.hpp>
#include <atrium/occlusion_ray.hpp>
#include <atrium/proximity.hpp>
#include <atrium/ray_shooting.hpp>
#include <atrium/visibility.hpp>

#include "generic_queries.hpp"

namespace atrium::generic {
namespace {

/// Objects that were given no name go by their slot.
Value name_in(const Frame& frame, ObjectId id)
{
    const std::string& name = frame.find(id)->name;
    return name.empty() ? "#" + std::to_string(id.slot) : name;
}

ObjectId object_named(const Frame& frame, const Value& name)
{
    if (const Object* object = frame.find(name.text())) {
        return object->id;
    }
    std::vector<std::string> names;
    frame.for_each_object([&](const Object& object) {
        if (!object.name.empty()) {
            names.push_back(object.name);
        }
    });
    name.fail(unknown_name("object", name.text(), names));
}

ObjectId read_ignored(const Frame& frame, Fields& request)
{
    const Value* name = request.optional("ignore");
    return name != nullptr ? object_named(frame, *name) : ObjectId{};
}

LayerMask read_layers(Fields& request, std::string_view key = "layers")
{
    return static_cast<LayerMask>(request.integer(key, all_layers, {0, all_layers}));
}

Value hit_value(const Frame& frame, const std::optional<Hit>& hit)
{
    if (!hit) {
        return {};
    }
    return Value::map({{"object", name_in(frame, hit->object)},
                       {"distance", hit->distance},
                       {"point", hit->point},
                       {"normal", hit->normal},
                       {"material", frame.material_name(hit->material)},
                       {"part", hit->part},
                       {"triangle", hit->triangle},
                       {"barycentric", Value::list({hit->u + 0.0F, hit->v + 0.0F})}});
}

Value answer_ray(RayShooting& rays, Fields& request)
{
    const Frame& frame = rays.frame();
    const Value& direction = request.required("direction");
    const Ray ray{.origin = request.required("origin").vec3(),
                  .direction = direction.vec3({}),
                  .max_distance = request.number("max_distance", infinity, {.min = 0}),
                  .layers = read_layers(request),
                  .ignore = read_ignored(frame, request)};
    if (ray.direction == Vec3::Zero()) {
        direction.fail("must not be all zeros");
    }
    const Value* mode = request.optional("mode");
    switch (mode != nullptr ? mode->choice({"closest", "any", "all"}) : 0) {
    case 0:
        return Value::map({{"hit", hit_value(frame, rays.closest(ray))}});
    case 1:
        return Value::map({{"blocked", rays.any(ray)}});
    default:
        Value hits = Value::list();
        for (const Hit& hit : rays.all(ray)) {
            hits.push(hit_value(frame, hit));
        }
        return Value::map({{"hits", std::move(hits)}});
    }
}

Value answer_occlusion(OcclusionRay& occlusion, Fields& request)
{
    const Frame& frame = occlusion.frame();
    const Segment segment{request.required("from").vec3(), request.required("to").vec3(),
                          read_layers(request), read_ignored(frame, request)};
    Value layers = Value::list();
    for (const Layer& layer : occlusion.layers(segment)) {
        layers.push(Value::map({{"object", name_in(frame, layer.object)},
                                {"material", frame.material_name(layer.material)},
                                {"enter", layer.enter},
                                {"exit", layer.exit},
                                {"thickness", layer.thickness}}));
    }
    return Value::map({{"layers", std::move(layers)}});
}

View read_view(Fields& keys)
{
    View view{.position = keys.required("position").vec3(),
              .facing = keys.required("facing").vec3({})};
    if (const Value* up = keys.optional("up")) {
        view.up = up->vec3({});
    }
    view.fov = keys.number("fov", view.fov);
    view.aspect = keys.number("aspect", view.aspect);
    view.depth = keys.number("far", view.depth, {.min = 0});
    return view;
}

Value objects_value(const Frame& frame, std::span<const ObjectId> ids)
{
    Value objects = Value::list();
    for (const ObjectId id : ids) {
        objects.push(name_in(frame, id));
    }
    return Value::map({{"objects", std::move(objects)}});
}

/// Reads a map within a request, all of whose keys `read` must know.
template <class Read>
auto read_within(const Value& map, const Read& read)
{
    Fields keys(map);
    auto result = read(keys);
    keys.reject_unknown();
    return result;
}

Vec3 vec3_or_zero(Fields& keys, std::string_view key)
{
    const Value* value = keys.optional(key);
    return value != nullptr ? value->vec3() : Vec3::Zero();
}

float read_radius(Fields& keys)
{
    return static_cast<float>(keys.required("radius").number({0, max_coordinate}));
}

Box read_range(Fields& keys)
{
    const Box range(keys.required("min").vec3(), keys.required("max").vec3());
    if (range.isEmpty()) {
        keys.map().fail("max must not be below min along any axis");
    }
    return range;
}

Value answer_contacts(Collision& collision, const Capsule& capsule)
{
    const Frame& frame = collision.frame();
    Value contacts = Value::list();
    for (const Contact& contact : collision.contacts(capsule)) {
        contacts.push(Value::map({{"object", name_in(frame, contact.object)},
                                  {"point", contact.point},
                                  {"normal", contact.normal},
                                  {"depth", contact.depth},
                                  {"material", frame.material_name(contact.material)}}));
    }
    return Value::map({{"contacts", std::move(contacts)}});
}

Value answer_pairs(Collision& collision, Fields& request)
{
    PairSearch search{request.boolean("bounds_only", false), read_layers(request)};
    if (const Value* range = request.optional("range")) {
        search.range = read_within(*range, read_range);
    }
    if (const Value* view = request.optional("view")) {
        search.view = read_within(*view, read_view);
    }
    Value pairs = Value::list();
    for (const auto& [a, b] : collision.pairs(search)) {
        pairs.push(Value::list({name_in(collision.frame(), a), name_in(collision.frame(), b)}));
    }
    return Value::map({{"pairs", std::move(pairs)}});
}

Value answer_collision(Collision& collision, Fields& request)
{
    const Frame& frame = collision.frame();
    if (const Value* sweep = request.optional("sweep")) {
        const Sweep shape = read_within(*sweep, [&](Fields& keys) {
            return Sweep{keys.required("from").vec3(),
                         keys.required("to").vec3(),
                         read_radius(keys),
                         vec3_or_zero(keys, "half_axis"),
                         read_layers(request),
                         read_ignored(frame, request)};
        });
        return Value::map({{"hit", hit_value(frame, collision.sweep(shape))}});
    }
    if (const Value* capsule = request.optional("contacts")) {
        return answer_contacts(collision, read_within(*capsule, [&](Fields& keys) {
                                   return Capsule{keys.required("center").vec3(), read_radius(keys),
                                                  vec3_or_zero(keys, "half_axis"),
                                                  read_layers(request),
                                                  read_ignored(frame, request)};
                               }));
    }
    if (const Value* box = request.optional("box")) {
        return objects_value(frame, collision.overlaps(read_within(*box, [&](Fields& keys) {
            return OrientedBox{keys.required("center").vec3(),
                               keys.required("half_size").vec3({0, max_coordinate}),
                               rotation_from_degrees(vec3_or_zero(keys, "rotation")),
                               read_layers(request), read_ignored(frame, request)};
        })));
    }
    if (request.optional("a") != nullptr || request.optional("b") != nullptr) {
        const ObjectId a = object_named(frame, request.required("a"));
        const ObjectId b = object_named(frame, request.required("b"));
        return Value::map({{"collide", collision.collide(a, b)}});
    }
    return answer_pairs(collision, request);
}

Value answer_proximity(Proximity& proximity, Fields& request)
{
    const Frame& frame = proximity.frame();
    NearSearch search{.point = request.required("point").vec3(),
                      .radius = request.number("radius", infinity, {.min = 0}),
                      .layers = read_layers(request),
                      .ignore = read_ignored(frame, request)};
    if (const Value* count = request.optional("count")) {
        search.count = static_cast<std::size_t>(count->integer({.min = 0}));
    } else if (search.radius == infinity) {
        request.reject_unknown();
        request.map().fail("Proximity needs a count, a radius or both");
    }
    Value objects = Value::list();
    for (const Hit& hit : proximity.around(search)) {
        objects.push(hit_value(frame, hit));
    }
    return Value::map({{"objects", std::move(objects)}});
}

Value answer_visibility(Visibility& visibility, Fields& request)
{
    const Frame& frame = visibility.frame();
    const VisibilitySearch search{read_view(request), request.boolean("occlusion", false),
                                  read_layers(request), read_layers(request, "occluders"),
                                  read_ignored(frame, request)};
    return objects_value(frame, visibility.visible(search));
}

} // namespace

void add_query_types(Container& container)
{
    container.add_query_type(answer_ray);
    container.add_query_type(answer_occlusion);
    container.add_query_type(answer_collision);
    container.add_query_type(answer_proximity);
    container.add_query_type(answer_visibility);
}

} // namespace atrium::generic
