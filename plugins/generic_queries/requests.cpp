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

Value answer_collision(Collision& collision, Fields& request)
{
    const Frame& frame = collision.frame();
    if (const Value* sweep = request.optional("sweep")) {
        Fields keys(*sweep);
        const SphereSweep sphere{
            keys.required("from").vec3(), keys.required("to").vec3(),
            static_cast<float>(keys.required("radius").number({0, max_coordinate})),
            read_layers(request), read_ignored(frame, request)};
        keys.reject_unknown();
        return Value::map({{"hit", hit_value(frame, collision.sweep(sphere))}});
    }
    if (request.optional("a") != nullptr || request.optional("b") != nullptr) {
        const ObjectId a = object_named(frame, request.required("a"));
        const ObjectId b = object_named(frame, request.required("b"));
        return Value::map({{"collide", collision.collide(a, b)}});
    }
    Value pairs = Value::list();
    for (const auto& [a, b] :
         collision.pairs({request.boolean("bounds_only", false), read_layers(request)})) {
        pairs.push(Value::list({name_in(frame, a), name_in(frame, b)}));
    }
    return Value::map({{"pairs", std::move(pairs)}});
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

Value answer_visibility(Visibility& visibility, Fields& request)
{
    const Frame& frame = visibility.frame();
    const VisibilitySearch search{read_view(request), request.boolean("occlusion", false),
                                  read_layers(request), read_layers(request, "occluders"),
                                  read_ignored(frame, request)};
    Value objects = Value::list();
    for (const ObjectId id : visibility.visible(search)) {
        objects.push(name_in(frame, id));
    }
    return Value::map({{"objects", std::move(objects)}});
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
