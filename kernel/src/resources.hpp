#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace atrium {

/// Named, immutable values whose types the kernel does not know, numbered within each type.
class Resources {
public:
    /// Adds a resource, or replaces the one of that name, and returns its id.
    std::size_t define(std::string_view type, std::string_view name,
                       std::shared_ptr<const void> resource);

    [[nodiscard]] std::span<const std::string> names(std::string_view type) const;
    /// Looks a name up, whatever its case.
    [[nodiscard]] std::optional<std::size_t> id_of(std::string_view type,
                                                   std::string_view name) const;
    [[nodiscard]] const void* at(std::string_view type, std::size_t id) const;
    [[nodiscard]] std::uint64_t version() const { return version_; }

private:
    struct Table {
        std::string type;
        std::vector<std::string> names{};
        std::vector<std::shared_ptr<const void>> values{};
        /// Indices into `names` and `values`, by the name in lower case.
        std::unordered_map<std::string, std::size_t> ids{};
    };

    [[nodiscard]] const Table* table(std::string_view type) const;

    std::vector<Table> tables_;
    std::uint64_t version_ = 0;
};

} // namespace atrium
