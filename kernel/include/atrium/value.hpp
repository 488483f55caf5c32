#pragma once

/// @file
/// Value, the tree of maps, lists and scalars that holds configurations, scenes and requests.

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <iterator>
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
    double min = std::numeric_limits<float>::lowest(); ///< The lowest number that is accepted.
    double max = std::numeric_limits<float>::max();    ///< The highest number that is accepted.
};

/// A piece of a configuration, scene, request or answer: what YAML and JSON have in common.
///
/// A value remembers where it was written. Each reader, such as number(), throws an Error that
/// names the file, line and key if the value is not what was asked for. Copies are deep. Any number
/// of threads may read a value that none is changing.
///
/// @code
/// atrium::Value config;
/// config["plugins"]["audio"]["voices"] = 32;
/// config["plugin_path"].push("my_plugins");
/// @endcode
class ATRIUM_API Value {
public:
    /// What a value holds.
    enum class Kind : std::uint8_t {
        null,    ///< Nothing. It reads as an empty list or map, and becomes one when added to.
        boolean, ///< True or false.
        number,  ///< A double.
        text,    ///< UTF-8.
        list,    ///< Values in order.
        map,     ///< Values in order, each under a key of its own.
    };

    class Entries;

    /// Makes a null value.
    Value() = default;
    /// Makes a null value.
    Value(std::nullptr_t) {}
    /// Makes a boolean.
    Value(bool truth) : kind_(Kind::boolean), number_(truth ? 1 : 0) {}
    /// Makes a number.
    template <class Number>
        requires std::is_arithmetic_v<Number>
    Value(Number number) : kind_(Kind::number), number_(static_cast<double>(number))
    {
    }
    /// Makes a text.
    Value(std::string text) : kind_(Kind::text), text_(std::move(text)) {}
    /// Makes a text.
    Value(const char* text) : Value(std::string(text)) {}
    /// Makes a list of three numbers.
    Value(const Vec3& vector);

    /// Makes a copy, whose errors name the same file, line and key.
    Value(const Value& other);
    /// Leaves `other` null. If that is an entry of a map, it stays there under its key.
    Value(Value&& other) noexcept;
    /// Takes the content of `other`, with its file and line. An entry of a map keeps its own key;
    /// any other value takes the key too. Either side may be a part of the other.
    Value& operator=(const Value& other);
    /// Like the copy assignment, but it may leave `other` null.
    Value& operator=(Value&& other); // NOLINT(performance-noexcept-move-constructor): it may copy.
    ~Value();

    /// Makes a list.
    [[nodiscard]] static Value list(std::vector<Value> items = {});
    /// Makes a map, as in `Value::map({{"voices", 32}, {"hrtf", false}})`.
    [[nodiscard]] static Value
    map(std::initializer_list<std::pair<std::string_view, Value>> entries = {});

    /// Reads one YAML document, with its aliases and merge keys. Errors call it `source`.
    [[nodiscard]] static Value parse(std::string_view yaml, std::string source);
    /// Reads a file that holds one YAML or JSON document. Throws if it cannot be read or parsed.
    [[nodiscard]] static Value load(const std::filesystem::path& yaml_file);

    /// What this value holds.
    [[nodiscard]] Kind kind() const { return kind_; }
    /// Whether it holds nothing.
    [[nodiscard]] bool is_null() const { return kind_ == Kind::null; }
    /// The key that this value, or the list that holds it, has in its map. Empty if it has none.
    [[nodiscard]] const std::string& key() const;

    /// Reads true or false.
    [[nodiscard]] bool boolean() const;
    /// Reads a finite number within `range`.
    [[nodiscard]] double number(Range range = {}) const;
    /// Reads a whole number within `range`.
    [[nodiscard]] std::int64_t integer(Range range) const;
    /// Reads a text. A number or boolean from YAML reads as it was written: `name: 007` is "007".
    [[nodiscard]] const std::string& text() const;
    /// Reads a text that is one of `choices`, whatever its case, and returns its index among them.
    [[nodiscard]] std::size_t choice(std::initializer_list<std::string_view> choices) const;
    /// Reads a list of three numbers, each within `range`.
    [[nodiscard]] Vec3 vec3(Range range = {-max_coordinate, max_coordinate}) const;
    /// Reads a path. If the value came from a file, a relative path is taken from that file's
    /// folder, and the result is absolute, so a later change of the working folder does not matter.
    [[nodiscard]] std::filesystem::path path() const;
    /// Reads a list's items. The span lasts until the list is changed.
    [[nodiscard]] std::span<const Value> items() const&;
    /// Name the value first, since a loop over the items of a temporary would outlive it.
    std::span<const Value> items() const&& = delete;
    /// Reads a map's values in their written order, each with its key(). The view lasts until the
    /// map is changed.
    [[nodiscard]] Entries entries() const&;
    /// Name the value first, as for items().
    Entries entries() const&& = delete;
    /// Looks a key up in a map, and returns null if it is missing. The pointer lasts as long as a
    /// reference from operator[] does.
    [[nodiscard]] const Value* find(std::string_view key) const;

    /// Appends to a list.
    void push(Value item);
    /// Makes `value` a map's last entry, in place of any with that key.
    void set(std::string_view key, Value value);
    /// Returns a map's entry, after adding it at the end, as null, if it is missing. The reference
    /// stays valid while other entries are added or set, until the map itself is assigned to or
    /// destroyed.
    Value& operator[](std::string_view key);
    /// Keeps `value[0]` from compiling, since 0 would be taken for a null key. Use items().
    Value& operator[](std::nullptr_t) = delete;

    /// Whether they say the same, wherever they were written. The order of a map's keys counts.
    [[nodiscard]] bool operator==(const Value& other) const;

    /// Throws an Error that reads "file:line: key: problem".
    [[noreturn]] void fail(std::string_view problem) const;

private:
    friend class PluginHost;
    friend class YamlReader;

    /// Where a document came from. All its values share one.
    struct Origin {
        std::string name;
        bool is_file = false;
        /// Relative paths are taken from here.
        std::filesystem::path folder{};
    };

    void expect(Kind wanted) const;
    void set_key(const std::shared_ptr<const std::string>& key) noexcept;
    /// Exchanges everything but the keys.
    void swap_content(Value& other) noexcept;
    /// Appends an entry under the key that `value` has, which must be new to this map.
    Value& append_entry(Value&& value);
    /// Takes relative paths from `folder` in this value and those within it, unless they already
    /// have a folder.
    void anchor_paths(const std::filesystem::path& folder);

    Kind kind_ = Kind::null;
    /// Whether a map owns this very object. If so, the key belongs to the map and never changes.
    bool is_entry_ = false;
    int line_ = 0;
    double number_ = 0;
    std::string text_;
    /// Shared with the items of a list, so that their errors name it too.
    std::shared_ptr<const std::string> key_;
    std::vector<Value> items_;
    /// Each entry is allocated alone, so that `map["new"] = map["old"]` reads no dangling
    /// reference.
    std::vector<std::unique_ptr<Value>> entries_;
    std::shared_ptr<const Origin> origin_;
};

/// A read-only view of a map's entries, in their written order.
class Value::Entries {
public:
    /// A forward iterator over the entries.
    class Iterator {
    public:
        using iterator_category = std::forward_iterator_tag; ///< For std::iterator_traits.
        using value_type = Value;                            ///< For std::iterator_traits.
        using difference_type = std::ptrdiff_t;              ///< For std::iterator_traits.
        using pointer = const Value*;                        ///< For std::iterator_traits.
        using reference = const Value&;                      ///< For std::iterator_traits.

        /// The entry.
        const Value& operator*() const { return **node_; }
        /// The entry.
        const Value* operator->() const { return node_->get(); }
        /// Steps to the next entry.
        Iterator& operator++()
        {
            ++node_;
            return *this;
        }
        /// Steps to the next entry, and returns where it was.
        Iterator operator++(int) { return std::exchange(*this, std::next(*this)); }
        /// Whether both are at the same entry.
        bool operator==(const Iterator& other) const = default;

    private:
        friend class Entries;
        const std::unique_ptr<Value>* node_ = nullptr;
    };

    /// The first entry's place.
    [[nodiscard]] Iterator begin() const { return iterator_at(0); }
    /// The place after the last entry.
    [[nodiscard]] Iterator end() const { return iterator_at(size()); }
    /// The number of entries.
    [[nodiscard]] std::size_t size() const { return nodes_.size(); }
    /// Whether there are none.
    [[nodiscard]] bool empty() const { return nodes_.empty(); }
    /// The entry at `index`, which must be less than size().
    [[nodiscard]] const Value& operator[](std::size_t index) const { return *nodes_[index]; }
    /// The first entry. There must be one.
    [[nodiscard]] const Value& front() const { return *nodes_.front(); }
    /// The last entry. There must be one.
    [[nodiscard]] const Value& back() const { return *nodes_.back(); }

private:
    friend class Value;

    explicit Entries(std::span<const std::unique_ptr<Value>> nodes) : nodes_(nodes) {}

    [[nodiscard]] Iterator iterator_at(std::size_t index) const
    {
        Iterator iterator;
        iterator.node_ = nodes_.data() + index;
        return iterator;
    }

    std::span<const std::unique_ptr<Value>> nodes_;
};

} // namespace atrium

/// @cond
// Iterators point into the map, so `std::ranges::find(map.entries(), ...)` may return one.
template <>
inline constexpr bool std::ranges::enable_borrowed_range<atrium::Value::Entries> = true;
/// @endcond
