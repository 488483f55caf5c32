#include "block_names.hpp"
#include "bytes.hpp"
#include "nbt.hpp"
#include "voxel_objects.hpp"

namespace atrium::importers {
namespace {

/// Well over the number of block states in the game.
constexpr std::uint32_t max_palette_index = 1U << 18U;

/// The block for each of the file's indices. An index that the file skips has none.
using Palette = std::vector<std::optional<BlockId>>;

Palette read_palette(const NbtTag& entries, SurfaceRules& surfaces, VoxelModel& model)
{
    BlockNames names(surfaces);
    Palette palette;
    for (const NbtTag& entry : entries.children) {
        if (entry.type != NbtTag::Type::int32 || entry.number > max_palette_index) {
            throw Error("an index in its palette is not a number from 0 to " +
                        std::to_string(max_palette_index));
        }
        palette.resize(std::max<std::size_t>(palette.size(), entry.number + 1));
        const std::optional<Block> block = names.block_for(entry.name);
        palette[entry.number] = block ? model.id_of(*block) : no_block;
    }
    return palette;
}

/// Each byte holds seven bits, the lowest first. Its top bit says that another byte follows.
std::uint64_t read_varint(ByteReader& data)
{
    std::uint64_t number = 0;
    for (unsigned shift = 0; shift < 35; shift += 7) {
        const std::uint64_t byte = data.byte();
        number |= (byte & 0x7FU) << shift;
        if (byte < 0x80U) {
            return number;
        }
    }
    throw Error("it is damaged: a block's number has over five bytes");
}

void put_blocks(const Voxel& size, std::string_view bytes, const Palette& palette,
                VoxelModel& model)
{
    ByteReader data(bytes);
    for (int y = 0; y < size.y(); ++y) {
        for (int z = 0; z < size.z(); ++z) {
            for (int x = 0; x < size.x(); ++x) {
                const std::uint64_t index = read_varint(data);
                if (index >= palette.size() || !palette[index]) {
                    throw Error("it is damaged: its palette has no block " + std::to_string(index));
                }
                model.put({x, y, z}, *palette[index]);
            }
        }
    }
    if (!data.done()) {
        throw Error("it is damaged: it has more blocks than its size has room for");
    }
}

} // namespace

void read_schem(std::string_view bytes, SurfaceRules& surfaces, VoxelModel& model)
{
    using Type = NbtTag::Type;
    const bool packed = bytes.starts_with("\x1F\x8B");
    const std::string unpacked = packed ? inflated(bytes, max_file_bytes) : std::string();
    const std::string_view content = packed ? unpacked : bytes;
    if (!content.starts_with(static_cast<char>(Type::compound))) {
        throw Error("it is neither a Sponge schematic nor a MagicaVoxel file");
    }
    const NbtTag root = read_nbt(content);
    const NbtTag& schematic = root.find("Schematic") != nullptr ? *root.find("Schematic") : root;
    if (schematic.find("Version") == nullptr && schematic.find("Materials") != nullptr) {
        throw Error("it is an MCEdit schematic; save it as a Sponge .schem, with WorldEdit");
    }
    const std::uint32_t version = schematic.get("Version", Type::int32).number;
    if (version < 1 || version > 3) {
        throw Error("it is a schematic of version " + std::to_string(version) +
                    ", and versions 1 to 3 can be read");
    }
    const auto extent = [&](std::string_view name) {
        return static_cast<int>(schematic.get(name, Type::int16).number);
    };
    const Voxel size(extent("Width"), extent("Height"), extent("Length"));
    check_limit(size.cast<std::uint64_t>().prod(), max_voxels, "voxels");
    if (version == 3 && schematic.find("Blocks") == nullptr) {
        return;
    }
    const NbtTag& blocks = version == 3 ? schematic.get("Blocks", Type::compound) : schematic;
    const Palette palette = read_palette(blocks.get("Palette", Type::compound), surfaces, model);
    const NbtTag& data = blocks.get(version == 3 ? "Data" : "BlockData", Type::bytes);
    if (size.minCoeff() > 0) {
        put_blocks(size, data.bytes, palette, model);
    }
}

} // namespace atrium::importers
