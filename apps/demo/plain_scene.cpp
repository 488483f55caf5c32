#include "plain_scene.hpp"

namespace atrium::demo {
namespace {

Value without_direction(const Value& map)
{
    Value rest = Value::map();
    for (const Value& entry : map.entries()) {
        if (entry.key() != "cone" && entry.key() != "facing") {
            rest.set(entry.key(), entry);
        }
    }
    return rest;
}

} // namespace

Value plain_scene(const Value& scene)
{
    Value sources = Value::list();
    for (const Value& source : scene.find("sources")->items()) {
        sources.push(without_direction(source));
    }
    Value timeline = Value::list();
    for (const Value& event : scene.find("timeline")->items()) {
        if (event.find("source") != nullptr) {
            timeline.push(without_direction(event));
        }
    }
    return Value::map(
        {{"sources", sources}, {"listener", *scene.find("listener")}, {"timeline", timeline}});
}

} // namespace atrium::demo
