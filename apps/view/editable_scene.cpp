#include "editable_scene.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace atrium::view {
namespace {

constexpr std::array<std::pair<std::string_view, Entries EditableScene::*>, 6> listed_sections{{
    {"materials", &EditableScene::materials},
    {"objects", &EditableScene::objects},
    {"sources", &EditableScene::sources},
    {"fields", &EditableScene::fields},
    {"edits", &EditableScene::edits},
    {"timeline", &EditableScene::timeline},
}};

} // namespace

EditableScene EditableScene::of(const Value& document)
{
    EditableScene edited;
    Value rest = Value::map();
    for (const Value& given : document.entries()) {
        const auto* section = std::ranges::find(listed_sections, given.key(),
                                                [](const auto& each) { return each.first; });
        if (section == listed_sections.end()) {
            rest.set(given.key(), given);
            continue;
        }
        rest.set(given.key(), {});
        const auto append = [&](const Value& entry) {
            (edited.*section->second).push_back(entry_of(entry));
        };
        if (section->second == &EditableScene::materials) {
            std::ranges::for_each(given.entries(), append);
        } else {
            std::ranges::for_each(given.items(), append);
        }
    }
    edited.rest = entry_of(std::move(rest));
    return edited;
}

Value EditableScene::document() const
{
    Value filled = Value::map();
    for (const auto& [key, member] : listed_sections) {
        Value section;
        for (const Entry& entry : this->*member) {
            member == &EditableScene::materials ? section.set(entry->key(), *entry)
                                                : section.push(*entry);
        }
        filled.set(key, std::move(section));
    }
    return with(*rest, filled);
}

std::string text_at(const Value& map, std::string_view key)
{
    const Value* found = map.find(key);
    return found != nullptr && !found->is_null() ? found->text() : std::string();
}

Vec3 vec3_at(const Value& map, std::string_view key, const Vec3& fallback)
{
    const Value* found = map.find(key);
    if (found == nullptr || found->is_null()) {
        return fallback;
    }
    return found->kind() == Value::Kind::number
               ? Vec3::Constant(static_cast<float>(found->number()))
               : found->vec3();
}

const Value* find_named(const Entries& entries, std::string_view name)
{
    const auto found =
        std::ranges::find(entries, name, [](const Entry& entry) { return name_of(*entry); });
    return found != entries.end() ? found->get() : nullptr;
}

Value with(const Value& map, const Value& changes)
{
    Value changed = Value::map();
    for (const Value& entry : map.entries()) {
        const Value* change = changes.find(entry.key());
        if (change == nullptr || !change->is_null()) {
            changed.set(entry.key(), change != nullptr ? *change : entry);
        }
    }
    for (const Value& change : changes.entries()) {
        if (map.find(change.key()) == nullptr && !change.is_null()) {
            changed.set(change.key(), change);
        }
    }
    return changed;
}

Value without(const Value& map, std::initializer_list<std::string_view> keys)
{
    Value nulls = Value::map();
    for (const std::string_view key : keys) {
        nulls.set(key, {});
    }
    return with(map, nulls);
}

Value geometry_of(const Value& object)
{
    return without(object, {"name", "material", "position", "rotation", "scale", "layers",
                            "top_speed", "role", "solid"});
}

Value rounded(double number)
{
    // Adding zero turns -0 into 0.
    return std::round(number * 1000) / 1000 + 0.0;
}

Value rounded(const Vec3& vector)
{
    return Value::list({rounded(vector.x()), rounded(vector.y()), rounded(vector.z())});
}

} // namespace atrium::view
