#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include <atrium/error.hpp>
#include <atrium/value.hpp>

namespace atrium::scene {

/// Runs `action`, and adds the file, line and key of `cause` to any Error that it throws.
template <class Action>
decltype(auto) with_location(const Value& cause, const Action& action)
{
    try {
        return action();
    } catch (const Error& error) {
        cause.fail(error.what());
    }
}

/// An ending for an error message, such as `; did you mean "door"?`. It is empty if no known name
/// is close.
[[nodiscard]] inline std::string suggest_name(std::string_view name,
                                              std::span<const std::string> known)
{
    const std::string advice = unknown_name("name", name, known);
    const std::size_t start = advice.rfind("; did you mean");
    return start == std::string::npos ? ""
                                      : advice.substr(start, advice.find("\"?", start) + 2 - start);
}

/// The same for a missing file. Paths from Windows often differ in case or in slashes.
[[nodiscard]] inline std::string suggest_file(const std::filesystem::path& file)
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
    return suggest_name(name, names);
}

} // namespace atrium::scene
