#include "doors.hpp"

#include "changes.hpp"

namespace atrium::view {
namespace {

constexpr float seconds_to_swing = 0.6F;

Vec3 size_of(const Object& object)
{
    return object.mesh.bounds().sizes().cwiseProduct(object.scale).cwiseAbs();
}

Value placing_of(const Value& entry)
{
    Value keys = Value::map();
    for (const char* key : {"position", "rotation"}) {
        keys.set(key, entry.find(key) != nullptr ? *entry.find(key) : Value());
    }
    return keys;
}

} // namespace

bool can_swing(const Object& object)
{
    const Vec3 size = size_of(object);
    const float width = std::max(size.x(), size.z());
    return !object.bounds.isEmpty() && width <= 3 && size.y() <= 4 &&
           std::min(size.x(), size.z()) <= width / 4;
}

void Doors::toggle(Editor& editor, RayShooting& rays, const Object& object, const Vec3& pusher)
{
    const std::string name = object.name;
    const Value& entry = *find_named(editor.edited().objects, name);
    if (const auto known = doors_.find(name);
        known != doors_.end() && known->second.left == entry && known->second.turned > 0) {
        known->second.turns_on = !known->second.turns_on;
    } else {
        const Box& own = object.mesh.bounds();
        const int along = size_of(object).x() >= size_of(object).z() ? 0 : 2;
        std::array<Vec3, 2> ends{own.center(), own.center()};
        ends[0][along] = own.min()[along];
        ends[1][along] = own.max()[along];
        const int near = std::abs(ends[0][along]) <= std::abs(ends[1][along]) ? 0 : 1;
        const Vec3 hinge = object.to_world(ends[near]);
        const Vec3 leaf = object.to_world(ends[1 - near]) - hinge;
        const Vec3 swung = Vec3::UnitY().cross(leaf);
        // It is shut where its free edge just meets a jamb.
        const auto is_shut_along = [&](const Vec3& way) {
            const auto jamb =
                rays.closest({hinge + way / 4, way, way.norm(), all_layers, object.id});
            return jamb && std::abs(jamb->distance - 0.75F * way.norm()) < 0.1F;
        };
        const bool shuts = !is_shut_along(leaf) && is_shut_along(swung) != is_shut_along(-swung);
        const bool turns_left = shuts ? is_shut_along(swung) : swung.dot(hinge - pusher) >= 0;
        doors_.insert_or_assign(name,
                                Door{entry, entry, hinge, turns_left ? 90.0F : -90.0F, shuts});
    }
    if (is_swinging() && swinging_ != name) {
        swing(editor, 1);
    }
    swinging_ = name;
    gesture_ = editor.new_gesture();
    swing(editor, 0.01F);
}

void Doors::advance(Editor& editor, float dt)
{
    if (is_swinging()) {
        // If another edit interrupts the swing, the swing ends at once, or each frame would add a
        // step to the undo history.
        swing(editor, editor.gesture() == gesture_ ? dt / seconds_to_swing : 1);
    }
}

void Doors::swing(Editor& editor, float by)
{
    const std::string name = std::exchange(swinging_, {});
    Door& door = doors_.at(name);
    const Value* entry = find_named(editor.edited().objects, name);
    if (entry == nullptr || *entry != door.left) {
        return;
    }
    door.turned = std::clamp(door.turned + (door.turns_on ? by : -by), 0.0F, 1.0F);
    const float eased = door.turned * door.turned * (3 - 2 * door.turned);
    const Value keys = door.turned == 0 ? placing_of(door.start)
                                        : turned(door.start, door.hinge, door.degrees * eased);
    editor.change((door.turns_on != door.began_open ? "open " : "shut ") + name,
                  [&](EditableScene& edited) { update_object(edited, name, keys); }, gesture_);
    door.left = *find_named(editor.edited().objects, name);
    if (door.turned > 0 && door.turned < 1) {
        swinging_ = name;
    }
}

} // namespace atrium::view
