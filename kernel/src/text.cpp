#include "text.hpp"

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <numeric>
#include <vector>

#include <boost/locale/utf.hpp>
#include <utf8proc.h>

#include <atrium/error.hpp>

namespace atrium {
namespace {

/// The restricted Damerau-Levenshtein distance: how many bytes must be added, dropped, changed or
/// swapped with a neighbour.
std::size_t edit_distance(std::string_view a, std::string_view b)
{
    std::vector<std::size_t> two_back(b.size() + 1);
    std::vector<std::size_t> previous(b.size() + 1);
    std::vector<std::size_t> row(b.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (std::size_t i = 1; i <= a.size(); ++i) {
        std::swap(two_back, previous);
        std::swap(previous, row);
        row[0] = i;
        for (std::size_t j = 1; j <= b.size(); ++j) {
            const std::size_t change = a[i - 1] == b[j - 1] ? 0 : 1;
            row[j] = std::min({previous[j] + 1, row[j - 1] + 1, previous[j - 1] + change});
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
                row[j] = std::min(row[j], two_back[j - 2] + 1);
            }
        }
    }
    return row.back();
}

/// In bytes. A longer name is cut short in messages and gets no suggestion, which bounds the cost
/// of edit_distance().
constexpr std::size_t longest_name = 100;

} // namespace

std::string to_nfc(std::string_view text)
{
    // ASCII needs no work. That matters, since a search of a frame by name converts every name.
    if (std::ranges::all_of(text, [](unsigned char byte) { return byte < 128; })) {
        return std::string(text);
    }
    std::uint8_t* made = nullptr;
    const auto size = utf8proc_map(reinterpret_cast<const std::uint8_t*>(text.data()),
                                   std::ssize(text), &made, UTF8PROC_COMPOSE);
    const std::unique_ptr<void, decltype(&std::free)> owner(made, &std::free);
    if (size == UTF8PROC_ERROR_NOMEM) {
        throw std::bad_alloc();
    }
    return size < 0 ? std::string(text) : std::string(made, made + size);
}

std::string lower_case(std::string_view text)
{
    using Utf8 = boost::locale::utf::utf_traits<char>;
    const std::string whole = to_nfc(text);
    std::string lower;
    for (auto next = whole.begin(); next != whole.end();) {
        const auto first = next;
        const auto letter = Utf8::decode(next, whole.end());
        if (boost::locale::utf::is_valid_codepoint(letter)) {
            Utf8::encode(utf8proc_tolower(static_cast<std::int32_t>(letter)),
                         std::back_inserter(lower));
        } else {
            lower += *first;
            next = first + 1;
        }
    }
    return lower;
}

std::string in_quotes(std::string_view text)
{
    return '"' + std::string(text.substr(0, longest_name)) +
           (text.size() > longest_name ? "...\"" : "\"");
}

const std::string* nearest_name(std::string_view name, std::span<const std::string> known)
{
    if (name.size() > longest_name) {
        return nullptr;
    }
    const std::string folded = lower_case(name);
    const std::string* nearest = nullptr;
    // A suggestion may differ by one edit, and by one more for every four letters. A name of one or
    // two letters may differ only in case.
    std::size_t limit = name.size() / 4 + 1 + (name.size() > 2 ? 1 : 0);
    for (const std::string& candidate : known) {
        const std::size_t distance = edit_distance(folded, lower_case(candidate));
        if (distance < limit) {
            limit = distance;
            nearest = &candidate;
        }
    }
    return nearest;
}

std::string unknown_name(std::string_view kind, std::string_view name,
                         std::span<const std::string> known)
{
    // These keep a message to a few lines. After a suggestion, only a short list is worth reading.
    constexpr std::size_t most_listed = 30;
    constexpr std::size_t most_listed_after_a_guess = 8;
    std::string message = "unknown " + std::string(kind) + " " + in_quotes(name);
    const char* lead = "; choose from ";
    if (const std::string* nearest = nearest_name(name, known)) {
        message += "; did you mean " + in_quotes(*nearest) + "?";
        if (known.size() == 1 || known.size() > most_listed_after_a_guess) {
            return message;
        }
        lead = " Choose from ";
    }
    for (std::size_t i = 0; i < std::min(known.size(), most_listed); ++i) {
        message += (i == 0 ? lead : ", ") + known[i];
    }
    return known.size() > most_listed ? message + ", ..." : message;
}

} // namespace atrium
