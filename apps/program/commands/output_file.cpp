#include "output_file.hpp"

#include <cerrno>
#include <fstream>
#include <random>

#include <atrium/detail/platform.hpp>
#include <atrium/error.hpp>

namespace atrium::cli {

OutputFile::OutputFile(const std::filesystem::path& path)
    : name_(path), target_(path), temporary_(path)
{
    std::error_code ignored;
    const auto status = std::filesystem::status(path, ignored);
    if (std::filesystem::is_directory(status)) {
        fail("it is a folder");
    }
    if (std::filesystem::is_other(status)) {
        return; // A device or a pipe is written to, never replaced.
    }
    // Symbolic links are followed and kept, even one to a file that does not exist yet. A cycle of
    // links has no known status, so this loop ends.
    while (std::filesystem::status_known(status) && std::filesystem::is_symlink(target_, ignored)) {
        target_ = target_.parent_path() / std::filesystem::read_symlink(target_);
    }
    temporary_ = target_.parent_path() / (".atrium-" + std::to_string(std::random_device()()));
    if (!std::ofstream(temporary_)) {
        fail(std::generic_category().message(errno));
    }
    if (std::filesystem::exists(status)) {
        std::filesystem::permissions(
            temporary_, status.permissions() | std::filesystem::perms::owner_write, ignored);
    }
}

OutputFile::~OutputFile()
{
    if (std::error_code ignored; temporary_ != target_) {
        std::filesystem::remove(temporary_, ignored);
    }
}

void OutputFile::commit()
{
    if (temporary_ == target_) {
        return;
    }
    // Without this, a power cut could leave the new name with none of its content.
    std::error_code problem = platform::sync_file(temporary_);
    if (!problem) {
        std::filesystem::rename(temporary_, target_, problem);
    }
    if (problem) {
        fail(problem.message());
    }
}

void OutputFile::commit(std::string_view content)
{
    std::ofstream file(temporary_, std::ios::binary);
    file << content;
    file.close();
    if (!file) {
        fail(std::generic_category().message(errno));
    }
    commit();
}

void OutputFile::fail(std::string_view problem) const
{
    throw Error("cannot write " + name_.string() + ": " + std::string(problem));
}

} // namespace atrium::cli
