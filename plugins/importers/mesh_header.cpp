#include "mesh_header.hpp"

#include <charconv>
#include <fstream>
#include <sstream>

#include <atrium/error.hpp>

#include "bytes.hpp"

namespace atrium::importers {
namespace {

constexpr std::uintmax_t max_mesh_bytes = std::uintmax_t{2} << 30U;
constexpr std::size_t header_bytes = 1U << 14U;

} // namespace

void check_mesh_header(const std::filesystem::path& file, std::string_view extension)
{
    const std::uintmax_t size = std::filesystem::file_size(file);
    check_limit(size, max_mesh_bytes, "bytes");
    if (extension != ".off" && extension != ".ply") {
        return;
    }
    std::string header(std::min<std::uintmax_t>(size, header_bytes), '\0');
    std::ifstream(file, std::ios::binary).read(header.data(), std::ssize(header));
    std::istringstream lines(header);
    // OFF's first two numbers count its vertices and faces, and PLY has a line for each count.
    int counts_left = extension == ".off" ? 2 : std::numeric_limits<int>::max();
    for (std::string line;
         counts_left > 0 && std::getline(lines, line) && !line.starts_with("end_header");) {
        std::istringstream words(extension == ".off" || line.starts_with("element")
                                     ? line.substr(0, line.find('#'))
                                     : "");
        for (std::string word; counts_left > 0 && words >> word;) {
            double count = 0;
            const char* const end = word.data() + word.size();
            if (std::from_chars(word.data(), end, count).ptr != end) {
                continue;
            }
            --counts_left;
            if (count < 0 || count > static_cast<double>(size)) {
                throw Error("it is cut off or damaged: its header promises " + word +
                            " elements in " + std::to_string(size) + " bytes");
            }
        }
    }
}

} // namespace atrium::importers
