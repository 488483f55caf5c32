#include "uri.hpp"

#include <algorithm>
#include <charconv>

#include <atrium/error.hpp>
#include <atrium/internal/lower_case.hpp>

#include "bytes.hpp"

namespace atrium::importers::gltf {
namespace {

/// In lower case. It is empty for a path.
std::string scheme_of(std::string_view uri)
{
    const std::size_t end = uri.find_first_of(":/\\");
    return end != std::string_view::npos && uri[end] == ':' ? lower_case(uri.substr(0, end)) : "";
}

/// A percent sign that starts no escape stands for itself.
std::string percent_decoded(std::string_view text)
{
    std::string bytes;
    while (!text.empty()) {
        std::uint8_t byte = 0;
        const bool escaped =
            text.size() >= 3 && text.front() == '%' &&
            std::from_chars(text.data() + 1, text.data() + 3, byte, 16).ptr == text.data() + 3;
        bytes += escaped ? static_cast<char>(byte) : text.front();
        text.remove_prefix(escaped ? 3 : 1);
    }
    return bytes;
}

} // namespace

std::optional<std::string> embedded_bytes(const Item& uri)
{
    const std::string_view text = uri.text();
    if (scheme_of(text) != "data") {
        return std::nullopt;
    }
    const std::size_t comma = text.find(',');
    if (comma == std::string_view::npos) {
        uri.fail("is a data URI with no comma before its data");
    }
    const std::string_view data = text.substr(comma + 1);
    if (!lower_case(text.substr(0, comma)).ends_with(";base64")) {
        return percent_decoded(data);
    }
    try {
        return data.find('%') == std::string_view::npos ? from_base64(data)
                                                        : from_base64(percent_decoded(data));
    } catch (const Error&) {
        uri.fail("is not valid base64");
    }
}

std::filesystem::path linked_file(const Item& uri, const std::filesystem::path& folder)
{
    std::string written(uri.text());
    std::ranges::replace(written, '\\', '/');
    const std::string decoded = percent_decoded(written);
    const std::string advice = ", but only data URIs and relative paths are read";
    if (const std::string scheme = scheme_of(written); !scheme.empty()) {
        uri.fail("has the scheme " + excerpt(scheme) + advice);
    }
    if (decoded.starts_with('/')) {
        uri.fail("is the absolute path " + excerpt(decoded) + advice);
    }
    // Some exporters write a name such as "50%25.bin" without encoding it.
    for (const std::string& name : {decoded, written}) {
        std::error_code problem;
        std::filesystem::path file = std::filesystem::canonical(folder / name, problem);
        if (name.find('\0') == std::string::npos &&
            std::filesystem::is_regular_file(file, problem)) {
            return file;
        }
    }
    uri.fail("names " + excerpt(written) + ", and there is no such file");
}

std::string file_name_in(std::string_view uri)
{
    return scheme_of(uri) == "data" ? "" : percent_decoded(uri.substr(uri.find_last_of("/\\") + 1));
}

} // namespace atrium::importers::gltf
