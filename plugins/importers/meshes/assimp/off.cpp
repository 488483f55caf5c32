#include <charconv>
#include <sstream>

#include <atrium/error.hpp>

#include "formats.hpp"

namespace atrium::importers {

void check_off(std::string_view bytes)
{
    constexpr std::size_t header_bytes = 1U << 14U; // It leaves room for long comments.
    std::istringstream lines{std::string(bytes.substr(0, header_bytes))};
    // The first two numbers count the vertices and the faces.
    int counts_left = 2;
    for (std::string line; counts_left > 0 && std::getline(lines, line);) {
        std::istringstream words(line.substr(0, line.find('#')));
        for (std::string word; counts_left > 0 && words >> word;) {
            double count = 0;
            const char* const end = word.data() + word.size();
            if (std::from_chars(word.data(), end, count).ptr != end) {
                continue;
            }
            --counts_left;
            if (count < 0 || count > static_cast<double>(bytes.size())) {
                throw Error("it is cut off or damaged: its header promises " + word +
                            " elements in " + std::to_string(bytes.size()) + " bytes");
            }
        }
    }
}

} // namespace atrium::importers
