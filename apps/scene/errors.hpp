#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include <atrium/error.hpp>

namespace atrium::scene {

/// To end a message with: `; did you mean "door"?`, or nothing if none of them is near.
[[nodiscard]] inline std::string guess_among(std::string_view name,
                                             std::span<const std::string> known)
{
    const std::string advice = unknown_name("name", name, known);
    const std::size_t start = advice.rfind("; did you mean");
    return start == std::string::npos ? ""
                                      : advice.substr(start, advice.find("\"?", start) + 2 - start);
}

/// Likewise, for a file that is not there. Paths from Windows often differ in case or in slashes.
[[nodiscard]] inline std::string guess_at_file(const std::filesystem::path& file)
{
    const std::string name = file.filename().string();
    if (name.find('\\') != std::string::npos) {
        return "; write / between folders, not \\";
    }
    std::vector<std::string> names;
    std::error_code ignored;
    for (const auto& entry :
         std::filesystem::directory_iterator("." / file.parent_path(), ignored)) {
        names.push_back(entry.path().filename().string());
    }
    std::erase(names, name);
    return guess_among(name, names);
}

} // namespace atrium::scene
