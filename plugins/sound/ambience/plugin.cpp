#include "ambience_query.hpp"
#include "field_service.hpp"

// The ambience plugin makes sounds that are painted over the ground, such as a river or a wood, and
// gives a listener a few emitters that stand for all of a field's pixels.
//
// field_service edits fields. Each field is a resource of the world, so edits appear at the next
// build, and its pixels are in an immutable quadtree, <sound/strength_map.hpp>. To find the
// emitters:
//
// 1. shell_grid sums the pixels by direction and distance from the listener. It takes far pixels in
//    large clusters, so the cost grows with the logarithm of the map's size.
// 2. bins takes off what the terrain hides, and shares those sums among the field's voices.
// 3. ambience_query turns each bin into an emitter, and buildings finds how much of it is in sight.
//
// bake can store the result of steps 1 and 2 on a lattice, and bake_file reads and writes that.
//
// Threads: the SoundFields service is for the writer's thread. An Ambience handle works on the
// thread that asks it, reads only its snapshot, and shares nothing that changes.

namespace atrium::sound::ambience {
namespace {

Value emitters_value(std::span<const Emitter> emitters)
{
    Value list = Value::list();
    for (const Emitter& emitter : emitters) {
        list.push(Value::map({{"field", std::string(emitter.field)},
                              {"bin", emitter.bin},
                              {"position", emitter.position},
                              {"share", emitter.share},
                              {"length", emitter.length},
                              {"level_db", emitter.level_db},
                              {"loss_db", Vec3(emitter.loss_db.data())},
                              {"spread", emitter.spread},
                              {"anchor", emitter.anchor},
                              {"in_sight", emitter.in_sight},
                              {"baked", emitter.baked},
                              {"foliage_db", Vec3(emitter.foliage_db.data())}}));
    }
    return Value::map({{"emitters", list}});
}

Question read_listener(Ambience& ambience, Fields& request)
{
    const Endpoint listener{request.required("listener").vec3()};
    return question([&ambience, listener] { return ambience.emitters(listener); }, emitters_value);
}

Value sample_listener(Sampler& sampler)
{
    return Value::map({{"listener", sampler.point()}});
}

class AmbiencePlugin final : public Plugin {
public:
    AmbiencePlugin(World& world, Fields& /*settings*/) : fields_(world)
    {
        auto& container = world.service<Container>();
        container.add_composed(prototype<AmbienceQuery>(),
                               {std::string(SoundRays::id), std::string(TerrainPath::id),
                                std::string(SoundFoliage::id)});
        container.add_query_type(make_query_type(read_listener, sample_listener));
        world.provide<SoundFields>(fields_);
    }

private:
    FieldService fields_;
};

} // namespace
} // namespace atrium::sound::ambience

ATRIUM_PLUGIN(atrium::sound::ambience::AmbiencePlugin)
