#pragma once

#include <filesystem>

namespace atrium::view {

/// A temporary folder, which is made when it is first wanted and goes with this.
class Scratch {
public:
    Scratch();
    ~Scratch();
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;

    [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }
    [[nodiscard]] std::filesystem::path file(const char* name) const;

    /// A loop of knocks and a chord, for a scene that has no sound to try. Every band has some.
    [[nodiscard]] std::filesystem::path test_sound() const;

private:
    std::filesystem::path folder_;
};

} // namespace atrium::view
