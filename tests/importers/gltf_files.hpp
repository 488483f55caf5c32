#pragma once

#include <algorithm>

#include <nlohmann/json.hpp>

#include <atrium/importers.hpp>
#include <atrium/world.hpp>

#include "support/errors.hpp"
#include "support/scratch_folder.hpp"

// Writes glTF files, and looks at what comes of them.

namespace atrium::testing {

using Json = nlohmann::json;
using Corners = std::array<float, 9>;

template <class Number>
std::string bytes_of(const std::vector<Number>& numbers)
{
    return {reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(Number)};
}

/// The triangles in sorted order, each turned to start at its least corner. Two meshes give the
/// same if they have the same faces with the same fronts, to a thousandth of a metre.
inline std::vector<Corners> faces_of(const Mesh& mesh)
{
    std::vector<Corners> faces;
    for (const auto& part : mesh.parts()) {
        for (std::uint32_t i = 0; i < part->triangles.size(); ++i) {
            const auto [a, b, c] = part->corners(i);
            Corners turned{a.x(), a.y(), a.z(), b.x(), b.y(), b.z(), c.x(), c.y(), c.z()};
            for (float& number : turned) {
                number = std::round(1000 * number) / 1000;
            }
            Corners least = turned;
            for (int turn = 0; turn < 2; ++turn) {
                std::rotate(turned.begin(), turned.begin() + 3, turned.end());
                least = std::min(least, turned);
            }
            faces.push_back(least);
        }
    }
    std::sort(faces.begin(), faces.end());
    return faces;
}

/// Starts as a file with one node, whose mesh is the triangle `unit`.
class Gltf : public ::testing::Test {
public:
    static constexpr Corners unit{0, 0, 0, 1, 0, 0, 0, 1, 0};

    Gltf() { add<float>("VEC3", {unit.begin(), unit.end()}); }

    /// Sets the value at a JSON pointer, from text.
    void set(const std::string& pointer, const std::string& text)
    {
        document[Json::json_pointer(pointer)] = Json::parse(text);
    }

    Json& primitive() { return document["meshes"][0]["primitives"][0]; }

    /// Returns the new view's index.
    std::size_t add_view(const std::string& bytes)
    {
        document["bufferViews"].push_back(
            {{"buffer", 0}, {"byteOffset", data.size()}, {"byteLength", bytes.size()}});
        data += bytes + std::string(-bytes.size() % 4, '\0');
        document["buffers"][0]["byteLength"] = data.size();
        return document["bufferViews"].size() - 1;
    }

    /// Returns the index of a new accessor, which has a view of its own.
    template <class Number>
    std::size_t add(const std::string& type, const std::vector<Number>& numbers,
                    bool normalized = false)
    {
        const std::size_t width = type == "SCALAR" ? 1 : type == "MAT4" ? 16 : type.back() - '0';
        const int component = std::is_floating_point_v<Number>
                                  ? 5126
                                  : 5120 + 2 * (sizeof(Number) / 2) + std::is_unsigned_v<Number>;
        const std::size_t view = add_view(bytes_of(numbers));
        document["accessors"].push_back({{"bufferView", view},
                                         {"componentType", component},
                                         {"normalized", normalized},
                                         {"type", type},
                                         {"count", numbers.size() / width}});
        return document["accessors"].size() - 1;
    }

    static std::string chunk(const std::string& type, std::string content)
    {
        content.append(-content.size() % 4, ' ');
        return bytes_of<std::uint32_t>({static_cast<std::uint32_t>(content.size())}) + type +
               content;
    }

    [[nodiscard]] std::string glb(const std::string& more_chunks = "") const
    {
        const std::string chunks =
            chunk("JSON", document.dump()) + chunk({"BIN\0", 4}, data) + more_chunks;
        return "glTF" +
               bytes_of<std::uint32_t>({2, static_cast<std::uint32_t>(12 + chunks.size())}) +
               chunks;
    }

    Mesh load(const std::string& name, const std::string& content, const std::string& options = "")
    {
        std::filesystem::remove(folder.path() / name); // Overwriting waits for the disk.
        return world.service<Importers>().load(folder.write(name, content),
                                               Value::parse(options, "options"));
    }

    std::vector<Corners> faces() { return faces_of(load("a.glb", glb())); }

    auto loading()
    {
        return [this] { faces(); };
    }

    /// Expects an error with these words after one change to the document, and undoes the change.
    void expect_refusal(const std::string& pointer, const std::string& text,
                        const std::string& words)
    {
        const Json before = document;
        set(pointer, text);
        EXPECT_THAT(loading(), refuses("a.glb", words)) << pointer << " = " << text;
        document = before;
    }

    /// Changes each byte of the file in turn. It must load or be refused by name.
    void expect_damage_is_handled()
    {
        const std::string whole = glb();
        for (std::size_t at = 0; at < whole.size(); ++at) {
            std::string damaged = whole;
            damaged[at] = static_cast<char>(damaged[at] + 1 + at * 37 % 255);
            try {
                load("a.glb", damaged);
            } catch (const Error& error) {
                EXPECT_THAT(error.what(), ::testing::HasSubstr("a.glb"));
            }
        }
    }

    Json document = Json::parse(R"({"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}], "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}]})");
    std::string data;
    ScratchFolder folder;
    World world;
};

} // namespace atrium::testing
