// Parses the requests of `atrium query` for the five generic queries.

#include <atrium/collision.hpp>
#include <atrium/internal/sweep_of.hpp>
#include <atrium/occlusion_ray.hpp>
#include <atrium/proximity.hpp>
#include <atrium/query_type.hpp>
#include <atrium/ray_shooting.hpp>
#include <atrium/visibility.hpp>

#include "answers.hpp"
#include "generic_queries.hpp"
#include "name_index.hpp"
#include "samples.hpp"

namespace atrium::generic {
namespace {

/// The names under `ignore`, which is one name or a list.
std::span<const Value> ignored_names(Fields& request)
{
    const Value* given = request.optional("ignore");
    if (given == nullptr) {
        return {};
    }
    return given->kind() == Value::Kind::list ? given->items() : std::span(given, 1);
}

/// For the queries that can leave out only one object.
ObjectId read_ignored(Fields& request, NameIndex& names)
{
    const std::span<const Value> given = ignored_names(request);
    if (given.size() > 1) {
        given[1].fail("only Collision's shapes can ignore more than one object; use `layers`");
    }
    return given.empty() ? ObjectId() : names.find(given.front()).id;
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

/// Reads a request, or a map within one. A key that `read` does not ask for is an error.
template <class Read>
auto read_map(const Value& map, const Read& read)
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

Rotation read_rotation(Fields& keys)
{
    const Value* degrees = keys.optional("rotation");
    return degrees != nullptr ? rotation_from_degrees(degrees->vec3()) : Rotation(1, 0, 0, 0);
}

/// The key that gives a shape its size, and so its kind.
const Value& size_of_shape(Fields& keys)
{
    const Value* size = nullptr;
    for (const char* key : {"radius", "half_size", "hull"}) {
        if (const Value* given = keys.optional(key)) {
            if (size != nullptr) {
                given->fail("this shape already has its size from `" + size->key() + "`");
            }
            size = given;
        }
    }
    if (size == nullptr) {
        std::ignore = keys.optional("half_axis");
        std::ignore = keys.optional("rotation");
        keys.reject_unknown();
        keys.map().fail("a shape needs `radius`, `half_size` or `hull`");
    }
    return *size;
}

Shape read_solid(Fields& keys, const Vec3& centre, NameIndex& names)
{
    constexpr Range sizes{0, max_coordinate};
    const Value& size = size_of_shape(keys);
    if (size.key() == "radius") {
        return Capsule{centre, static_cast<float>(size.number(sizes)),
                       vec3_or_zero(keys, "half_axis")};
    }
    if (size.key() == "half_size") {
        return OrientedBox{centre, size.vec3(sizes), read_rotation(keys)};
    }
    if (size.kind() == Value::Kind::list) {
        size.fail("expected the name of an object; add one with these points as its `hull`");
    }
    const Object& model = names.find(size);
    if (!model.mesh.convex()) {
        size.fail("the mesh of \"" + size.text() + "\" is not one convex solid of at most " +
                  std::to_string(max_convex_triangles) + " triangles");
    }
    return Hull{model.mesh, centre, read_rotation(keys), model.scale};
}

/// A shape, with the list that its `ignore` points into.
struct ShapeRequest {
    Shape shape;
    std::shared_ptr<std::vector<ObjectId>> ignored{};
};

/// Reads the shape from its own `keys`, and its filters from the `request` round them.
ShapeRequest read_shape(Fields& keys, std::string_view centre, Fields& request, NameIndex& names)
{
    ShapeRequest asked{read_solid(keys, keys.required(centre).vec3(), names)};
    IgnoredObjects ignore;
    if (const std::span<const Value> given = ignored_names(request); !given.empty()) {
        asked.ignored = std::make_shared<std::vector<ObjectId>>();
        for (const Value& name : given) {
            asked.ignored->push_back(names.find(name).id);
        }
        ignore = *asked.ignored;
    }
    std::visit(
        [&](auto& shape) {
            shape.layers = read_layers(request);
            shape.ignore = ignore;
        },
        asked.shape);
    return asked;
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
        Value answer;
        answer.set(key, value_of(query.frame(), result));
        return answer;
    });
}

Question read_ray(RayShooting& rays, Fields& request, NameIndex& names)
{
    const Value& direction = request.required("direction");
    const Ray ray{.origin = request.required("origin").vec3(),
                  .direction = direction.vec3({}),
                  .max_distance = request.number("max_distance", infinity, {.min = 0}),
                  .layers = read_layers(request),
                  .ignore = read_ignored(request, names)};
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

Question read_occlusion(OcclusionRay& occlusion, Fields& request, NameIndex& names)
{
    const Segment segment{request.required("from").vec3(), request.required("to").vec3(),
                          read_layers(request), read_ignored(request, names)};
    return keyed_question("layers", occlusion,
                          [&occlusion, segment] { return occlusion.layers(segment); });
}

PairSearch read_pair_search(Fields& request)
{
    PairSearch search{request.boolean("bounds_only", false), read_layers(request)};
    if (const Value* range = request.optional("range")) {
        search.range = read_map(*range, read_range);
    }
    if (const Value* view = request.optional("view")) {
        search.view = read_map(*view, read_view);
    }
    return search;
}

Question read_collision(Collision& collision, Fields& request, NameIndex& names)
{
    const auto at_rest = [&](Fields& keys) { return read_shape(keys, "center", request, names); };
    if (const Value* map = request.optional("sweep")) {
        return read_map(*map, [&](Fields& keys) {
            const Vec3 to = keys.required("to").vec3();
            const ShapeRequest asked = read_shape(keys, "from", request, names);
            return keyed_question("hit", collision,
                                  [&collision, sweep = sweep_of(asked.shape, to),
                                   kept = asked.ignored] { return collision.sweep(sweep); });
        });
    }
    if (const Value* map = request.optional("contacts")) {
        const Value* given = request.optional("mode");
        const auto mode =
            static_cast<ContactMode>(given != nullptr ? given->choice({"deepest", "all"}) : 0);
        return keyed_question("contacts", collision,
                              [&collision, asked = read_map(*map, at_rest), mode] {
                                  return collision.contacts(asked.shape, mode);
                              });
    }
    for (const char* key : {"overlaps", "box"}) {
        if (const Value* map = request.optional(key)) {
            ShapeRequest asked = read_map(*map, at_rest);
            if (map->key() == "box" && !std::holds_alternative<OrientedBox>(asked.shape)) {
                map->fail("a box needs `half_size`; `overlaps` takes any shape");
            }
            return keyed_question("objects", collision, [&collision, asked = std::move(asked)] {
                return collision.overlaps(asked.shape);
            });
        }
    }
    if (request.optional("a") != nullptr || request.optional("b") != nullptr) {
        const ObjectId a = names.find(request.required("a")).id;
        const ObjectId b = names.find(request.required("b")).id;
        return keyed_question("collide", collision,
                              [&collision, a, b] { return collision.collide(a, b); });
    }
    return keyed_question("pairs", collision, [&collision, search = read_pair_search(request)] {
        return collision.pairs(search);
    });
}

Question read_proximity(Proximity& proximity, Fields& request, NameIndex& names)
{
    NearSearch search{.point = request.required("point").vec3(),
                      .radius = request.number("radius", infinity, {.min = 0}),
                      .layers = read_layers(request),
                      .ignore = read_ignored(request, names)};
    if (const Value* count = request.optional("count")) {
        search.count = static_cast<std::size_t>(count->integer({.min = 0}));
    } else if (search.radius == infinity) {
        request.reject_unknown();
        request.map().fail("Proximity needs a count, a radius or both");
    }
    return keyed_question("objects", proximity,
                          [&proximity, search] { return proximity.around(search); });
}

Question read_visibility(Visibility& visibility, Fields& request, NameIndex& names)
{
    const VisibilitySearch search{
        read_view(request),           request.boolean("occlusion", false),
        read_layers(request),         read_layers(request, "occluders"),
        read_ignored(request, names), request.boolean("bounds_only", false)};
    return keyed_question("objects", visibility,
                          [&visibility, search] { return visibility.visible(search); });
}

/// Like make_query_type, for requests that may name objects.
template <class Type>
QueryType query_type(Question (*read)(Type&, Fields&, NameIndex&), Value (*sample)(Sampler&))
{
    QueryType type = make_query_type<Type>(nullptr, sample);
    type.open = [read](World& world) -> QueryType::Reader {
        const auto query = std::make_shared<Type>(world.query<Type>());
        const auto names = std::make_shared<NameIndex>(world.snapshot());
        return [read, &world, query, names](const Value& map) {
            Snapshot latest = world.snapshot();
            query->pin(latest);
            names->follow(std::move(latest));
            return read_map(map, [&](Fields& request) { return read(*query, request, *names); });
        };
    };
    return type;
}

} // namespace

void add_query_types(Container& container)
{
    container.add_query_type(query_type(read_ray, sample_ray));
    container.add_query_type(query_type(read_occlusion, sample_occlusion));
    container.add_query_type(query_type(read_collision, sample_collision));
    container.add_query_type(query_type(read_proximity, sample_proximity));
    container.add_query_type(query_type(read_visibility, sample_visibility));
}

} // namespace atrium::generic
