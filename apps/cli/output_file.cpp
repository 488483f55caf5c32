#include "output_file.hpp"

#include <cerrno>
#include <fstream>
#include <random>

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
    if (std::filesystem::exists(status)) {
        target_ = std::filesystem::canonical(path); // A link stays a link.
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
    std::error_code problem;
    if (draft_ != target_) {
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
