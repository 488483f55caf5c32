#include <scene/yaml.hpp>

#include <algorithm>
#include <cctype>

#include <atrium/error.hpp>
#include <scene/json.hpp>

namespace atrium::scene {
namespace {

/// Quotes the text unless it is plain words that YAML would not read as a number or a boolean.
std::string yaml_text(const std::string& text)
{
    const auto is_plain = [](unsigned char letter) {
        return std::isalnum(letter) != 0 ||
               std::string_view("_./- ").find(letter) != std::string::npos;
    };
    const bool is_words = !text.empty() && std::isalpha(static_cast<unsigned char>(text[0])) != 0 &&
                          std::ranges::all_of(text, is_plain);
    return is_words && Value::parse(text, "") == Value(text) ? text : to_json(text);
}

/// A number or boolean from a file keeps its spelling, since `007` may be a name.
std::string yaml_scalar(const Value& value)
{
    try {
        return value.text();
    } catch (const Error&) {
        return to_json(value);
    }
}

bool is_list_of_maps(const Value& value)
{
    return value.kind() == Value::Kind::list && !value.items().empty() &&
           value.items().front().kind() == Value::Kind::map;
}

} // namespace

std::string to_flow_yaml(const Value& value)
{
    if (value.kind() == Value::Kind::text) {
        return yaml_text(value.text());
    }
    const bool is_map = value.kind() == Value::Kind::map;
    if (!is_map && value.kind() != Value::Kind::list) {
        return yaml_scalar(value);
    }
    std::string inner;
    const auto append = [&](const Value& each) {
        inner += inner.empty() ? "" : ", ";
        inner += is_map ? yaml_text(each.key()) + ": " : "";
        inner += to_flow_yaml(each);
    };
    if (is_map) {
        std::ranges::for_each(value.entries(), append);
    } else {
        std::ranges::for_each(value.items(), append);
    }
    return is_map ? '{' + inner + '}' : '[' + inner + ']';
}

std::string to_yaml(const Value& map, std::size_t indent)
{
    std::string lines;
    for (const Value& entry : map.entries()) {
        lines += std::string(indent, ' ') + yaml_text(entry.key()) + ':';
        if (entry.kind() == Value::Kind::map && !entry.entries().empty()) {
            lines += '\n' + to_yaml(entry, indent + 2);
        } else if (is_list_of_maps(entry)) {
            for (const Value& item : entry.items()) {
                lines += '\n' + std::string(indent, ' ') + "  - " + to_flow_yaml(item);
            }
            lines += '\n';
        } else {
            lines += ' ' + to_flow_yaml(entry) + '\n';
        }
    }
    return lines;
}

} // namespace atrium::scene
