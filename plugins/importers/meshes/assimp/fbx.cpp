// Reads an FBX file's axes and unit, and which of its models are shown. Assimp reports neither LOD
// groups nor visibility, and whether it applies the axes depends on its version.
//
// Both forms of FBX are a tree of records, each with a name and a list of values. The models are
// records under Objects, and the records under Connections join them into a tree of their own.

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cstdlib>
#include <map>

#include <atrium/error.hpp>

#include "bytes.hpp"
#include "formats.hpp"

namespace atrium::importers {
namespace {

constexpr std::string_view binary_fbx_magic = "Kaydara FBX Binary";

struct FbxRecord {
    std::string_view name;
    /// Numbers are kept as text.
    std::vector<std::string> values{};
    std::vector<FbxRecord> children{};

    /// Returns an empty record if there is none.
    [[nodiscard]] const FbxRecord& child(std::string_view wanted) const
    {
        static const FbxRecord none{};
        const auto found = std::ranges::find(children, wanted, &FbxRecord::name);
        return found == children.end() ? none : *found;
    }

    /// A property's values are its name, two types, its flags and its number.
    [[nodiscard]] double property(std::string_view wanted, double otherwise) const
    {
        for (const FbxRecord& entry : child("Properties70").children) {
            if (entry.values.size() > 4 && entry.values[0] == wanted) {
                return std::strtod(entry.values[4].c_str(), nullptr);
            }
        }
        return otherwise;
    }
};

/// Reads records up to the brace that closes `parent`, or to the end of the text for the root.
void read_text_records(std::string_view& text, FbxRecord& parent, int depth)
{
    check_limit(depth, max_nesting, "levels of nested records");
    const auto take = [&](std::size_t count) {
        const std::string_view taken = text.substr(0, count);
        text.remove_prefix(taken.size());
        return taken;
    };
    while (take(text.find_first_not_of(" \t\r\n,:")), !text.empty() && text.front() != '}') {
        if (text.front() == ';') {
            take(text.find_first_of("\r\n"));
        } else if (text.front() == '{' && !parent.children.empty()) {
            take(1);
            read_text_records(text, parent.children.back(), depth + 1);
        } else if (text.starts_with("a:")) {
            take(text.find('}')); // The numbers of an array.
        } else {
            const bool quoted = text.front() == '"';
            take(quoted ? 1 : 0);
            const std::string_view word =
                take(quoted ? text.find('"') : text.find_first_of(" \t\r\n,:;{}", 1));
            take(quoted ? 1 : text.find_first_not_of(" \t"));
            if (!quoted && text.starts_with(':')) {
                parent.children.push_back({word});
            } else if (!parent.children.empty()) {
                parent.children.back().values.emplace_back(word);
            }
        }
    }
    if (take(1).empty() && depth > 0) {
        throw Error("it is cut off: its record " + std::string(parent.name) + " does not end");
    }
}

std::uint64_t take_little_endian(ByteReader& reader, bool wide)
{
    const std::uint64_t low = reader.little_endian_32();
    return wide ? low | std::uint64_t{reader.little_endian_32()} << 32U : low;
}

std::string text_of_number(double number)
{
    std::array<char, 32> digits{};
    return {digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr};
}

/// Returns the values up to the first of a type that is of no use here, such as an array.
std::vector<std::string> read_binary_values(ByteReader reader)
{
    std::vector<std::string> values;
    while (!reader.done()) {
        switch (reader.byte()) {
        case 'S':
            values.emplace_back(reader.take(reader.little_endian_32()));
            break;
        case 'I':
            values.push_back(std::to_string(static_cast<std::int32_t>(reader.little_endian_32())));
            break;
        case 'L':
            values.push_back(std::to_string(take_little_endian(reader, true)));
            break;
        case 'F':
            values.push_back(text_of_number(std::bit_cast<float>(reader.little_endian_32())));
            break;
        case 'D':
            values.push_back(
                text_of_number(std::bit_cast<double>(take_little_endian(reader, true))));
            break;
        default:
            return values;
        }
    }
    return values;
}

/// Reads the records from the offset `start` to the end of `bytes`, or to one that is all zeros. A
/// record's header holds the offset of its end, the count and the size of its values, and its name.
void read_binary_records(std::string_view bytes, std::size_t start, bool wide, FbxRecord& parent,
                         int depth)
{
    check_limit(depth, max_nesting, "levels of nested records");
    while (start < bytes.size()) {
        ByteReader reader(bytes.substr(start));
        const std::uint64_t end = take_little_endian(reader, wide);
        if (end == 0) {
            return;
        }
        if (end <= start || end > bytes.size()) {
            throw Error("it is cut off or damaged: a record ends outside it");
        }
        take_little_endian(reader, wide);
        const std::uint64_t size = take_little_endian(reader, wide);
        const std::string_view name = reader.take(reader.byte());
        const std::string_view values = reader.take(size);
        parent.children.push_back({name, read_binary_values(ByteReader(values))});
        read_binary_records(bytes.substr(0, end), values.data() - bytes.data() + size, wide,
                            parent.children.back(), depth + 1);
        start = end;
    }
}

FbxRecord read_fbx_records(std::string_view bytes)
{
    FbxRecord root{};
    if (bytes.starts_with(binary_fbx_magic)) {
        constexpr std::size_t version_offset = 23;
        constexpr std::uint32_t first_wide_version = 7500;
        ByteReader header(bytes);
        header.take(version_offset);
        const bool wide = header.little_endian_32() >= first_wide_version;
        read_binary_records(bytes, version_offset + 4, wide, root, 0);
    } else {
        read_text_records(bytes, root, 0);
    }
    return root;
}

/// The settings say which of the file's axes point right, up and to the front, and give its unit in
/// centimetres. Axes that contradict each other are left as they are.
Eigen::Affine3d fbx_to_world(const FbxRecord& settings)
{
    Eigen::Matrix3d axes = Eigen::Matrix3d::Zero();
    int row = 0;
    for (const std::string name : {"CoordAxis", "UpAxis", "FrontAxis"}) {
        if (const double axis = settings.property(name, row); axis >= 0 && axis <= 2) {
            axes(row, static_cast<int>(axis)) = settings.property(name + "Sign", 1) < 0 ? -1 : 1;
        }
        ++row;
    }
    Eigen::Affine3d to_world = Eigen::Affine3d::Identity();
    if (axes.determinant() != 0) {
        to_world.linear() = axes;
    }
    return to_world.scale(settings.property("UnitScaleFactor", 1) / 100);
}

class FbxModels {
public:
    explicit FbxModels(const FbxRecord& root)
    {
        // A model's values are its id, its name and its kind.
        std::map<std::string, const FbxRecord*> models;
        for (const FbxRecord& object : root.child("Objects").children) {
            if (object.name == "Model" && object.values.size() >= 3) {
                models[object.values[0]] = &object;
            }
        }
        for (const FbxRecord& link : root.child("Connections").children) {
            const std::vector<std::string>& ends = link.values;
            if (ends.size() >= 3 && ends[0] == "OO" && models.contains(ends[1])) {
                children_[ends[2]].push_back(models[ends[1]]);
            }
        }
    }

    [[nodiscard]] std::vector<bool> shown()
    {
        std::vector<bool> flags;
        add_children("0", {}, flags);
        return flags;
    }

private:
    struct Parent {
        bool is_lod_group = false;
        bool is_visible = true;
        /// Whether it is, or lies in, any level of detail but the finest.
        bool is_coarse = false;
    };

    void add_children(const std::string& id, const Parent& parent, std::vector<bool>& flags)
    {
        bool is_first = true;
        for (const FbxRecord* model : children_[id]) {
            // A level's own visibility only tells which level was on show when the file was saved.
            const bool is_visible =
                (parent.is_lod_group || model->property("Visibility", 1) != 0) &&
                (parent.is_visible || model->property("Visibility Inheritance", 1) == 0);
            const bool is_coarse = parent.is_coarse || (parent.is_lod_group && !is_first);
            flags.push_back(is_visible && !is_coarse &&
                            (parent.is_lod_group || model->property("Show", 1) != 0));
            add_children(model->values[0], {model->values[2] == "LodGroup", is_visible, is_coarse},
                         flags);
            is_first = false;
        }
    }

    std::map<std::string, std::vector<const FbxRecord*>> children_;
};

} // namespace

FbxOutline read_fbx_outline(std::string_view bytes)
{
    const FbxRecord root = read_fbx_records(bytes);
    return {fbx_to_world(root.child("GlobalSettings")), FbxModels(root).shown()};
}

} // namespace atrium::importers
