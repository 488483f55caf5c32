// Parses the requests of `atrium query` for the five generic queries, and makes up the typical
// requests that `atrium bench` and `atrium check` run. The samples' sizes are fractions of the
// scene's own.

#include <atrium/collision.hpp>
#include <atrium/occlusion_ray.hpp>
#include <atrium/proximity.hpp>
#include <atrium/query_type.hpp>
#include <atrium/ray_shooting.hpp>
#include <atrium/visibility.hpp>

#include "answers.hpp"
#include "generic_queries.hpp"

namespace atrium::generic {
namespace {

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

/// Reads a map that is nested in a request. A key that `read` does not ask for is an error.
template <class Read>
auto read_nested(const Value& map, const Read& read)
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

/// Makes a question whose answer is a map with the result under `key`.
template <class Ask>
Question keyed_question(std::string_view key, const QueryHandle& query, Ask ask)
{
    return question(std::move(ask), [key, &query](const auto& result) {
        return Value::map({{key, value_of(query.frame(), result)}});
    });
}

Question read_ray(RayShooting& rays, Fields& request)
{
    const Value& direction = request.required("direction");
    const Ray ray{.origin = request.required("origin").vec3(),
                  .direction = direction.vec3({}),
                  .max_distance = request.number("max_distance", infinity, {.min = 0}),
                  .layers = read_layers(request),
                  .ignore = read_ignored(rays.frame(), request)};
    if (ray.direction == Vec3::Zero()) {
        direction.fail("must not be all zeros");
    }
    const Value* mode = request.optional("mode");
    switch (mode != nullptr ? mode->choice({"closest", "any", "all"}) : 0) {
    case 0:
        return keyed_question("hit", rays, [&rays, ray] { return rays.closest(ray); });
    case 1:
        return keyed_question("blocked", rays, [&rays, ray] { return rays.any(ray); });
    default:
        return keyed_question("hits", rays, [&rays, ray] { return rays.all(ray); });
    }
}

Question read_occlusion(OcclusionRay& occlusion, Fields& request)
{
    const Segment segment{request.required("from").vec3(), request.required("to").vec3(),
                          read_layers(request), read_ignored(occlusion.frame(), request)};
    return keyed_question("layers", occlusion,
                          [&occlusion, segment] { return occlusion.layers(segment); });
}

PairSearch read_pair_search(Fields& request)
{
    PairSearch search{request.boolean("bounds_only", false), read_layers(request)};
    if (const Value* range = request.optional("range")) {
        search.range = read_nested(*range, read_range);
    }
    if (const Value* view = request.optional("view")) {
        search.view = read_nested(*view, read_view);
    }
    return search;
}

Question read_collision(Collision& collision, Fields& request)
{
    const Frame& frame = collision.frame();
    if (const Value* map = request.optional("sweep")) {
        const Sweep sweep = read_nested(*map, [&](Fields& keys) {
            return Sweep{.from = keys.required("from").vec3(),
                         .to = keys.required("to").vec3(),
                         .radius = read_radius(keys),
                         .half_axis = vec3_or_zero(keys, "half_axis"),
                         .layers = read_layers(request),
                         .ignore = read_ignored(frame, request)};
        });
        return keyed_question("hit", collision,
                              [&collision, sweep] { return collision.sweep(sweep); });
    }
    if (const Value* map = request.optional("contacts")) {
        const Capsule capsule = read_nested(*map, [&](Fields& keys) {
            return Capsule{keys.required("center").vec3(), read_radius(keys),
                           vec3_or_zero(keys, "half_axis"), read_layers(request),
                           read_ignored(frame, request)};
        });
        return keyed_question("contacts", collision,
                              [&collision, capsule] { return collision.contacts(capsule); });
    }
    if (const Value* map = request.optional("box")) {
        const OrientedBox box = read_nested(*map, [&](Fields& keys) {
            return OrientedBox{keys.required("center").vec3(),
                               keys.required("half_size").vec3({0, max_coordinate}),
                               rotation_from_degrees(vec3_or_zero(keys, "rotation")),
                               read_layers(request), read_ignored(frame, request)};
        });
        return keyed_question("objects", collision,
                              [&collision, box] { return collision.overlaps(box); });
    }
    if (request.optional("a") != nullptr || request.optional("b") != nullptr) {
        const ObjectId a = object_named(frame, request.required("a"));
        const ObjectId b = object_named(frame, request.required("b"));
        return keyed_question("collide", collision,
                              [&collision, a, b] { return collision.collide(a, b); });
    }
    return keyed_question("pairs", collision, [&collision, search = read_pair_search(request)] {
        return collision.pairs(search);
    });
}

Question read_proximity(Proximity& proximity, Fields& request)
{
    NearSearch search{.point = request.required("point").vec3(),
                      .radius = request.number("radius", infinity, {.min = 0}),
                      .layers = read_layers(request),
                      .ignore = read_ignored(proximity.frame(), request)};
    if (const Value* count = request.optional("count")) {
        search.count = static_cast<std::size_t>(count->integer({.min = 0}));
    } else if (search.radius == infinity) {
        request.reject_unknown();
        request.map().fail("Proximity needs a count, a radius or both");
    }
    return keyed_question("objects", proximity,
                          [&proximity, search] { return proximity.around(search); });
}

Question read_visibility(Visibility& visibility, Fields& request)
{
    const VisibilitySearch search{read_view(request), request.boolean("occlusion", false),
                                  read_layers(request), read_layers(request, "occluders"),
                                  read_ignored(visibility.frame(), request)};
    return keyed_question("objects", visibility,
                          [&visibility, search] { return visibility.visible(search); });
}

Value sample_ray(Sampler& sampler)
{
    return Value::map({{"origin", sampler.point()}, {"direction", sampler.direction()}});
}

Value sample_occlusion(Sampler& sampler)
{
    return Value::map({{"from", sampler.point()}, {"to", sampler.point()}});
}

/// Most samples are the shape queries that a character makes many times a frame. A few ask for all
/// pairs.
Value sample_collision(Sampler& sampler)
{
    if (sampler.one_in(32)) {
        return Value::map();
    }
    const Vec3 centre = sampler.point();
    const float size = sampler.length(0.01F);
    if (sampler.one_in(4)) {
        return Value::map({{"box", Value::map({{"center", centre},
                                               {"half_size", Vec3(size, size, size)},
                                               {"rotation", Vec3(sampler.direction() * 90)}})}});
    }
    Value shape =
        Value::map({{"radius", size}, {"half_axis", Vec3(0, sampler.one_in(2) ? size : 0, 0)}});
    if (sampler.one_in(3)) {
        shape.set("center", centre);
        return Value::map({{"contacts", shape}});
    }
    shape.set("from", centre);
    shape.set("to", Vec3(centre + 10 * size * sampler.direction()));
    return Value::map({{"sweep", shape}});
}

Value sample_proximity(Sampler& sampler)
{
    return sampler.one_in(4)
               ? Value::map({{"point", sampler.point()}, {"radius", sampler.length(0.1F)}})
               : Value::map({{"point", sampler.point()}, {"count", sampler.one_in(2) ? 1 : 4}});
}

Value sample_visibility(Sampler& sampler)
{
    return Value::map({{"position", sampler.point()},
                       {"facing", sampler.direction()},
                       {"fov", 60},
                       {"aspect", 1.5},
                       {"far", sampler.length(1)},
                       {"occlusion", sampler.one_in(2)}});
}

} // namespace

void add_query_types(Container& container)
{
    container.add_query_type(make_query_type(read_ray, sample_ray));
    container.add_query_type(make_query_type(read_occlusion, sample_occlusion));
    container.add_query_type(make_query_type(read_collision, sample_collision));
    container.add_query_type(make_query_type(read_proximity, sample_proximity));
    container.add_query_type(make_query_type(read_visibility, sample_visibility));
}

} // namespace atrium::generic
