#pragma once

#include <map>

#define ZLIB_CONST
#include <zlib.h>

#include <atrium/importers.hpp>
#include <atrium/occlusion_ray.hpp>
#include <atrium/voxels.hpp>
#include <atrium/world.hpp>

#include "support/errors.hpp"
#include "support/scratch_folder.hpp"
#include "support/worlds.hpp"

// Writes tile maps and voxel files, and looks at what comes of them.

namespace atrium::testing {

inline std::string little_endian(const std::vector<std::uint32_t>& numbers)
{
    std::string bytes;
    for (const std::uint32_t number : numbers) {
        for (unsigned shift = 0; shift < 32; shift += 8) {
            bytes += static_cast<char>(number >> shift);
        }
    }
    return bytes;
}

inline std::string big_endian(std::size_t number, std::size_t size)
{
    const std::string bytes = little_endian({static_cast<std::uint32_t>(number)}).substr(0, size);
    return {bytes.rbegin(), bytes.rend()};
}

inline std::string deflated(const std::string& bytes, std::string_view header = "gzip")
{
    z_stream stream{};
    deflateInit2(&stream, 1, Z_DEFLATED, header == "gzip" ? 31 : 15, 8, Z_DEFAULT_STRATEGY);
    std::string packed(deflateBound(&stream, bytes.size()), '\0');
    stream.next_in = reinterpret_cast<const Bytef*>(bytes.data());
    stream.avail_in = bytes.size();
    stream.next_out = reinterpret_cast<Bytef*>(packed.data());
    stream.avail_out = packed.size();
    deflate(&stream, Z_FINISH);
    packed.resize(stream.total_out);
    deflateEnd(&stream);
    return packed;
}

inline std::string nbt_tag(char type, const std::string& name, const std::string& content)
{
    return type + big_endian(name.size(), 2) + name + content;
}

inline std::string nbt_compound(const std::string& name, const std::string& tags)
{
    return nbt_tag(10, name, tags + '\0');
}

/// Uncompressed. `blocks` run along x, then z, then y.
inline std::string schematic(int version, const Voxel& size, const std::vector<std::string>& blocks,
                             const std::string& more_tags = "")
{
    std::map<std::string, std::size_t> indices;
    std::string palette;
    std::string data;
    for (const std::string& block : blocks) {
        // Spread out, so that some take two bytes.
        const auto [entry, added] = indices.try_emplace(block, 50 * indices.size());
        palette += added ? nbt_tag(3, block, big_endian(entry->second, 4)) : "";
        std::size_t index = entry->second;
        for (; index >= 128; index /= 128) {
            data += static_cast<char>(128 + index % 128);
        }
        data += static_cast<char>(index);
    }
    const std::string content =
        nbt_compound("Palette", palette) +
        nbt_tag(7, version == 3 ? "Data" : "BlockData", big_endian(data.size(), 4) + data);
    const std::string whole =
        nbt_compound("Schematic", more_tags + nbt_tag(3, "Version", big_endian(version, 4)) +
                                      nbt_tag(2, "Width", big_endian(size.x(), 2)) +
                                      nbt_tag(2, "Height", big_endian(size.y(), 2)) +
                                      nbt_tag(2, "Length", big_endian(size.z(), 2)) +
                                      (version == 3 ? nbt_compound("Blocks", content) : content));
    return version == 3 ? nbt_compound("", whole) : whole;
}

/// Of a closed mesh; where solids overlap, that counts twice.
inline double volume_of(const Mesh& mesh)
{
    double volume = 0;
    for (const auto& part : mesh.parts()) {
        for (std::uint32_t i = 0; i < part->triangles.size(); ++i) {
            const auto [a, b, c] = part->corners(i);
            volume += a.cast<double>().dot(b.cast<double>().cross(c.cast<double>())) / 6;
        }
    }
    return volume;
}

inline bool same_box(const Box& box, const Vec3& min, const Vec3& max)
{
    return (box.min() - min).norm() < 1e-5F && (box.max() - max).norm() < 1e-5F;
}

class GridFile : public ::testing::Test {
public:
    /// Takes the place of the last one.
    Mesh load(std::string_view name, std::string_view content, std::string_view options = "")
    {
        Mesh mesh = world.service<Importers>().load(folder.write(name, content),
                                                    Value::parse(options, "options"));
        world.rebuild(object, mesh);
        world.build();
        EXPECT_TRUE(mesh.closed() || mesh.triangle_count() == 0);
        EXPECT_FALSE(mesh.faces_inward());
        return mesh;
    }

    auto loading(const std::string& name, const std::string& content,
                 const std::string& options = "")
    {
        return [=, this] { load(name, content, options); };
    }

    /// The materials along a segment.
    std::vector<std::string> through(const Vec3& from, const Vec3& to)
    {
        std::vector<std::string> names;
        for (const Layer& layer : occlusion.layers(from, to)) {
            names.push_back(frame_of(world.snapshot()).material_name(layer.material));
        }
        return names;
    }

    /// Empty for a point in the air.
    std::string material_at(const Vec3& point)
    {
        const std::vector<std::string> names = through(point, point + Vec3(1e-3F, 2e-3F, 3e-3F));
        return names.empty() ? "" : names.front();
    }

    /// Any prefix of a file is refused by name, and a changed byte does no worse.
    void expect_damage_is_handled(const std::string& name, const std::string& content)
    {
        for (std::size_t at = 0; at < content.size(); ++at) {
            EXPECT_THAT(loading(name, content.substr(0, at)), refuses(name)) << at;
            std::string damaged = content;
            damaged[at] = static_cast<char>(damaged[at] + 1 + at * 37 % 255);
            try {
                load(name, damaged);
            } catch (const Error& error) {
                EXPECT_THAT(error.what(), ::testing::HasSubstr(name));
            }
        }
    }

    ScratchFolder folder;
    World world;
    ObjectId object = world.add({});
    OcclusionRay occlusion = world.query<OcclusionRay>();
    std::string warnings;
    Subscription listening =
        world.subscribe<Warning>([this](const Warning& warning) { warnings += warning.text; });
};

} // namespace atrium::testing
