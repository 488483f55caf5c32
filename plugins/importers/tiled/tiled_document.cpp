#include "tiled_document.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include <atrium/error.hpp>
#include <atrium/internal/lower_case.hpp>

#include "bytes.hpp"
#include "voxels/voxel_model.hpp"

namespace atrium::importers {
namespace {

nlohmann::json parse_tmj(std::string_view bytes)
{
    const auto check_depth = [](int depth, nlohmann::json::parse_event_t /*event*/,
                                nlohmann::json& /*value*/) {
        // A group is an object in a list, and a layer has a few levels of its own.
        check_limit(std::max(0, depth / 2 - 4), max_nesting, "levels of nesting");
        return true;
    };
    try {
        return nlohmann::json::parse(bytes, check_depth, true, true);
    } catch (const nlohmann::json::exception& error) {
        // The library's text starts with a code, and may quote any amount of input.
        const std::string_view text = error.what();
        throw Error("it is cut off, or is not JSON: " +
                    std::string(text.substr(text.find("] ") + 2, 200)));
    }
}

[[noreturn]] void refuse_member(const char* key, const char* expected)
{
    throw Error("`" + std::string(key) + "` must be " + expected);
}

} // namespace

nlohmann::json read_tiled_document(const std::filesystem::path& file, const std::string& kind)
{
    const std::string bytes = read_bytes(file);
    const std::size_t start = bytes.find_first_of("<{");
    if (start != std::string::npos ? bytes[start] == '<'
                                   : lower_case(file.extension().string()).ends_with('x')) {
        return translate_tmx(bytes, kind);
    }
    nlohmann::json root = parse_tmj(bytes);
    const std::string member = kind == "map"       ? "layers"
                               : kind == "tileset" ? "tilewidth"
                                                   : "object";
    if (!root.contains(member)) {
        throw Error("it is not a Tiled " + kind + ", since it has no `" + member + "`");
    }
    return root;
}

const nlohmann::json* TiledNode::find(const char* key) const
{
    const auto found = json_->find(key);
    return found == json_->end() || found->is_null() ? nullptr : &*found;
}

double TiledNode::number(const char* key, double fallback) const
{
    const nlohmann::json* found = find(key);
    if (found == nullptr) {
        return fallback;
    }
    if (found->is_string()) {
        return tiled_number(found->get_ref<const std::string&>(), "`" + std::string(key) + "`");
    }
    if (!found->is_number()) {
        refuse_member(key, "a number");
    }
    return found->get<double>();
}

int TiledNode::tiles(const char* key, int fallback) const
{
    const double count = number(key, fallback);
    if (count != std::trunc(count) || std::abs(count) > max_voxel_coordinate) {
        throw Error("`" + std::string(key) +
                    "` must be a whole number of tiles, and the limit is " +
                    std::to_string(max_voxel_coordinate));
    }
    return static_cast<int>(count);
}

std::string TiledNode::text(const char* key, const char* fallback) const
{
    const nlohmann::json* found = find(key);
    if (found != nullptr && !found->is_string()) {
        refuse_member(key, "text");
    }
    return found != nullptr ? found->get<std::string>() : fallback;
}

std::size_t TiledNode::choice(const char* key, const std::vector<std::string>& choices) const
{
    const std::string given = text(key);
    const auto found = given.empty() ? choices.begin() : std::ranges::find(choices, given);
    if (found == choices.end()) {
        throw Error(unknown_name("`" + std::string(key) + "`", given.substr(0, 40), choices));
    }
    return found - choices.begin();
}

bool TiledNode::flag(const char* key) const
{
    const nlohmann::json* found = find(key);
    if (found != nullptr && found->is_boolean()) {
        return found->get<bool>();
    }
    if (found != nullptr && !found->is_string()) {
        refuse_member(key, "true or false");
    }
    const std::string word = lower_case(text(key));
    return word == "1" || word == "true";
}

TiledNode TiledNode::child(const char* key) const
{
    static const nlohmann::json nothing;
    const nlohmann::json* found = find(key);
    if (found != nullptr && !found->is_object()) {
        refuse_member(key, "an object");
    }
    return TiledNode(found != nullptr ? *found : nothing);
}

const nlohmann::json::array_t& TiledNode::list(const char* key) const
{
    static const nlohmann::json::array_t nothing;
    const nlohmann::json* found = find(key);
    if (found != nullptr && !found->is_array()) {
        refuse_member(key, "a list");
    }
    return found != nullptr ? found->get_ref<const nlohmann::json::array_t&>() : nothing;
}

double tiled_number(std::string_view text, std::string_view what)
{
    constexpr std::string_view spaces = " \t\r\n";
    text.remove_prefix(std::min(text.find_first_not_of(spaces), text.size()));
    text = text.substr(0, text.find_last_not_of(spaces) + 1);
    double number = 0;
    const char* end = text.data() + text.size();
    const auto [stop, problem] = std::from_chars(text.data(), end, number);
    if (problem != std::errc() || stop != end || !std::isfinite(number)) {
        throw Error(std::string(what) + " is \"" + std::string(text.substr(0, 40)) +
                    "\", which is not a number");
    }
    return number;
}

} // namespace atrium::importers
