#include <algorithm>
#include <array>
#include <cctype>
#include <memory>

#define ZLIB_CONST // As in bytes.cpp, which a unity build joins to this file.
#include <unzip.h>

#include <atrium/error.hpp>

#include "formats.hpp"

namespace atrium::importers {
namespace {

bool member_name_ends_with(unzFile zip, std::string_view ending)
{
    std::array<char, 1024> buffer{};
    unzGetCurrentFileInfo64(zip, nullptr, buffer.data(), buffer.size() - 1, nullptr, 0, nullptr, 0);
    const std::string_view name = buffer.data();
    return name.size() >= ending.size() &&
           std::ranges::equal(
               name.substr(name.size() - ending.size()), ending,
               [](unsigned char a, unsigned char b) { return std::tolower(a) == std::tolower(b); });
}

} // namespace

std::string zip_member(const std::filesystem::path& archive, std::string_view ending)
{
    const std::unique_ptr<void, decltype(&unzClose)> zip(unzOpen64(archive.c_str()), unzClose);
    if (!zip) {
        throw Error("it is cut off, or is not a zip archive");
    }
    for (int status = unzGoToFirstFile(zip.get()); status == UNZ_OK;
         status = unzGoToNextFile(zip.get())) {
        if (!member_name_ends_with(zip.get(), ending)) {
            continue;
        }
        std::string bytes;
        std::array<char, 1U << 16U> block{};
        int count = unzOpenCurrentFile(zip.get());
        while (count >= 0 &&
               (count = unzReadCurrentFile(zip.get(), block.data(), block.size())) > 0) {
            bytes.append(block.data(), count);
        }
        if (count < 0 || unzCloseCurrentFile(zip.get()) != UNZ_OK) {
            throw Error("its compressed data is damaged");
        }
        return bytes;
    }
    throw Error("its archive holds no " + std::string(ending) + " file");
}

} // namespace atrium::importers
