#include "answers.hpp"

#include <atrium/internal/packed_id.hpp>

namespace atrium::generic {
namespace {

/// Like Value::map, but it moves the values, which an initialiser list would copy.
template <std::size_t Count>
Value map_of(std::pair<std::string_view, Value> (&&entries)[Count]) // NOLINT(*-c-arrays)
{
    Value map;
    for (auto& [key, value] : entries) {
        map.set(key, std::move(value));
    }
    return map;
}

Value list_of(Value first, Value second)
{
    Value list;
    list.push(std::move(first));
    list.push(std::move(second));
    return list;
}

} // namespace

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
    return map_of({{"object", value_of(frame, hit->object)},
                   {"distance", hit->distance},
                   {"point", hit->point},
                   {"normal", hit->normal},
                   {"material", frame.material_name(hit->material)},
                   {"part", hit->part},
                   {"triangle", hit->triangle},
                   {"barycentric", list_of(hit->u + 0.0F, hit->v + 0.0F)}});
}

Value value_of(const Frame& frame, const Layer& layer)
{
    return map_of({{"object", value_of(frame, layer.object)},
                   {"material", frame.material_name(layer.material)},
                   {"enter", layer.enter},
                   {"exit", layer.exit},
                   {"thickness", layer.thickness}});
}

Value value_of(const Frame& frame, const Contact& contact)
{
    return map_of({{"object", value_of(frame, contact.object)},
                   {"point", contact.point},
                   {"normal", contact.normal},
                   {"depth", contact.depth},
                   {"material", frame.material_name(contact.material)}});
}

Value value_of(const Frame& frame, const ObjectPair& pair)
{
    return list_of(value_of(frame, pair.a), value_of(frame, pair.b));
}

} // namespace atrium::generic
