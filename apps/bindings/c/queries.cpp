// The C interface's geometric queries. Each runs on the thread that owns its atrium_reader.

#include <atrium/air_path.hpp>
#include <atrium/aperture_search.hpp>
#include <atrium/collision.hpp>
#include <atrium/occlusion_ray.hpp>
#include <atrium/proximity.hpp>
#include <atrium/ray_shooting.hpp>
#include <scene/json.hpp>

#include "reader.hpp"

using namespace atrium;
using namespace atrium::c;

namespace {

/// `Search` has `layers` and `ignore`.
template <class Search>
Search filtered(Search search, const atrium_filter* filter)
{
    if (filter != nullptr) {
        search.layers = filter->layers;
        search.ignore = unpacked<ObjectId>(filter->ignore);
    }
    return search;
}

Ray ray_of(const atrium_ray& ray, const atrium_filter* filter)
{
    return filtered(Ray{from_c(ray.origin), from_c(ray.direction), ray.max_distance}, filter);
}

std::span<const Ray> rays_of(atrium_reader* reader, const atrium_ray* rays, size_t count,
                             const atrium_filter* filter)
{
    return non_null(reader, "reader")
        ->converted(non_null(rays, count, "rays"),
                    [&](const atrium_ray& ray) { return ray_of(ray, filter); });
}

View view_of(const atrium_view& view)
{
    const auto& [position, facing, up, fov, aspect, depth] = view;
    return {from_c(position), from_c(facing), from_c(up), fov, aspect, depth};
}

atrium_filter or_everything(const atrium_filter* filter)
{
    return filter != nullptr ? *filter : atrium_filter{ATRIUM_ALL_LAYERS, 0};
}

atrium_status give_text(atrium_reader* reader, const char** text, FunctionRef<std::string()> make)
{
    return guarded([&] {
        *non_null(text, "the text to give out") = nullptr;
        std::string& cached = non_null(reader, "reader")->text;
        *text = (cached = make()).c_str();
    });
}

} // namespace

atrium_status atrium_reader_create(atrium_world* world, atrium_reader** reader)
{
    return guarded([&] {
        *non_null(reader, "reader") = nullptr;
        *reader = new atrium_reader(world_of(world));
    });
}

void atrium_reader_destroy(atrium_reader* reader)
{
    delete reader;
}

atrium_status atrium_ask(atrium_reader* reader, const char* json, const char** answer)
{
    return give_text(reader, answer, [&] {
        const auto asked = scene::as_query(scene::from_json(non_null(json, "json")));
        if (!asked) {
            throw Error("a reader cannot edit; give that to atrium_request");
        }
        return scene::to_json(reader->query(asked->query)(asked->arguments));
    });
}

atrium_status atrium_object_name(atrium_reader* reader, atrium_object object, const char** name)
{
    return give_text(reader, name, [&] {
        const Snapshot snapshot = reader->snapshot();
        const Object* found = snapshot.frame().find(unpacked<ObjectId>(object));
        if (found == nullptr) {
            throw Error("the latest build has no object of this id");
        }
        return found->name;
    });
}

atrium_status atrium_material_name(atrium_reader* reader, atrium_material_id material,
                                   const char** name)
{
    return give_text(reader, name, [&] {
        const Snapshot snapshot = reader->snapshot();
        const auto names = snapshot.frame().resource_names(material_resource);
        if (material >= names.size()) {
            throw Error("the latest build has no material of this id");
        }
        return names[material];
    });
}

atrium_status atrium_closest(atrium_reader* reader, const atrium_ray* rays, size_t count,
                             const atrium_filter* filter, atrium_hit* hits)
{
    return guarded([&] {
        const std::span<const Ray> batch = rays_of(reader, rays, count, filter);
        std::vector<Hit>& found = reader->scratch<Hit>(count);
        reader->query<RayShooting>().closest(batch, found);
        std::ranges::transform(found, non_null(hits, count, "hits").begin(), hit_of);
    });
}

atrium_status atrium_any(atrium_reader* reader, const atrium_ray* rays, size_t count,
                         const atrium_filter* filter, bool* blocked)
{
    return guarded([&] {
        const std::span<const Ray> batch = rays_of(reader, rays, count, filter);
        reader->query<RayShooting>().any(batch, non_null(blocked, count, "blocked"));
    });
}

atrium_status atrium_all(atrium_reader* reader, const atrium_ray* ray, const atrium_filter* filter,
                         const atrium_hit** hits, size_t* count)
{
    return answer_list(
        reader, hits, count,
        [&](atrium_reader& own) {
            return own.query<RayShooting>().all(ray_of(*non_null(ray, "ray"), filter));
        },
        hit_of);
}

atrium_status atrium_layers(atrium_reader* reader, atrium_vec3 from, atrium_vec3 to,
                            const atrium_filter* filter, const atrium_layer** layers, size_t* count)
{
    return answer_list(
        reader, layers, count,
        [&](atrium_reader& own) {
            return own.query<OcclusionRay>().layers(
                filtered(Segment{from_c(from), from_c(to)}, filter));
        },
        [](const Layer& layer) {
            return atrium_layer{packed(layer.object), layer.enter, layer.exit, layer.thickness,
                                layer.material};
        });
}

atrium_status atrium_pairs(atrium_reader* reader, uint32_t layers, bool bounds_only,
                           const atrium_pair** pairs, size_t* count)
{
    return atrium_pairs_within(reader, layers, bounds_only, nullptr, nullptr, pairs, count);
}

atrium_status atrium_pairs_within(atrium_reader* reader, uint32_t layers, bool bounds_only,
                                  const atrium_bounds* range, const atrium_view* view,
                                  const atrium_pair** pairs, size_t* count)
{
    return answer_list(
        reader, pairs, count,
        [&](atrium_reader& own) {
            PairSearch search{bounds_only, layers};
            if (range != nullptr) {
                search.range.emplace(from_c(range->min), from_c(range->max));
            }
            if (view != nullptr) {
                search.view = view_of(*view);
            }
            return own.query<Collision>().pairs(search);
        },
        [](const ObjectPair& pair) {
            return atrium_pair{packed(pair.a), packed(pair.b)};
        });
}

atrium_status atrium_collide(atrium_reader* reader, atrium_object a, atrium_object b, bool* collide)
{
    return guarded([&] {
        *non_null(collide, "collide") = non_null(reader, "reader")
                                            ->query<Collision>()
                                            .collide(unpacked<ObjectId>(a), unpacked<ObjectId>(b));
    });
}

atrium_status atrium_nearby(atrium_reader* reader, atrium_vec3 point, size_t most, float radius,
                            const atrium_filter* filter, const atrium_hit** hits, size_t* count)
{
    const atrium_near_search search{point, radius, most, or_everything(filter)};
    return atrium_nearby_batch(reader, &search, 1, hits, count);
}

atrium_status atrium_nearby_batch(atrium_reader* reader, const atrium_near_search* searches,
                                  size_t count, const atrium_hit** hits, size_t* ends)
{
    const auto convert = [](const atrium_near_search& search) {
        return filtered(NearSearch{from_c(search.point), search.most, search.radius},
                        &search.filter);
    };
    const auto ask = [&](const auto& visit) {
        reader->query<Proximity>().around(
            reader->converted(non_null(searches, count, "searches"), convert), visit);
    };
    return answer_lists(reader, count, hits, ends, ask, hit_of);
}

atrium_status atrium_visible(atrium_reader* reader, const atrium_view* view, bool occlusion,
                             const atrium_filter* filter, const atrium_object** objects,
                             size_t* count)
{
    return answer_one(view, "view", objects, count, [&] {
        const atrium_visibility_search search{*view, or_everything(filter), ATRIUM_ALL_LAYERS,
                                              occlusion, false};
        return atrium_visible_batch(reader, &search, 1, objects, count);
    });
}

atrium_status atrium_visible_batch(atrium_reader* reader, const atrium_visibility_search* searches,
                                   size_t count, const atrium_object** objects, size_t* ends)
{
    const auto convert = [](const atrium_visibility_search& search) {
        return filtered(VisibilitySearch{.view = view_of(search.view),
                                         .occlusion = search.occlusion,
                                         .occluders = search.occluders,
                                         .bounds_only = search.bounds_only},
                        &search.filter);
    };
    const auto ask = [&](const auto& visit) {
        reader->query<Visibility>().visible(
            reader->converted(non_null(searches, count, "searches"), convert), visit);
    };
    return answer_lists(reader, count, objects, ends, ask, packed<ObjectId>);
}

atrium_status atrium_region_at(atrium_reader* reader, atrium_vec3 point, atrium_region* region)
{
    return guarded([&] {
        const Region found =
            non_null(reader, "reader")->query<RegionLookup>().at(from_c(point)).value_or(Region());
        *non_null(region, "region") = {found.id, found.outside, found.volume + found.area,
                                       to_c(found.point)};
    });
}

atrium_status atrium_rooms_prepare(atrium_reader* reader, atrium_vec3 point, float radius,
                                   bool wait, bool* ready)
{
    return guarded([&] {
        auto& rooms = non_null(reader, "reader")->query<RegionLookup>();
        const bool is_ready =
            wait ? rooms.prepare(from_c(point), radius) : rooms.request(from_c(point), radius);
        if (ready != nullptr) {
            *ready = is_ready;
        }
    });
}

atrium_status atrium_apertures(atrium_reader* reader, atrium_region_id region,
                               const atrium_aperture** apertures, size_t* count)
{
    return answer_list(
        reader, apertures, count,
        [&](atrium_reader& own) { return own.query<ApertureSearch>().of(region); },
        [](const Aperture& aperture) {
            return atrium_aperture{aperture.to, aperture.open, aperture.area, to_c(aperture.center),
                                   to_c(aperture.normal)};
        });
}

atrium_status atrium_air_path(atrium_reader* reader, atrium_vec3 from, atrium_vec3 to,
                              const atrium_vec3** points, size_t* count)
{
    return atrium_air_path_on_layers(reader, from, to, all_layers, points, count);
}

atrium_status atrium_air_path_on_layers(atrium_reader* reader, atrium_vec3 from, atrium_vec3 to,
                                        uint32_t layers, const atrium_vec3** points, size_t* count)
{
    return answer_list(
        reader, points, count,
        [&](atrium_reader& own) {
            return own.query<AirPath>()
                .shortest(from_c(from), from_c(to), layers)
                .value_or(AirPath::Path())
                .points;
        },
        to_c);
}

atrium_status atrium_terrain_path(atrium_reader* reader, atrium_vec3 from, atrium_vec3 to,
                                  const atrium_vec3** points, size_t* count)
{
    return answer_list(
        reader, points, count,
        [&](atrium_reader& own) {
            return own.query<TerrainPath>().taut(from_c(from), from_c(to)).points;
        },
        to_c);
}
