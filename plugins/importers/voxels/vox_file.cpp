// Reads MagicaVoxel's .vox format: a list of tagged chunks that hold models, a palette and a scene
// graph. The graph is flattened into instances, whose voxels are turned from Z up to Y up. An
// animation is read as it starts, whether it has key frames or is a PACK of models. The chunks of
// cameras, render settings and notes have no bearing on geometry.

#include <numeric>
#include <set>
#include <sstream>

#include "bytes.hpp"
#include "voxel_objects.hpp"

namespace atrium::importers {
namespace {

/// This counts the nodes of the scene graph, each as often as it is instanced.
constexpr std::size_t max_vox_nodes = 1U << 20U;
constexpr std::size_t vox_colours = 256;

using VoxPoint = Eigen::Matrix<std::int64_t, 3, 1>;
using VoxRotation = Eigen::Matrix<std::int64_t, 3, 3>;
using Dictionary = std::map<std::string_view, std::string_view>;

struct VoxTransform {
    VoxRotation rotation = VoxRotation::Identity();
    VoxPoint translation = VoxPoint::Zero();
};

struct VoxShape {
    VoxPoint size;
    /// Four bytes each: x, y, z and a colour's index.
    std::string_view voxels;
};

/// A transform, a group or a shape.
struct VoxNode {
    bool hidden = false;
    std::optional<std::uint32_t> layer;
    VoxTransform transform;
    std::vector<std::uint32_t> children;
    std::optional<std::uint32_t> shape;
};

struct VoxInstance {
    const VoxShape* shape;
    VoxTransform transform;

    /// Returns the cell of the scene that a voxel lands in. A shape rotates about the lattice point
    /// at or just below its middle. Along an axis that the rotation reverses, a cell's low corner
    /// ends up one further down.
    [[nodiscard]] VoxPoint cell(const VoxPoint& local) const
    {
        return transform.rotation * (local - shape->size / 2) + transform.translation +
               transform.rotation.rowwise().sum().cwiseMin(0);
    }
};

Dictionary read_dictionary(ByteReader& bytes)
{
    Dictionary entries;
    const std::uint32_t count = bytes.little_endian_32();
    check_limit(count, 4096, "attributes on one node");
    for (std::uint32_t i = 0; i < count; ++i) {
        const std::string_view key = bytes.take(bytes.little_endian_32());
        entries[key] = bytes.take(bytes.little_endian_32());
    }
    return entries;
}

template <int Count>
Eigen::Matrix<int, Count, 1> read_attribute_numbers(std::string_view text)
{
    std::istringstream stream{std::string(text)};
    stream.imbue(std::locale::classic());
    Eigen::Matrix<int, Count, 1> numbers;
    for (int& number : numbers) {
        if (!(stream >> number)) {
            throw Error("it is damaged: a node's translation, rotation or frame is not whole");
        }
    }
    return numbers;
}

/// Bits 0 to 3 give the column of the entry in the first two rows, and bits 4 to 6 the rows' signs.
VoxRotation unpack_rotation(unsigned bits)
{
    const unsigned first = bits & 3U;
    const unsigned second = bits >> 2U & 3U;
    if (first == 3 || second == 3 || first == second) {
        throw Error("it is damaged: " + std::to_string(bits) + " stands for no rotation");
    }
    const std::array columns{first, second, 3 - first - second};
    VoxRotation rotation = VoxRotation::Zero();
    for (unsigned row = 0; row < 3; ++row) {
        rotation(row, columns[row]) = (bits >> (4 + row) & 1U) != 0 ? -1 : 1;
    }
    return rotation;
}

/// Calls `read_frame` for each of a node's key frames, and returns the value of the earliest.
/// `read_frame` returns a frame's value and its attributes.
template <class Frame>
std::optional<Frame> earliest_frame(ByteReader& content,
                                    FunctionRef<std::pair<Frame, Dictionary>()> read_frame)
{
    std::optional<Frame> earliest;
    int earliest_time = 0;
    for (std::uint32_t count = content.little_endian_32(); count > 0; --count) {
        auto [frame, attributes] = read_frame();
        const int time =
            attributes.contains("_f") ? read_attribute_numbers<1>(attributes["_f"])[0] : 0;
        if (!earliest || time < earliest_time) {
            earliest = frame;
            earliest_time = time;
        }
    }
    return earliest;
}

VoxTransform transform_of_frame(Dictionary& frame)
{
    VoxTransform transform;
    if (frame.contains("_r")) {
        transform.rotation = unpack_rotation(read_attribute_numbers<1>(frame["_r"])[0]);
    }
    if (frame.contains("_t")) {
        transform.translation = read_attribute_numbers<3>(frame["_t"]).cast<std::int64_t>();
    }
    return transform;
}

/// Returns the red, green and blue of a colour in a file that has no palette. The first 215 count
/// down through a cube of six levels, and the rest are ramps of red, green, blue and grey.
std::array<unsigned, 3> default_vox_colour(unsigned colour)
{
    if (colour < 216) {
        const unsigned place = 216 - colour;
        return {0x33 * (place / 36), 0x33 * (place / 6 % 6), 0x33 * (place % 6)};
    }
    // The ramps have the multiples of 0x11 that the cube has not.
    const unsigned step = (colour - 216) % 10;
    const unsigned level = 0x11 * (14 - step - step / 2);
    const unsigned ramp = (colour - 216) / 10;
    const auto channel = [&](unsigned index) { return ramp == index || ramp == 3 ? level : 0; };
    return {channel(0), channel(1), channel(2)};
}

class VoxFile {
public:
    explicit VoxFile(std::string_view bytes)
    {
        if (!bytes.starts_with("VOX ")) {
            throw Error("it is not a MagicaVoxel file, which starts with \"VOX \"");
        }
        std::iota(shown_indices_.begin(), shown_indices_.end(), 0);
        ByteReader file(bytes);
        file.take(8);
        const RawChunk main = next_chunk(file);
        if (main.id != "MAIN") {
            throw Error("it is damaged: it has no MAIN chunk");
        }
        for (ByteReader children(main.children); !children.done();) {
            const RawChunk chunk = next_chunk(children);
            read_chunk(chunk.id, ByteReader(chunk.content));
            read_colour_chunk(chunk.id, chunk.content);
        }
        if (shapes_.empty()) {
            throw Error("it holds no model");
        }
        // With no graph, further models are frames of an animation.
        if (nodes_.empty()) {
            instances_.push_back({&shapes_.front(), {}});
        } else {
            place(0, {}, 0);
        }
    }

    void put_into(VoxelModel& model, SurfaceRules& surfaces) const
    {
        Eigen::AlignedBox<std::int64_t, 3> bounds;
        for (const VoxInstance& instance : instances_) {
            bounds.extend(instance.cell(VoxPoint::Zero()));
            bounds.extend(instance.cell(instance.shape->size - VoxPoint::Ones()));
            check_limit(bounds.sizes().maxCoeff(), max_voxel_coordinate, "voxels along an axis");
        }
        std::array<std::optional<BlockId>, vox_colours> blocks{no_block};
        for (const VoxInstance& instance : instances_) {
            for (ByteReader voxels(instance.shape->voxels); !voxels.done();) {
                const VoxPoint local{voxels.byte(), voxels.byte(), voxels.byte()};
                const std::uint8_t colour = voxels.byte();
                if ((local.array() >= instance.shape->size.array()).any()) {
                    throw Error("it is damaged: a voxel lies outside its model's size");
                }
                if (!blocks[colour]) {
                    const auto material = material_of(colour, surfaces);
                    blocks[colour] = material ? model.id_of({*material}) : no_block;
                }
                const VoxPoint cell = instance.cell(local) - bounds.min();
                model.put(VoxPoint(cell.x(), cell.z(), bounds.sizes().y() - cell.y()).cast<int>(),
                          *blocks[colour]);
            }
        }
    }

private:
    struct RawChunk {
        std::string_view id;
        std::string_view content;
        std::string_view children;
    };

    static RawChunk next_chunk(ByteReader& bytes)
    {
        const std::string_view id = bytes.take(4);
        const std::uint32_t content = bytes.little_endian_32();
        const std::uint32_t children = bytes.little_endian_32();
        return {id, bytes.take(content), bytes.take(children)};
    }

    void read_chunk(std::string_view id, ByteReader content)
    {
        if (id == "SIZE") {
            size_ = VoxPoint{content.little_endian_32(), content.little_endian_32(),
                             content.little_endian_32()};
        } else if (id == "XYZI") {
            if (!size_ || size_->minCoeff() == 0) {
                throw Error("it is damaged: a model has no size");
            }
            shapes_.push_back(
                {*size_, content.take(std::uint64_t{4} * content.little_endian_32())});
            size_.reset();
        } else if (id == "LAYR") {
            const std::uint32_t layer = content.little_endian_32();
            if (read_dictionary(content)["_hidden"] == "1") {
                hidden_layers_.insert(layer);
            }
        } else if (id == "nTRN" || id == "nGRP" || id == "nSHP") {
            const std::uint32_t node = content.little_endian_32();
            nodes_[node] = read_node(id, content);
        }
        check_limit(nodes_.size() + shapes_.size(), max_vox_nodes, "nodes and models");
    }

    void read_colour_chunk(std::string_view id, std::string_view bytes)
    {
        ByteReader content(bytes);
        if (id == "RGBA") {
            palette_ = content.take(4 * vox_colours);
        } else if (id == "MATL") {
            const std::uint32_t colour = content.little_endian_32();
            const std::string_view type = read_dictionary(content)["_type"];
            if (colour < vox_colours && !type.empty()) {
                types_[colour] = type.substr(1);
            }
        } else if (id == "MATT") {
            // This is the older chunk, so it gives way to MATL.
            constexpr std::array<std::string_view, 4> types{"diffuse", "metal", "glass", "emit"};
            const std::uint32_t colour = content.little_endian_32();
            const std::uint32_t type = content.little_endian_32();
            if (colour < vox_colours && type < types.size() && types_[colour].empty()) {
                types_[colour] = types[type];
            }
        } else if (id == "IMAP") {
            // The specification gives each entry four bytes, and the editor writes one.
            const std::size_t width = bytes.size() == 4 * vox_colours ? 4 : 1;
            for (std::size_t place = 1; place <= vox_colours; ++place) {
                shown_indices_[static_cast<std::uint8_t>(content.take(width).front())] = place;
            }
        }
    }

    static VoxNode read_node(std::string_view id, ByteReader& content)
    {
        VoxNode node;
        node.hidden = read_dictionary(content)["_hidden"] == "1";
        if (id == "nGRP") {
            for (std::uint32_t count = content.little_endian_32(); count > 0; --count) {
                node.children.push_back(content.little_endian_32());
            }
        } else if (id == "nSHP") {
            node.shape = earliest_frame<std::uint32_t>(content, [&] {
                const std::uint32_t model = content.little_endian_32();
                return std::pair(model, content.done() ? Dictionary() : read_dictionary(content));
            });
        } else {
            node.children = {content.little_endian_32()};
            content.take(4);
            node.layer = content.little_endian_32();
            const auto read_frame = [&] {
                Dictionary frame = read_dictionary(content);
                return std::pair(transform_of_frame(frame), frame);
            };
            node.transform =
                earliest_frame<VoxTransform>(content, read_frame).value_or(VoxTransform());
        }
        return node;
    }

    void place(std::uint32_t id, const VoxTransform& parent, int depth)
    {
        // Each group comes with a transform.
        check_limit(depth / 2, max_nesting, "levels of nested groups");
        check_limit(++visited_, max_vox_nodes, "nodes");
        const auto found = nodes_.find(id);
        if (found == nodes_.end()) {
            throw Error("it is damaged: its scene has no node " + std::to_string(id));
        }
        const VoxNode& node = found->second;
        if (node.hidden || (node.layer && hidden_layers_.contains(*node.layer))) {
            return;
        }
        const VoxTransform transform{parent.rotation * node.transform.rotation,
                                     parent.rotation * node.transform.translation +
                                         parent.translation};
        if (node.shape) {
            if (*node.shape >= shapes_.size()) {
                throw Error("it is damaged: it has no model " + std::to_string(*node.shape));
            }
            instances_.push_back({&shapes_[*node.shape], transform});
            voxels_ += shapes_[*node.shape].voxels.size() / 4;
            check_limit(voxels_, max_voxels, "voxels");
        }
        for (const std::uint32_t child : node.children) {
            place(child, transform, depth + 1);
        }
    }

    /// A `surfaces` rule may name a colour by its index, its "#rrggbb" or the type of its material.
    std::optional<MaterialId> material_of(unsigned colour, SurfaceRules& surfaces) const
    {
        std::array<unsigned, 3> channels = default_vox_colour(colour);
        if (!palette_.empty()) {
            ByteReader entry(palette_.substr(4 * (colour - 1)));
            channels = {entry.byte(), entry.byte(), entry.byte()};
        }
        constexpr std::string_view digits = "0123456789abcdef";
        std::string code = "#";
        for (const unsigned channel : channels) {
            code += {digits[channel / 16], digits[channel % 16]};
        }
        const std::vector<std::string> names{std::to_string(shown_indices_[colour]),
                                             std::string(types_[colour]), code};
        const SurfaceRules::Rule* rule = surfaces.rule_for(names);
        return rule != nullptr ? rule->material : surfaces.guess(types_[colour]);
    }

    std::optional<VoxPoint> size_;
    std::vector<VoxShape> shapes_;
    std::string_view palette_;
    std::array<std::string_view, vox_colours> types_;
    /// The index under which the editor shows each colour, once its palette has been rearranged.
    std::array<std::size_t, vox_colours> shown_indices_{};
    std::set<std::uint32_t> hidden_layers_;
    std::map<std::uint32_t, VoxNode> nodes_;
    std::vector<VoxInstance> instances_;
    std::size_t visited_ = 0;
    std::uint64_t voxels_ = 0;
};

} // namespace

void read_vox(std::string_view bytes, SurfaceRules& surfaces, VoxelModel& model)
{
    VoxFile(bytes).put_into(model, surfaces);
}

} // namespace atrium::importers
