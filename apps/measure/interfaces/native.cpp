// The C++ and C half of measure.py. It takes a configuration and a scene, reads requests of one
// kind from standard input, and prints the nanoseconds of processor time that one takes each way.

#include <algorithm>
#include <ctime>
#include <iostream>

#include <atrium/atrium.h>
#include <atrium/collision.hpp>
#include <atrium/detail/require.hpp>
#include <atrium/hearing.hpp>
#include <atrium/internal/packed_id.hpp>
#include <atrium/internal/sweep_of.hpp>
#include <atrium/ray_shooting.hpp>
#include <scene/json.hpp>
#include <scene/requests.hpp>

namespace atrium::measure {
namespace {

/// The best of several passes over the items.
template <class Item, class Ask>
double nanoseconds_each(const std::vector<Item>& items, const Ask& ask)
{
    double best = infinity;
    for (int pass = 0; pass < 5; ++pass) {
        const std::clock_t start = std::clock();
        std::ranges::for_each(items, ask);
        best = std::min(best, static_cast<double>(std::clock() - start));
    }
    return best * 1e9 / CLOCKS_PER_SEC / static_cast<double>(items.size());
}

Vec3 vector_at(const Value& map, const char* key)
{
    return map.find(key) != nullptr ? map.find(key)->vec3() : Vec3::Zero();
}

atrium_vec3 c_vector(const Vec3& vector)
{
    return {vector.x(), vector.y(), vector.z()};
}

void succeed(atrium_status status)
{
    require(status == ATRIUM_OK, atrium_last_error());
}

Value time_rays(World& world, atrium_reader* reader, const std::vector<Value>& requests)
{
    std::vector<Ray> rays;
    std::vector<std::pair<atrium_ray, atrium_filter>> c_rays;
    for (const Value& request : requests) {
        const Value* name = request.find("ignore");
        const Ray& ray = rays.emplace_back(
            Ray{.origin = vector_at(request, "origin"),
                .direction = vector_at(request, "direction"),
                .ignore = name != nullptr ? world.find(name->text())->id : ObjectId()});
        // Both worlds load the same file, so their ids agree.
        c_rays.push_back({{c_vector(ray.origin), c_vector(ray.direction), infinity},
                          {ATRIUM_ALL_LAYERS, packed(ray.ignore)}});
    }
    auto shooting = world.query<RayShooting>();
    atrium_hit hit{};
    return Value::map(
        {{"C++", nanoseconds_each(rays, [&](const Ray& ray) { return shooting.closest(ray); })},
         {"C", nanoseconds_each(c_rays, [&](const auto& ray) {
              succeed(atrium_closest(reader, &ray.first, 1, &ray.second, &hit));
          })}});
}

/// A capsule or an upright box, in each interface's form.
struct Mover {
    Mover(const Value& keys, const char* centre_key)
    {
        const Vec3 centre = vector_at(keys, centre_key);
        if (const Value* radius = keys.find("radius")) {
            const Capsule capsule{centre, static_cast<float>(radius->number()),
                                  vector_at(keys, "half_axis")};
            shape = capsule;
            c_shape =
                atrium_capsule_shape(c_vector(centre), capsule.radius, c_vector(capsule.half_axis));
        } else {
            const OrientedBox box{centre, vector_at(keys, "half_size")};
            shape = box;
            c_shape = atrium_box_shape(c_vector(centre), c_vector(box.half_size), {0, 0, 0, 1});
        }
        sweep = sweep_of(shape, vector_at(keys, "to"));
    }

    Shape shape;
    Sweep sweep;
    atrium_shape c_shape{};
};

Value time_shapes(World& world, atrium_reader* reader, const std::vector<Value>& requests)
{
    const std::string verb = requests.front().entries().front().key();
    std::vector<Mover> movers;
    movers.reserve(requests.size());
    for (const Value& request : requests) {
        movers.emplace_back(*request.find(verb), verb == "sweep" ? "from" : "center");
    }
    const auto both = [&](const auto& in_cpp, const auto& in_c) {
        return Value::map(
            {{"C++", nanoseconds_each(movers, in_cpp)},
             {"C", nanoseconds_each(movers, [&](const Mover& each) { succeed(in_c(each)); })}});
    };
    auto collision = world.query<Collision>();
    std::size_t count = 0;
    if (verb == "sweep") {
        atrium_hit hit{};
        return both([&](const Mover& each) { return collision.sweep(each.sweep); },
                    [&](const Mover& each) {
                        const atrium_vec3 to = c_vector(each.sweep.to);
                        return atrium_sweep_batch(reader, &each.c_shape, &to, 1, &hit);
                    });
    }
    if (verb == "contacts") {
        const atrium_contact* contacts = nullptr;
        return both([&](const Mover& each) { return collision.contacts(each.shape); },
                    [&](const Mover& each) {
                        return atrium_contacts_batch(reader, &each.c_shape, 1,
                                                     ATRIUM_DEEPEST_CONTACTS, &contacts, &count);
                    });
    }
    const atrium_object* objects = nullptr;
    return both([&](const Mover& each) { return collision.overlaps(each.shape); },
                [&](const Mover& each) {
                    return atrium_overlaps_batch(reader, &each.c_shape, 1, &objects, &count);
                });
}

Value time_shots(World& world, atrium_reader* reader, const std::vector<Value>& requests)
{
    struct Shot {
        Vec3 source;
        std::vector<Endpoint> listeners{};
        std::vector<atrium_endpoint> c_listeners{};
    };
    std::vector<Shot> shots;
    for (const Value& request : requests) {
        Shot& shot = shots.emplace_back(Shot{vector_at(request, "source")});
        for (const Value& place : request.find("listeners")->items()) {
            shot.listeners.push_back({place.vec3()});
            shot.c_listeners.push_back({c_vector(place.vec3()), 0});
        }
    }
    auto hearing = world.query<Hearing>();
    world.settle();
    std::vector<HeardSound> heard(shots.front().listeners.size());
    std::vector<atrium_heard_sound> c_heard(heard.size());
    const auto in_cpp = [&](const Shot& shot) {
        hearing.hear({shot.source}, shot.listeners, heard);
    };
    const auto in_c = [&](const Shot& shot) {
        succeed(atrium_hear(reader, {c_vector(shot.source), 0}, shot.c_listeners.data(),
                            c_heard.size(), c_heard.data()));
    };
    return Value::map(
        {{"C++", nanoseconds_each(shots, in_cpp)}, {"C", nanoseconds_each(shots, in_c)}});
}

Value time_requests(const char* config, const char* scene)
{
    std::string query;
    std::vector<Value> requests;
    for (std::string line; std::getline(std::cin, line);) {
        scene::QueryRequest asked = scene::as_query(scene::from_json(line)).value();
        query = asked.query;
        requests.push_back(std::move(asked.arguments));
    }
    require(!requests.empty(), "there are no requests");

    scene::SceneWorld scene_world(Value::load(config), scene, [](const Warning&) {});
    World& world = scene_world.world();
    atrium_world* c_world = nullptr;
    atrium_reader* reader = nullptr;
    succeed(atrium_world_create(config, scene, nullptr, nullptr, &c_world));
    succeed(atrium_reader_create(c_world, &reader));
    const auto time_others = query == "Hearing" ? time_shots : time_shapes;
    Value times = (query == "RayShooting" ? time_rays : time_others)(world, reader, requests);
    times.set("C++ by name", nanoseconds_each(requests, world.query(query)));
    atrium_reader_destroy(reader);
    atrium_world_destroy(c_world);
    return times;
}

} // namespace
} // namespace atrium::measure

int main(int count, char** words)
{
    try {
        atrium::require(count == 3, "give a configuration and a scene, or run measure.py");
        std::cout << atrium::scene::to_json(atrium::measure::time_requests(words[1], words[2]));
    } catch (const std::exception& error) {
        std::cerr << "atrium-interfaces: " << error.what() << '\n';
        return 1;
    }
}
