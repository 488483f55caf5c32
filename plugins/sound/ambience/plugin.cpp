#include "ambience_query.hpp"
#include "field_service.hpp"

namespace atrium::ambience {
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
                              {"baked", emitter.baked}}));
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
                               {std::string(RayShooting::id), std::string(TerrainPath::id)});
        container.add_query_type(make_query_type(read_listener, sample_listener));
        world.provide<SoundFields>(fields_);
    }

private:
    FieldService fields_;
};

} // namespace
} // namespace atrium::ambience

ATRIUM_PLUGIN(atrium::ambience::AmbiencePlugin)
