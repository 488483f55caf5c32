#include <atrium/collision.hpp>
#include <atrium/occlusion_ray.hpp>
#include <atrium/proximity.hpp>
#include <atrium/ray_shooting.hpp>
#include <atrium/visibility.hpp>

#include "answers.hpp"
#include "generic_queries.hpp"
#include "samples.hpp"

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

/// A question whose answer is a map of one key.
template <class Ask>
Question under(std::string_view key, const QueryHandle& query, Ask ask)
{
    return question(ask, [key, &query](const auto& result) {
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
        return under("hit", rays, [&rays, ray] { return rays.closest(ray); });
    case 1:
        return under("blocked", rays, [&rays, ray] { return rays.any(ray); });
    default:
        return under("hits", rays, [&rays, ray] { return rays.all(ray); });
    }
}

Question read_occlusion(OcclusionRay& occlusion, Fields& request)
{
    const Segment segment{request.required("from").vec3(), request.required("to").vec3(),
                          read_layers(request), read_ignored(occlusion.frame(), request)};
    return under("layers", occlusion, [&occlusion, segment] { return occlusion.layers(segment); });
}

PairSearch read_pair_search(Fields& request)
{
    PairSearch search{request.boolean("bounds_only", false), read_layers(request)};
    if (const Value* range = request.optional("range")) {
        search.range = read_within(*range, read_range);
    }
    if (const Value* view = request.optional("view")) {
        search.view = read_within(*view, read_view);
    }
    return search;
}

Question read_collision(Collision& collision, Fields& request)
{
    const Frame& frame = collision.frame();
    if (const Value* map = request.optional("sweep")) {
        const Sweep sweep = read_within(*map, [&](Fields& keys) {
            return Sweep{keys.required("from").vec3(),
                         keys.required("to").vec3(),
                         read_radius(keys),
                         vec3_or_zero(keys, "half_axis"),
                         read_layers(request),
                         read_ignored(frame, request)};
        });
        return under("hit", collision, [&collision, sweep] { return collision.sweep(sweep); });
    }
    if (const Value* map = request.optional("contacts")) {
        const Capsule capsule = read_within(*map, [&](Fields& keys) {
            return Capsule{keys.required("center").vec3(), read_radius(keys),
                           vec3_or_zero(keys, "half_axis"), read_layers(request),
                           read_ignored(frame, request)};
        });
        return under("contacts", collision,
                     [&collision, capsule] { return collision.contacts(capsule); });
    }
    if (const Value* map = request.optional("box")) {
        const OrientedBox box = read_within(*map, [&](Fields& keys) {
            return OrientedBox{keys.required("center").vec3(),
                               keys.required("half_size").vec3({0, max_coordinate}),
                               rotation_from_degrees(vec3_or_zero(keys, "rotation")),
                               read_layers(request), read_ignored(frame, request)};
        });
        return under("objects", collision, [&collision, box] { return collision.overlaps(box); });
    }
    if (request.optional("a") != nullptr || request.optional("b") != nullptr) {
        const ObjectId a = object_named(frame, request.required("a"));
        const ObjectId b = object_named(frame, request.required("b"));
        return under("collide", collision, [&collision, a, b] { return collision.collide(a, b); });
    }
    return under("pairs", collision, [&collision, search = read_pair_search(request)] {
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
    return under("objects", proximity, [&proximity, search] { return proximity.around(search); });
}

Question read_visibility(Visibility& visibility, Fields& request)
{
    const VisibilitySearch search{read_view(request), request.boolean("occlusion", false),
                                  read_layers(request), read_layers(request, "occluders"),
                                  read_ignored(visibility.frame(), request)};
    return under("objects", visibility,
                 [&visibility, search] { return visibility.visible(search); });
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
