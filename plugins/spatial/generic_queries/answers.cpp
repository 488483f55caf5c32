#include "answers.hpp"

#include <atrium/internal/packed_id.hpp>

namespace atrium::generic {

Value value_of(const Frame& frame, ObjectId id)
{
    const std::string& name = frame.find(id)->name;
    return name.empty() ? name_for(id) : name;
}

Value value_of(const Frame& frame, const std::optional<Hit>& hit)
{
    if (!hit) {
        return {};
    }
    return Value::map({{"object", value_of(frame, hit->object)},
                       {"distance", hit->distance},
                       {"point", hit->point},
                       {"normal", hit->normal},
                       {"material", frame.material_name(hit->material)},
                       {"part", hit->part},
                       {"triangle", hit->triangle},
                       {"barycentric", Value::list({hit->u + 0.0F, hit->v + 0.0F})}});
}

Value value_of(const Frame& frame, const Layer& layer)
{
    return Value::map({{"object", value_of(frame, layer.object)},
                       {"material", frame.material_name(layer.material)},
                       {"enter", layer.enter},
                       {"exit", layer.exit},
                       {"thickness", layer.thickness}});
}

Value value_of(const Frame& frame, const Contact& contact)
{
    return Value::map({{"object", value_of(frame, contact.object)},
                       {"point", contact.point},
                       {"normal", contact.normal},
                       {"depth", contact.depth},
                       {"material", frame.material_name(contact.material)}});
}

Value value_of(const Frame& frame, const ObjectPair& pair)
{
    return Value::list({value_of(frame, pair.a), value_of(frame, pair.b)});
}

} // namespace atrium::generic
