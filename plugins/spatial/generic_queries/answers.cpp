#include "answers.hpp"

#include <atrium/internal/packed_id.hpp>

// Values are set and pushed one by one, since an initialiser list would copy each.

namespace atrium::generic {
namespace {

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
    Value map;
    map.set("object", value_of(frame, hit->object));
    map.set("distance", hit->distance);
    map.set("point", hit->point);
    map.set("normal", hit->normal);
    map.set("material", frame.material_name(hit->material));
    map.set("part", hit->part);
    map.set("triangle", hit->triangle);
    map.set("barycentric", list_of(hit->u + 0.0F, hit->v + 0.0F));
    return map;
}

Value value_of(const Frame& frame, const Layer& layer)
{
    Value map;
    map.set("object", value_of(frame, layer.object));
    map.set("material", frame.material_name(layer.material));
    map.set("enter", layer.enter);
    map.set("exit", layer.exit);
    map.set("thickness", layer.thickness);
    return map;
}

Value value_of(const Frame& frame, const Contact& contact)
{
    Value map;
    map.set("object", value_of(frame, contact.object));
    map.set("point", contact.point);
    map.set("normal", contact.normal);
    map.set("depth", contact.depth);
    map.set("material", frame.material_name(contact.material));
    return map;
}

Value value_of(const Frame& frame, const ObjectPair& pair)
{
    return list_of(value_of(frame, pair.a), value_of(frame, pair.b));
}

} // namespace atrium::generic
