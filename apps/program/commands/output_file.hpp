#pragma once

#include <filesystem>
#include <string_view>

namespace atrium::cli {

/// Replaces a file all at once, or not at all: write to draft(), then commit().
class OutputFile {
public:
    /// Throws if nothing can be written there, so make it before the long work.
    explicit OutputFile(const std::filesystem::path& path);
    ~OutputFile();
    OutputFile(const OutputFile&) = delete;
    OutputFile& operator=(const OutputFile&) = delete;

    /// Throws as the constructor would, but leaves no draft behind if the work is interrupted.
    static void require_writable(const std::filesystem::path& path)
    {
        const OutputFile trial(path);
    }

    [[nodiscard]] const std::filesystem::path& draft() const { return draft_; }
    void commit();
    /// Writes the whole content, and commits it.
    void commit(std::string_view content);

    /// Throws an Error that names the file as the user knows it.
    [[noreturn]] void fail(std::string_view problem) const;

private:
    std::filesystem::path name_;
    std::filesystem::path target_;
    std::filesystem::path draft_;
};

} // namespace atrium::cli
