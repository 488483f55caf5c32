#pragma once

#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <limits>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <atrium/export.hpp>
#include <atrium/math.hpp>

namespace atrium {

/// The numbers that a reader accepts, ends included. By default, all that fit a float.
struct Range {
    double min = std::numeric_limits<float>::lowest();
    double max = std::numeric_limits<float>::max();
};

/// A piece of a configuration, scene, request or answer: what YAML and JSON have in common. It
/// knows where it was written, so every reader throws an Error that names file, line and key.
class ATRIUM_API Value {
public:
    enum class Kind : std::uint8_t { null, boolean, number, text, list, map };

    Value() = default;
    Value(bool truth) : kind_(Kind::boolean), number_(truth ? 1 : 0) {}
    template <class Number>
        requires std::is_arithmetic_v<Number>
    Value(Number number) : kind_(Kind::number), number_(static_cast<double>(number))
    {
    }
    Value(std::string text) : kind_(Kind::text), text_(std::move(text)) {}
    Value(const char* text) : Value(std::string(text)) {}
    Value(const Vec3& vector);

    [[nodiscard]] static Value list(std::vector<Value> items = {});
    [[nodiscard]] static Value
    map(std::initializer_list<std::pair<std::string_view, Value>> entries = {});

    /// Reads one YAML document, with its aliases and merge keys. Errors call it `source`.
    [[nodiscard]] static Value parse(std::string_view yaml, std::string source);
    [[nodiscard]] static Value load(const std::filesystem::path& yaml_file);

    [[nodiscard]] Kind kind() const { return kind_; }
    [[nodiscard]] bool is_null() const { return kind_ == Kind::null; }
    /// The key that this value, or the list that holds it, has in its map.
    [[nodiscard]] const std::string& key() const { return key_; }

    [[nodiscard]] bool boolean() const;
    [[nodiscard]] double number(Range range = {}) const;
    [[nodiscard]] std::int64_t integer(Range range) const;
    /// A number or boolean in a YAML file reads as it was written, so `name: 007` is "007".
    [[nodiscard]] const std::string& text() const;
    /// The index of this text among `choices`.
    [[nodiscard]] std::size_t choice(std::initializer_list<std::string_view> choices) const;
    /// A list of three numbers.
    [[nodiscard]] Vec3 vec3(Range range = {-max_coordinate, max_coordinate}) const;
    /// A path, taken from the folder of the file that holds this value.
    [[nodiscard]] std::filesystem::path path() const;
    /// A list's items. Null reads as an empty list.
    [[nodiscard]] std::span<const Value> items() const;
    /// A map's values in their written order, each with its key(). Null reads as an empty map.
    [[nodiscard]] std::span<const Value> entries() const;
    [[nodiscard]] const Value* find(std::string_view key) const;

    /// Appends to a list.
    void push(Value item);
    /// Makes `value` a map's last entry, in place of any with that key.
    void set(std::string_view key, Value value);
    /// A map's entry, added as null if it is missing.
    Value& operator[](std::string_view key);

    /// Whether they say the same, wherever they were written. The order of a map's keys counts.
    [[nodiscard]] bool operator==(const Value& other) const;

    /// Throws an Error that reads "file:line: key: problem".
    [[noreturn]] void fail(std::string_view problem) const;

private:
    friend class YamlReader;

    void expect(Kind wanted) const;
    void set_key(std::string_view key);

    Kind kind_ = Kind::null;
    bool from_file_ = false;
    int line_ = 0;
    double number_ = 0;
    std::string text_;
    std::string key_;
    std::vector<Value> children_;
    std::shared_ptr<const std::string> source_;
};

} // namespace atrium
