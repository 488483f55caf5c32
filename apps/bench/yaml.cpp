#include "yaml.hpp"

#include <algorithm>
#include <cctype>

#include <scene/json.hpp>

namespace atrium::bench {
namespace {

/// Bare if it is a word that YAML takes for nothing else.
std::string yaml_text(const std::string& text)
{
    const bool is_word = !text.empty() && std::ranges::all_of(text, [](unsigned char letter) {
        return std::isalnum(letter) != 0 || letter == '_';
    });
    return is_word && Value::parse(text, "").kind() == Value::Kind::text ? text
                                                                         : scene::to_json(text);
}

} // namespace

std::string to_yaml(const Value& map, std::size_t indent)
{
    std::string lines;
    for (const Value& entry : map.entries()) {
        lines += std::string(indent, ' ') + yaml_text(entry.key()) + ':';
        if (entry.kind() == Value::Kind::map && !entry.entries().empty()) {
            lines += '\n' + to_yaml(entry, indent + 2);
        } else {
            const bool is_text = entry.kind() == Value::Kind::text;
            lines += ' ' + (is_text ? yaml_text(entry.text()) : scene::to_json(entry)) + '\n';
        }
    }
    return lines;
}

} // namespace atrium::bench
