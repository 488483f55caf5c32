#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <atrium/world.hpp>

namespace atrium::importers {

/// Changes ASCII letters only, whatever the locale.
[[nodiscard]] std::string lower_case(std::string_view text);

/// Turns the names that a file gives its surfaces into a world's materials.
class Surfaces {
public:
    /// `patterns` is a `surfaces` map, or null. It must outlive this.
    Surfaces(const World& world, const Value* patterns);

    /// By the first pattern that matches, else by the name's words, else object_material.
    /// Nothing if such faces are to be dropped.
    [[nodiscard]] std::optional<MaterialId> material_for(std::string_view name);

    /// The patterns that have decided nothing so far, which are probably mistakes.
    [[nodiscard]] std::vector<std::string> unused_patterns() const;

private:
    struct Rule {
        const Value* written;
        std::string pattern;
        std::optional<MaterialId> material;
        bool used = false;
    };

    [[nodiscard]] MaterialId guess(std::string_view name) const;

    const World* world_;
    std::vector<Rule> rules_;
};

} // namespace atrium::importers
