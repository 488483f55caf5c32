#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <atrium/internal/lower_case.hpp>
#include <atrium/world.hpp>

namespace atrium::importers {

/// `*` stands for any run of characters, and `?` for one.
[[nodiscard]] bool matches(std::string_view pattern, std::string_view text);
/// Spaces part the patterns.
[[nodiscard]] bool matches_any(std::string_view patterns, std::string_view text);

/// A material as a user has written it; nothing for `none`.
[[nodiscard]] std::optional<MaterialId> material_or_none(const World& world, const Value& name);

/// Turns the names that a file gives its surfaces into a world's materials.
class Surfaces {
public:
    struct Rule {
        const Value* written;
        std::string pattern;
        /// Nothing for `none`.
        std::optional<MaterialId> material;
        bool used = false;
    };
    enum class Patterns : std::uint8_t { all, literal };

    /// `patterns` is a `surfaces` map, or null. It must outlive this.
    Surfaces(const World& world, const Value* patterns);

    /// By the first pattern that matches, else by the name's words, else object_material.
    /// Nothing if such faces are to be dropped.
    [[nodiscard]] std::optional<MaterialId> material_for(std::string_view name);

    /// The first rule that matches any of one thing's names, or null.
    [[nodiscard]] const Rule* rule_for(std::span<const std::string> names,
                                       Patterns which = Patterns::all);
    /// By the name's words, else object_material.
    [[nodiscard]] MaterialId guess(std::string_view name) const;
    [[nodiscard]] std::optional<MaterialId> material_named(std::string_view name) const;

    /// The patterns that have decided nothing so far, which are probably mistakes.
    [[nodiscard]] std::vector<std::string> unused_patterns() const;

private:
    const World* world_;
    std::vector<Rule> rules_;
};

} // namespace atrium::importers
