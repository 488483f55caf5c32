#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <atrium/internal/lower_case.hpp>
#include <atrium/world.hpp>

namespace atrium::importers {

/// Returns valid UTF-8. Each byte that is not part of a UTF-8 character is read as Latin-1, as
/// older exporters write it.
[[nodiscard]] std::string as_utf8(std::string_view bytes);

/// Matches a glob pattern, in which `*` stands for any run of characters and `?` for one.
[[nodiscard]] bool matches(std::string_view pattern, std::string_view text);
/// Matches any of several glob patterns, which are separated by spaces.
[[nodiscard]] bool matches_any(std::string_view patterns, std::string_view text);

/// Looks up a material that a user has named. Returns nothing for `none`, and throws if it is
/// unknown.
[[nodiscard]] std::optional<MaterialId> material_or_none(const World& world, const Value& name);

/// Turns the names that a file gives its surfaces into a world's materials.
class SurfaceRules {
public:
    /// One entry of a `surfaces` map.
    struct Rule {
        const Value* written;
        /// In lower case, and without the `=` that makes its wildcards plain text.
        std::string pattern;
        bool has_wildcards;
        /// It is empty for `none`, which drops the faces.
        std::optional<MaterialId> material;
        bool used = false;
    };
    /// Which rules may match: all of them, or only those without wildcards.
    enum class Patterns : std::uint8_t { all, literal };

    /// `patterns` is a `surfaces` map, or null. It must outlive this.
    SurfaceRules(const World& world, const Value* patterns);

    /// Applies the first rule that matches, or else guesses. Returns nothing if such faces are to
    /// be dropped.
    [[nodiscard]] std::optional<MaterialId> material_for(std::string_view name);

    /// Returns the first rule that matches any of the names, or null, and marks it as used.
    [[nodiscard]] const Rule* rule_for(std::span<const std::string> names,
                                       Patterns which = Patterns::all);
    /// Guesses a material from the words in a name. Returns object_material if none suggests one.
    [[nodiscard]] MaterialId guess(std::string_view name) const;
    /// Guesses from several names of one surface, of which the earlier count for more.
    [[nodiscard]] MaterialId guess(std::span<const std::string> names) const;
    /// Returns the world's material of this name, if it has one.
    [[nodiscard]] std::optional<MaterialId> material_named(std::string_view name) const;

    /// The patterns that have decided nothing so far, which are probably mistakes.
    [[nodiscard]] std::vector<std::string> unused_patterns() const;

private:
    const World* world_;
    std::vector<Rule> rules_;
};

} // namespace atrium::importers
