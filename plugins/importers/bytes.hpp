#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace atrium::importers {

/// The largest tile map, voxel file or picture: 256 MiB.
inline constexpr std::size_t max_file_bytes = std::size_t{256} << 20U;
/// How deeply a file's groups may nest. The readers recurse, so this bounds their stack.
inline constexpr int max_nesting = 64;

/// Throws "it has more than LIMIT WHAT, which is the limit" if `count` is over it.
void check_limit(std::uint64_t count, std::uint64_t limit, std::string_view what);

/// Reads a whole file. Throws if it is empty, unreadable or larger than `limit` bytes.
[[nodiscard]] std::string read_bytes(const std::filesystem::path& file,
                                     std::size_t limit = max_file_bytes);

/// Passes over white space and padding. Throws at any other character that is not a digit.
[[nodiscard]] std::string from_base64(std::string_view text);

// The decompressors throw as soon as their output passes `limit` bytes, so that a small file cannot
// use up the memory.

/// Accepts both zlib and gzip streams.
[[nodiscard]] std::string inflated(std::string_view packed, std::size_t limit);
[[nodiscard]] std::string zstd_decompressed(std::string_view packed, std::size_t limit);

/// Takes bytes from the front of a view, and throws if they run out.
class ByteReader {
public:
    explicit ByteReader(std::string_view bytes) : rest_(bytes) {}

    [[nodiscard]] bool done() const { return rest_.empty(); }

    std::string_view take(std::uint64_t count)
    {
        if (count > rest_.size()) {
            fail();
        }
        const std::string_view taken = rest_.substr(0, count);
        rest_.remove_prefix(count);
        return taken;
    }

    std::uint8_t byte() { return static_cast<std::uint8_t>(take(1).front()); }

    std::uint32_t little_endian_32()
    {
        std::uint32_t number = 0;
        for (unsigned shift = 0; shift < 32; shift += 8) {
            number |= std::uint32_t{byte()} << shift;
        }
        return number;
    }

    /// Reads an unsigned number of `size` bytes, which is at most four.
    std::uint32_t big_endian(std::size_t size)
    {
        std::uint32_t number = 0;
        for (std::size_t i = 0; i < size; ++i) {
            number = number << 8U | byte();
        }
        return number;
    }

private:
    [[noreturn]] static void fail();

    std::string_view rest_;
};

} // namespace atrium::importers
