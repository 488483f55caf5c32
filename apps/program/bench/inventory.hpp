#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include <atrium/world.hpp>

namespace atrium::bench {

using Names = std::vector<std::string>;

/// The structures that a configuration can reach, and the queries that its worlds know by name.
struct Inventory {
    struct Structure {
        std::set<std::string> offers{};
        std::set<std::string> native{};
        /// Set if it finds rooms in two dimensions, at this height.
        std::optional<float> plan_height{};
    };
    struct Query {
        /// The bindable queries that answer it: itself, unless it is composed.
        std::set<std::string> answered_by{};
        /// Empty unless it has a store of its own.
        std::string store{};
        /// Empty if it is unbound or composed.
        std::string structure{};
    };

    std::map<std::string, Structure> structures;
    std::map<std::string, Query> queries;

    [[nodiscard]] static Inventory of(const Value& config);

    [[nodiscard]] bool can_answer(const std::string& structure, const std::string& query) const;
    /// The stores that a query needs. Its optional dependencies do not count.
    [[nodiscard]] std::set<std::string> stores_of(const std::string& query) const;
    /// Whether it is one of the rooms' queries, or asks one.
    [[nodiscard]] bool asks_for_rooms(const std::string& query) const;
    /// Whether it would find the configured sort of rooms: those of a plan at the same height and
    /// by the same method, or else those in three dimensions.
    [[nodiscard]] bool keeps_rooms(const std::string& structure) const;
};

} // namespace atrium::bench
