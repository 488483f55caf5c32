#include "mtl_file.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include <atrium/error.hpp>
#include <atrium/internal/lower_case.hpp>

#include "bytes.hpp"
#include "text_reader.hpp"

namespace atrium::importers {
namespace {

/// Skips the options of a `map_Kd` statement, such as "-s 2 2 -clamp on". Each has one argument,
/// and perhaps more numbers. The file's name may hold spaces.
std::string_view mtl_texture_name(TextReader text)
{
    bool after_option = false;
    for (;;) {
        TextReader before = text;
        const std::string_view word = text.word();
        const bool is_last = TextReader(text).word().empty();
        const bool is_number = std::isfinite(decimal_of(word));
        if (is_last || (is_number ? !after_option : !word.starts_with('-'))) {
            return before.rest_of_line();
        }
        if (!is_number) {
            text.word();
            after_option = true;
        }
    }
}

class MtlLibraries {
public:
    /// Returns false if there is no such file.
    bool read(const std::filesystem::path& folder, std::string name)
    {
        std::ranges::replace(name, '\\', '/');
        std::error_code problem;
        const std::filesystem::path file = std::filesystem::canonical(folder / name, problem);
        if (problem || !std::filesystem::is_regular_file(file, problem)) {
            return false;
        }
        try {
            if (seen_.insert(file).second) {
                add(without_byte_order_mark(read_bytes(file)));
            }
        } catch (const Error&) {
            // It is empty or unreadable, and the materials still have their names.
        }
        return true;
    }

    /// By material. The first library that gives one wins.
    std::map<std::string, std::string> textures;

private:
    void add(std::string_view library)
    {
        std::string_view material;
        for (TextReader text(library); text.seek_word(); text.rest_of_line()) {
            const std::string keyword = lower_case(text.word());
            if (keyword == "newmtl") {
                material = text.rest_of_line();
            } else if (keyword == "map_kd") {
                textures.try_emplace(std::string(material), mtl_texture_name(text));
            }
        }
    }

    std::set<std::filesystem::path> seen_;
};

} // namespace

void add_mtl_textures(const std::filesystem::path& folder,
                      std::span<const std::string_view> libraries,
                      std::span<MeshFile::Surface> surfaces)
{
    MtlLibraries found;
    for (const std::string_view line : libraries) {
        // The format has spaces between names, but exporters also write names with spaces.
        if (!found.read(folder, std::string(line))) {
            for (TextReader names(line); names.seek_word();) {
                found.read(folder, std::string(names.word()));
            }
        }
    }
    for (MeshFile::Surface& surface : surfaces) {
        surface.texture = found.textures[surface.name];
    }
}

} // namespace atrium::importers
