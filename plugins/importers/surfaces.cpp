#include "surfaces.hpp"

#include <algorithm>
#include <array>

#include <atrium/material.hpp>

#include "material_words.hpp"

namespace atrium::importers {
namespace {

/// The number of bytes in the UTF-8 character that the text starts with, or 0 if it is none.
std::size_t character_size(std::string_view text)
{
    const auto byte = [&](std::size_t at) -> int { return static_cast<unsigned char>(text[at]); };
    const int lead = byte(0);
    if (lead < 0x80) {
        return 1;
    }
    const std::size_t size = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
    if (lead < 0xC2 || lead > 0xF4 || size > text.size()) {
        return 0;
    }
    // The second byte's range rules out overlong forms, surrogates and what lies beyond U+10FFFF.
    const int least = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
    const int most = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
    bool valid = byte(1) >= least && byte(1) <= most;
    for (std::size_t at = 2; at < size; ++at) {
        valid = valid && byte(at) >= 0x80 && byte(at) <= 0xBF;
    }
    return valid ? size : 0;
}

} // namespace

std::string as_utf8(std::string_view bytes)
{
    std::string text;
    while (!bytes.empty()) {
        const std::size_t size = character_size(bytes);
        text += bytes.substr(0, size);
        if (size == 0) {
            const auto code = static_cast<unsigned char>(bytes.front());
            text += static_cast<char>(0xC0U | code >> 6U);
            text += static_cast<char>(0x80U | (code & 0x3FU));
        }
        bytes.remove_prefix(std::max<std::size_t>(size, 1));
    }
    return text;
}

bool matches(std::string_view pattern, std::string_view text)
{
    const auto after = [text](std::size_t at) {
        return at + std::max<std::size_t>(character_size(text.substr(at)), 1);
    };
    std::size_t next = 0;
    std::size_t star = std::string_view::npos;
    std::size_t after_star = 0;
    for (std::size_t at = 0; at < text.size();) {
        if (next < pattern.size() && pattern[next] == '*') {
            star = next++;
            after_star = at;
        } else if (next < pattern.size() && (pattern[next] == '?' || pattern[next] == text[at])) {
            at = pattern[next++] == '?' ? after(at) : at + 1;
        } else if (star != std::string_view::npos) {
            next = star + 1;
            at = after_star = after(after_star);
        } else {
            return false;
        }
    }
    return pattern.find_first_not_of('*', next) == std::string_view::npos;
}

bool matches_any(std::string_view patterns, std::string_view text)
{
    for (std::size_t start = 0; start < patterns.size();) {
        const std::size_t end = std::min(patterns.find(' ', start), patterns.size());
        if (matches(patterns.substr(start, end - start), text)) {
            return true;
        }
        start = end + 1;
    }
    return false;
}

std::optional<MaterialId> material_or_none(const World& world, const Value& name)
{
    const std::string& text = name.text();
    try {
        return lower_case(text) == "none" ? std::nullopt : std::optional(world.material_id(text));
    } catch (const Error& error) {
        name.fail(error.what());
    }
}

SurfaceRules::SurfaceRules(const World& world, const Value* patterns) : world_(&world)
{
    if (patterns == nullptr) {
        return;
    }
    for (const Value& entry : patterns->entries()) {
        const std::string key = lower_case(as_utf8(entry.key()));
        const bool is_exact = key.starts_with('=');
        rules_.push_back({&entry, key.substr(is_exact ? 1 : 0),
                          !is_exact && key.find_first_of("*?") != std::string::npos,
                          material_or_none(world, entry)});
    }
}

std::optional<MaterialId> SurfaceRules::material_for(std::string_view name)
{
    const Rule* rule = rule_for(std::array{std::string(name)});
    return rule != nullptr ? rule->material : guess(name);
}

const SurfaceRules::Rule* SurfaceRules::rule_for(std::span<const std::string> names, Patterns which)
{
    std::vector<std::string> lowered;
    lowered.reserve(names.size());
    for (const std::string& name : names) {
        lowered.push_back(lower_case(as_utf8(name)));
    }
    for (Rule& rule : rules_) {
        if (which == Patterns::literal && rule.has_wildcards) {
            continue;
        }
        if (std::ranges::any_of(lowered, [&](const std::string& name) {
                return rule.has_wildcards ? matches(rule.pattern, name) : rule.pattern == name;
            })) {
            rule.used = true;
            return &rule;
        }
    }
    return nullptr;
}

std::optional<MaterialId> SurfaceRules::material_named(std::string_view name) const
{
    try {
        return world_->material_id(name);
    } catch (const Error&) {
        return std::nullopt;
    }
}

std::vector<std::string> SurfaceRules::unused_patterns() const
{
    std::vector<std::string> unused;
    for (const Rule& rule : rules_) {
        if (!rule.used && rule.written->key() != "*") {
            unused.push_back(rule.written->key());
        }
    }
    return unused;
}

MaterialId SurfaceRules::guess(std::string_view name) const
{
    return guess(std::array{as_utf8(name)});
}

MaterialId SurfaceRules::guess(std::span<const std::string> names) const
{
    std::vector<std::string> candidates;
    for (const std::string& name : names) {
        const std::vector<std::string> words = words_of(name);
        std::string joined;
        for (const std::string& word : words) {
            joined += (joined.empty() ? "" : "_") + word;
        }
        candidates.push_back(name);
        candidates.push_back(joined);
        candidates.emplace_back(material_of_words(words, WordKind::substance));
    }
    for (const std::string& name : names) {
        candidates.emplace_back(material_of_words(words_of(name), WordKind::thing));
    }
    for (const std::string& candidate : candidates) {
        const auto found = candidate.empty() ? std::nullopt : material_named(candidate);
        // A face of air would vanish from every query, which is too much to do on a guess.
        if (found && *found != air_material) {
            return *found;
        }
    }
    return object_material;
}

} // namespace atrium::importers
