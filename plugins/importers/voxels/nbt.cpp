#include "nbt.hpp"

#include <algorithm>
#include <array>

#include <atrium/error.hpp>

#include "bytes.hpp"

namespace atrium::importers {
namespace {

constexpr std::size_t max_tags = 1U << 20U;
/// Minecraft's own limit. Items in containers nest deeply.
constexpr int max_tag_depth = 512;

class NbtReader {
public:
    explicit NbtReader(std::string_view bytes) : bytes_(bytes) {}

    NbtTag read_root()
    {
        NbtTag root;
        root.type = read_type();
        root.name = read_text();
        read_content(root, 0, true);
        return root;
    }

private:
    using Type = NbtTag::Type;
    /// The sizes in bytes of the types from `end` to `float64`.
    static constexpr std::array<std::uint64_t, 7> fixed_sizes{0, 1, 2, 4, 8, 4, 8};

    Type read_type()
    {
        const std::uint8_t type = bytes_.byte();
        if (type > static_cast<std::uint8_t>(Type::int64s)) {
            throw Error("it is damaged: there is no NBT tag of type " + std::to_string(type));
        }
        return static_cast<Type>(type);
    }

    std::string_view read_text() { return bytes_.take(bytes_.big_endian(2)); }
    std::string_view read_array(std::uint64_t item_size)
    {
        return bytes_.take(item_size * bytes_.big_endian(4));
    }

    void read_content(NbtTag& tag, int depth, bool keep)
    {
        check_limit(depth, max_tag_depth, "levels of nested tags");
        switch (tag.type) {
        case Type::int8:
        case Type::int16:
        case Type::int32:
            tag.number = bytes_.big_endian(fixed_sizes[static_cast<std::size_t>(tag.type)]);
            break;
        case Type::end:
        case Type::int64:
        case Type::float32:
        case Type::float64:
            bytes_.take(fixed_sizes[static_cast<std::size_t>(tag.type)]);
            break;
        case Type::bytes:
            tag.bytes = read_array(1);
            break;
        case Type::int32s:
            read_array(4);
            break;
        case Type::int64s:
            read_array(8);
            break;
        case Type::text:
            read_text();
            break;
        case Type::list:
            skip_list(depth);
            break;
        case Type::compound:
            read_children(tag, depth, keep);
            break;
        }
    }

    void skip_list(int depth)
    {
        NbtTag item;
        item.type = read_type();
        // A list of no items may give a negative count.
        const int count = std::max(0, static_cast<std::int32_t>(bytes_.big_endian(4)));
        if (item.type <= Type::float64) {
            bytes_.take(fixed_sizes[static_cast<std::size_t>(item.type)] * count);
            return;
        }
        for (int i = 0; i < count; ++i) {
            read_content(item, depth + 1, false);
        }
    }

    void read_children(NbtTag& tag, int depth, bool keep)
    {
        for (Type type = read_type(); type != Type::end; type = read_type()) {
            NbtTag child;
            child.type = type;
            child.name = read_text();
            read_content(child, depth + 1, keep);
            if (keep) {
                check_limit(++kept_, max_tags, "tags outside lists");
                tag.children.push_back(std::move(child));
            }
        }
    }

    ByteReader bytes_;
    std::size_t kept_ = 0;
};

} // namespace

const NbtTag* NbtTag::find(std::string_view child) const
{
    const auto found = std::ranges::find(children, child, &NbtTag::name);
    return found != children.end() ? &*found : nullptr;
}

const NbtTag& NbtTag::get(std::string_view child, Type wanted) const
{
    const NbtTag* found = find(child);
    if (found == nullptr || found->type != wanted) {
        throw Error("its tag `" + std::string(child) + "` is " +
                    (found == nullptr ? "missing" : "of the wrong type"));
    }
    return *found;
}

NbtTag read_nbt(std::string_view bytes)
{
    return NbtReader(bytes).read_root();
}

} // namespace atrium::importers
