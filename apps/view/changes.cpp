#include "changes.hpp"

#include <algorithm>

#include <atrium/error.hpp>
#include <scene/extension.hpp>

namespace atrium::view {
namespace {

Entries::iterator existing(Entries& entries, std::string_view name)
{
    const auto found =
        std::ranges::find(entries, name, [](const Entry& entry) { return name_of(*entry); });
    if (found == entries.end()) {
        throw Error("there is nothing named \"" + std::string(name) + "\"");
    }
    return found;
}

Eigen::Affine3f placement_of(const Value& object)
{
    return Eigen::Translation3f(vec3_at(object, "position")) *
           Eigen::Quaternionf(rotation_from_degrees(vec3_at(object, "rotation"))) *
           Eigen::Scaling(vec3_at(object, "scale", Vec3::Ones()));
}

std::string op_of(const Value& edit)
{
    return lower_case(text_at(edit, "op"));
}

/// A field may have an object's name.
std::size_t drop_edits_of(Entries& edits, std::string_view object)
{
    return std::erase_if(edits, [&](const Entry& edit) {
        return name_of(*edit) == object && op_of(*edit) != "paint";
    });
}

} // namespace

std::string free_name(const EditableScene& edited, const std::string& stem)
{
    for (int number = 1;; ++number) {
        std::string name = stem + ' ' + std::to_string(number);
        const auto holds_it = [&](const Entries* entries) {
            return find_named(*entries, name) != nullptr;
        };
        if (std::ranges::none_of(
                std::array{&edited.objects, &edited.sources, &edited.fields, &edited.timeline},
                holds_it)) {
            return name;
        }
    }
}

void add_object(EditableScene& edited, Value entry)
{
    if (find_named(edited.objects, name_of(entry)) != nullptr) {
        throw Error("there is already an object named \"" + name_of(entry) + "\"");
    }
    edited.objects.push_back(entry_of(std::move(entry)));
}

void update_object(EditableScene& edited, std::string_view name, const Value& keys)
{
    Entry& object = *existing(edited.objects, name);
    const Entry before = std::exchange(object, entry_of(with(*object, keys)));
    if (placement_of(*before).matrix() == placement_of(*object).matrix()) {
        return;
    }
    // A carried source is written in world space.
    const Eigen::Affine3f move = placement_of(*object) * placement_of(*before).inverse();
    for (Entry& source : edited.sources) {
        if (text_at(*source, "object") != name) {
            continue;
        }
        Value moved = Value::map();
        if (source->find("position") != nullptr) {
            moved.set("position", rounded(move * vec3_at(*source, "position")));
        }
        if (source->find("facing") != nullptr) {
            moved.set("facing", rounded((move.linear() * vec3_at(*source, "facing")).normalized()));
        }
        source = entry_of(with(*source, moved));
    }
}

std::size_t remove_object(EditableScene& edited, std::string_view name, const Vec3& centre)
{
    const auto object = existing(edited.objects, name);
    const Vec3 ahead = (placement_of(**object).linear() * -Vec3::UnitZ()).normalized();
    edited.objects.erase(object);
    for (Entry& source : edited.sources) {
        if (text_at(*source, "object") == name) {
            const Value position = rounded(vec3_at(*source, "position", centre));
            Value keys = Value::map({{"object", {}}, {"position", position}});
            if (source->find("cone") != nullptr && source->find("facing") == nullptr) {
                keys.set("facing", rounded(ahead));
            }
            source = entry_of(with(*source, keys));
        }
    }
    drop_edits_of(edited.edits, name);
    return drop_edits_of(edited.timeline, name);
}

void update_entry(Entries& entries, std::string_view name, const Value& keys)
{
    Entry& entry = *existing(entries, name);
    entry = entry_of(with(*entry, keys));
}

std::size_t remove_source(EditableScene& edited, std::string_view name)
{
    edited.sources.erase(existing(edited.sources, name));
    const bool is_shared = find_named(edited.objects, name) != nullptr;
    return std::erase_if(edited.timeline,
                         [&](const Entry& event) { return text_at(*event, "source") == name; }) +
           (is_shared ? 0 : drop_edits_of(edited.timeline, name));
}

void update_material(EditableScene& edited, const std::string& name, const Value& keys)
{
    auto found = std::ranges::find(edited.materials, lower_case(name),
                                   [](const Entry& entry) { return lower_case(entry->key()); });
    const bool is_new = found == edited.materials.end();
    // By way of a map, which gives it its key.
    Value keyed = Value::map();
    keyed.set(is_new ? name : (*found)->key(), is_new ? keys : with(**found, keys));
    (is_new ? edited.materials.emplace_back() : *found) = entry_of(keyed.entries().front());
}

Value turned(const Value& object, const Vec3& pivot, float degrees)
{
    const Rotation turn = rotation_from_degrees({0, degrees, 0});
    Vec3 angles = vec3_at(object, "rotation");
    if (angles.z() == 0) {
        angles.y() = std::remainder(angles.y() + degrees, 360.0F);
    } else {
        const Eigen::Matrix3f both = (turn * rotation_from_degrees(angles)).toRotationMatrix();
        angles = both.eulerAngles(2, 1, 0).reverse() * (180 / EIGEN_PI);
    }
    return Value::map({{"position", rounded(pivot + turn * (vec3_at(object, "position") - pivot))},
                       {"rotation", rounded(angles)}});
}

void record_request(EditableScene& edited, const Value& request)
{
    const std::string op = op_of(request);
    const std::string name = name_of(request);
    Value keys = Value::map();
    for (const Value& entry : request.entries()) {
        if (entry.key() != "op" && !entry.is_null()) {
            keys.set(entry.key(), entry);
        }
    }
    if (op == "add") {
        add_object(edited, std::move(keys));
    } else if (op == "update") {
        update_object(edited, name, keys);
    } else if (op == "rebuild") {
        const Value old = geometry_of(**existing(edited.objects, name));
        for (const Value& entry : old.entries()) {
            std::ignore = keys[entry.key()];
        }
        update_object(edited, name, keys);
        drop_edits_of(edited.edits, name);
    } else {
        edited.edits.push_back(entry_of(request));
    }
}

} // namespace atrium::view
