#include "output_file.hpp"

#include <cerrno>
#include <fstream>
#include <random>

#include <atrium/detail/platform.hpp>
#include <atrium/error.hpp>

namespace atrium::cli {

OutputFile::OutputFile(const std::filesystem::path& path) : name_(path), target_(path), draft_(path)
{
    std::error_code ignored;
    const auto status = std::filesystem::status(path, ignored);
    if (std::filesystem::is_directory(status)) {
        fail("it is a folder");
    }
    if (std::filesystem::is_other(status)) {
        return; // A device or a pipe is written to, never replaced.
    }
    // A link stays a link, even to a file that is not there yet. A ring of them has no status.
    while (std::filesystem::status_known(status) && std::filesystem::is_symlink(target_, ignored)) {
        target_ = target_.parent_path() / std::filesystem::read_symlink(target_);
    }
    draft_ = target_.parent_path() / (".atrium-" + std::to_string(std::random_device()()));
    if (!std::ofstream(draft_)) {
        fail(std::generic_category().message(errno));
    }
    if (std::filesystem::exists(status)) {
        std::filesystem::permissions(
            draft_, status.permissions() | std::filesystem::perms::owner_write, ignored);
    }
}

OutputFile::~OutputFile()
{
    if (std::error_code ignored; draft_ != target_) {
        std::filesystem::remove(draft_, ignored);
    }
}

void OutputFile::commit()
{
    if (draft_ == target_) {
        return;
    }
    // Or a power cut could leave the new name with none of its content.
    std::error_code problem = platform::sync_file(draft_);
    if (!problem) {
        std::filesystem::rename(draft_, target_, problem);
    }
    if (problem) {
        fail(problem.message());
    }
}

void OutputFile::commit(std::string_view content)
{
    std::ofstream file(draft_, std::ios::binary);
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
