#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <Eigen/Core>
#include <nlohmann/json_fwd.hpp>

namespace atrium::importers::gltf {

/// A value in a glTF file's JSON. Each getter throws if the value is of another kind, and the
/// error gives its place, such as `nodes[3].mesh`. A member that is null counts as missing.
class Item {
public:
    /// `document` must outlive this and every item that comes from it.
    explicit Item(const nlohmann::json& document) : value_(&document), root_(&document) {}

    [[nodiscard]] std::optional<Item> find(std::string_view key) const;
    /// Throws if the member is missing.
    [[nodiscard]] Item at(std::string_view key) const;
    [[nodiscard]] std::optional<Item> extension(std::string_view name) const;
    /// The elements of a member, or none if it is missing.
    [[nodiscard]] std::vector<Item> list(std::string_view key) const;

    /// Checks that this is an index into the top-level array `section`, and returns it.
    [[nodiscard]] std::uint32_t index_in(std::string_view section) const;
    /// The element of `section` that this is the index of.
    [[nodiscard]] Item element_of(std::string_view section) const;

    [[nodiscard]] double number() const;
    /// From 0 to 2³² − 1, so the product of two fits in 64 bits.
    [[nodiscard]] std::uint64_t whole() const;
    [[nodiscard]] std::string_view text() const;

    [[nodiscard]] std::uint64_t whole_or(std::string_view key, std::uint64_t fallback) const;
    [[nodiscard]] std::string_view text_or(std::string_view key, std::string_view fallback) const;
    [[nodiscard]] bool flag_or(std::string_view key, bool fallback) const;
    /// The member must hold as many numbers as `fallback` does.
    [[nodiscard]] Eigen::VectorXd numbers_or(std::string_view key, Eigen::VectorXd fallback) const;

    /// Throws an Error that reads "`PLACE` PROBLEM".
    [[noreturn]] void fail(const std::string& problem) const;

private:
    Item(const nlohmann::json& value, const nlohmann::json& root) : value_(&value), root_(&root) {}

    const nlohmann::json* value_;
    const nlohmann::json* root_;
};

/// Text from a file, in quotes and cut to a length that suits an error.
[[nodiscard]] std::string excerpt(std::string_view text);

} // namespace atrium::importers::gltf
