#include "item.hpp"

#include <cmath>
#include <limits>

#include <nlohmann/json.hpp>

#include <atrium/error.hpp>

namespace atrium::importers::gltf {
namespace {

/// No property that the reader uses lies deeper than this.
constexpr int max_place_depth = 12;

/// Searches for a value, so that items need not carry their places while all goes well.
std::optional<std::string> place_of(const nlohmann::json& wanted, const nlohmann::json& within,
                                    int depth = 0)
{
    if (&wanted == &within) {
        return "";
    }
    if (depth < max_place_depth && within.is_structured()) {
        for (const auto& entry : within.items()) {
            if (const auto rest = place_of(wanted, entry.value(), depth + 1)) {
                return (within.is_array() ? "[" + entry.key() + "]" : "." + entry.key()) + *rest;
            }
        }
    }
    return std::nullopt;
}

} // namespace

std::optional<Item> Item::find(std::string_view key) const
{
    if (!value_->is_object()) {
        fail("must be an object");
    }
    const auto found = value_->find(key);
    if (found == value_->end() || found->is_null()) {
        return std::nullopt;
    }
    return Item(*found, *root_);
}

Item Item::at(std::string_view key) const
{
    const auto member = find(key);
    if (!member) {
        fail("has no `" + std::string(key) + "`");
    }
    return *member;
}

std::optional<Item> Item::extension(std::string_view name) const
{
    const auto extensions = find("extensions");
    return extensions ? extensions->find(name) : std::nullopt;
}

std::vector<Item> Item::list(std::string_view key) const
{
    std::vector<Item> items;
    if (const auto member = find(key)) {
        if (!member->value_->is_array()) {
            member->fail("must be a list");
        }
        for (const nlohmann::json& element : *member->value_) {
            items.push_back({element, *root_});
        }
    }
    return items;
}

std::uint32_t Item::index_in(std::string_view section) const
{
    const auto elements = root_->find(section);
    const std::size_t count =
        elements != root_->end() && elements->is_array() ? elements->size() : 0;
    const std::uint64_t index = whole();
    if (index >= count) {
        fail("is out of range: it is " + std::to_string(index) + ", and the file has " +
             std::to_string(count) + " " + std::string(section));
    }
    return static_cast<std::uint32_t>(index);
}

Item Item::element_of(std::string_view section) const
{
    const std::size_t index = index_in(section);
    return {root_->find(section)->at(index), *root_};
}

double Item::number() const
{
    if (!value_->is_number()) {
        fail("must be a number");
    }
    return value_->get<double>();
}

std::uint64_t Item::whole() const
{
    const double value = number();
    if (value < 0 || value > std::numeric_limits<std::uint32_t>::max() ||
        value != std::trunc(value)) {
        fail("must be a whole number from 0 to 4294967295");
    }
    return static_cast<std::uint64_t>(value);
}

std::string_view Item::text() const
{
    if (!value_->is_string()) {
        fail("must be text");
    }
    return value_->get_ref<const std::string&>();
}

std::uint64_t Item::whole_or(std::string_view key, std::uint64_t fallback) const
{
    const auto member = find(key);
    return member ? member->whole() : fallback;
}

std::string_view Item::text_or(std::string_view key, std::string_view fallback) const
{
    const auto member = find(key);
    return member ? member->text() : fallback;
}

bool Item::flag_or(std::string_view key, bool fallback) const
{
    const auto member = find(key);
    if (member && !member->value_->is_boolean()) {
        member->fail("must be true or false");
    }
    return member ? member->value_->get<bool>() : fallback;
}

Eigen::VectorXd Item::numbers_or(std::string_view key, Eigen::VectorXd fallback) const
{
    if (const auto member = find(key)) {
        const std::vector<Item> items = list(key);
        if (std::ssize(items) != fallback.size()) {
            member->fail("must hold " + std::to_string(fallback.size()) + " numbers");
        }
        for (Eigen::Index i = 0; i < fallback.size(); ++i) {
            fallback[i] = items[i].number();
        }
    }
    return fallback;
}

void Item::fail(const std::string& problem) const
{
    const std::string place = place_of(*value_, *root_).value_or("");
    throw Error((place.empty() ? "its JSON " : "`" + place.substr(1) + "` ") + problem);
}

std::string excerpt(std::string_view text)
{
    constexpr std::size_t length = 200;
    return "\"" + std::string(text.substr(0, length)) + (text.size() > length ? "...\"" : "\"");
}

} // namespace atrium::importers::gltf
