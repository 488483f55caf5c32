#include "surfaces.hpp"

#include <algorithm>
#include <array>

#include <atrium/material.hpp>

namespace atrium::importers {
namespace {

struct MaterialKeywords {
    std::string_view material;
    /// These count even at either end of a longer word, as in "brickwall" and "Stahlbeton".
    std::string_view stems;
    /// These count only as whole words, since "cloak" is no oak.
    std::string_view words;
};

// German is here because so many building models are written in it.
constexpr auto material_keywords = std::to_array<MaterialKeywords>({
    {"concrete", "concrete beton", "cement asphalt tarmac screed estrich"},
    {"brick", "brick ziegel", "masonry mauerwerk klinker"},
    {"stone", "stone marble granite marmor", "rock cobble slate basalt granit stein"},
    {"plaster", "plaster gypsum", "drywall stucco sheetrock putz gips"},
    {"glass", "glass", "glazing window mirror glas fenster"},
    {"wood_floor", "parquet parkett floorboard", ""},
    {"wood", "wood holz",
     "timber plank log oak pine birch spruce beech maple walnut mahogany teak cedar acacia bamboo "
     "crate kiefer eiche buche fichte"},
    {"metal", "metal steel stahl",
     "iron aluminium aluminum copper brass bronze chrome zinc chrom kupfer"},
    {"tile", "ceramic fliese", "tile tiled porcelain terracotta"},
    {"carpet", "carpet teppich", "rug wool"},
    {"curtain", "curtain", "drape fabric cloth textile velvet vorhang"},
    {"soil", "", "soil dirt earth mud sand gravel erde"},
    {"grass", "grass", "lawn turf moss rasen"},
    {"water", "water wasser", ""},
});

bool is_upper(char letter)
{
    return letter >= 'A' && letter <= 'Z';
}

bool is_lower(char letter)
{
    return letter >= 'a' && letter <= 'z';
}

/// "OldOak_planks.001" has the words old, oak and planks.
std::vector<std::string> words_of(std::string_view name)
{
    std::vector<std::string> words;
    char previous = ' ';
    for (const char letter : name) {
        if (is_upper(letter) || is_lower(letter)) {
            const bool continues = is_upper(previous) || (is_lower(previous) && is_lower(letter));
            if (!continues) {
                words.emplace_back();
            }
            words.back() += lower_case({&letter, 1});
        }
        previous = letter;
    }
    return words;
}

/// Returns the material that a word suggests, or an empty view.
std::string_view material_of_word(const std::string& word)
{
    for (const MaterialKeywords& keywords : material_keywords) {
        for (const std::string& stem : words_of(keywords.stems)) {
            if (word.starts_with(stem) || word.ends_with(stem) || word.ends_with(stem + "s")) {
                return keywords.material;
            }
        }
        for (const std::string& whole : words_of(keywords.words)) {
            if (word == whole || word == whole + "s") {
                return keywords.material;
            }
        }
    }
    return {};
}

} // namespace

bool matches(std::string_view pattern, std::string_view text)
{
    std::size_t next = 0;
    std::size_t star = std::string_view::npos;
    std::size_t after_star = 0;
    for (std::size_t at = 0; at < text.size();) {
        if (next < pattern.size() && pattern[next] == '*') {
            star = next++;
            after_star = at;
        } else if (next < pattern.size() && (pattern[next] == '?' || pattern[next] == text[at])) {
            ++next;
            ++at;
        } else if (star != std::string_view::npos) {
            next = star + 1;
            at = ++after_star;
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
        rules_.push_back({&entry, lower_case(entry.key()), material_or_none(world, entry)});
    }
}

std::optional<MaterialId> SurfaceRules::material_for(std::string_view name)
{
    const Rule* rule = rule_for(std::array{std::string(name)});
    return rule != nullptr ? rule->material : guess(name);
}

const SurfaceRules::Rule* SurfaceRules::rule_for(std::span<const std::string> names, Patterns which)
{
    for (Rule& rule : rules_) {
        if (which == Patterns::literal && rule.pattern.find_first_of("*?") != std::string::npos) {
            continue;
        }
        if (std::ranges::any_of(names, [&](const std::string& name) {
                return matches(rule.pattern, lower_case(name));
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
        if (!rule.used && rule.pattern != "*") {
            unused.push_back(rule.written->key());
        }
    }
    return unused;
}

MaterialId SurfaceRules::guess(std::string_view name) const
{
    const std::vector<std::string> words = words_of(name);
    std::string joined;
    for (const std::string& word : words) {
        joined += (joined.empty() ? "" : "_") + word;
    }
    std::vector<std::string_view> candidates{name, joined};
    for (const std::string& word : words) {
        candidates.push_back(material_of_word(word));
    }
    for (const std::string_view candidate : candidates) {
        const auto found = candidate.empty() ? std::nullopt : material_named(candidate);
        // A face of air would vanish from every query, which is too much to do on a guess.
        if (found && *found != air_material) {
            return *found;
        }
    }
    return object_material;
}

} // namespace atrium::importers
