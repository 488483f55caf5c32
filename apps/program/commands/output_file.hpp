#pragma once

#include <filesystem>
#include <string_view>

namespace atrium::cli {

/// Replaces a file all at once, or not at all: write to temporary_path(), and then commit() renames
/// that over the file.
class OutputFile {
public:
    /// Throws if nothing can be written there, so make it before the long work.
    explicit OutputFile(const std::filesystem::path& path);
    ~OutputFile();
    OutputFile(const OutputFile&) = delete;
    OutputFile& operator=(const OutputFile&) = delete;

    /// Throws as the constructor would, but leaves no temporary file behind if the work is
    /// interrupted.
    static void require_writable(const std::filesystem::path& path)
    {
        const OutputFile setup(path);
    }

    [[nodiscard]] const std::filesystem::path& temporary_path() const { return temporary_; }
    void commit();
    /// Writes the whole content, and commits it.
    void commit(std::string_view content);

    /// Throws an Error that names the file as the user knows it.
    [[noreturn]] void fail(std::string_view problem) const;

private:
    std::filesystem::path name_;
    std::filesystem::path target_;
    std::filesystem::path temporary_;
};

} // namespace atrium::cli
