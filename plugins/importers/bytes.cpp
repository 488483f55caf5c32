#include "bytes.hpp"

#include <algorithm>
#include <array>
#include <fstream>
#include <memory>

#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

#include <atrium/error.hpp>

namespace atrium::importers {
namespace {

/// Makes room for more output. It goes up to one byte past the limit, so that too much output can
/// be told from exactly enough.
void grow_output(std::string& output, std::size_t limit)
{
    output.resize(std::min(limit + 1, std::max<std::size_t>(4 * output.size(), 1U << 16U)));
}

void check_unpacked(std::size_t size, std::size_t limit)
{
    if (size > limit) {
        throw Error("the compressed data unpacks to more than " + std::to_string(limit) +
                    " bytes, which is the limit");
    }
}

} // namespace

void check_limit(std::uint64_t count, std::uint64_t limit, std::string_view what)
{
    if (count > limit) {
        throw Error("it has more than " + std::to_string(limit) + " " + std::string(what) +
                    ", which is the limit");
    }
}

std::string read_bytes(const std::filesystem::path& file, std::size_t limit)
{
    std::error_code problem;
    const std::uintmax_t size = std::filesystem::file_size(file, problem);
    std::ifstream stream(file, std::ios::binary);
    if (problem || !stream) {
        throw Error("cannot open it");
    }
    if (size == 0) {
        throw Error("it is empty");
    }
    check_limit(size, limit, "bytes");
    std::string bytes(size, '\0');
    if (!stream.read(bytes.data(), static_cast<std::streamsize>(size))) {
        throw Error("cannot read it");
    }
    return bytes;
}

std::string from_base64(std::string_view text)
{
    constexpr std::string_view digits =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    std::array<std::uint32_t, 256> values{};
    values.fill(digits.size());
    for (std::uint32_t value = 0; value < digits.size(); ++value) {
        values[static_cast<std::uint8_t>(digits[value])] = value;
    }
    std::string bytes;
    bytes.reserve(text.size() / 4 * 3 + 2);
    std::uint32_t bits = 0;
    unsigned held = 0;
    for (const char letter : text) {
        if (const auto value = values[static_cast<std::uint8_t>(letter)]; value < digits.size()) {
            bits = bits << 6U | value;
            held += 6;
        } else if (std::string_view("= \t\r\n").find(letter) == std::string_view::npos) {
            throw Error("its data is not base64");
        }
        if (held >= 8) {
            held -= 8;
            bytes += static_cast<char>(bits >> held);
        }
    }
    return bytes;
}

std::string inflated(std::string_view packed, std::size_t limit)
{
    // Adding this to the window size makes zlib detect a zlib or a gzip header.
    constexpr int either_header = 32;
    z_stream stream{};
    if (inflateInit2(&stream, MAX_WBITS + either_header) != Z_OK) {
        throw std::bad_alloc();
    }
    const std::unique_ptr<z_stream, decltype(&inflateEnd)> ender(&stream, inflateEnd);
    stream.next_in = reinterpret_cast<const Bytef*>(packed.data());
    stream.avail_in = static_cast<uInt>(packed.size());
    std::string output;
    for (int status = Z_OK; status != Z_STREAM_END;) {
        if (stream.total_out == output.size()) {
            grow_output(output, limit);
        }
        stream.next_out = reinterpret_cast<Bytef*>(output.data() + stream.total_out);
        stream.avail_out = static_cast<uInt>(output.size() - stream.total_out);
        status = inflate(&stream, Z_NO_FLUSH);
        if (status == Z_BUF_ERROR) {
            throw Error("the compressed data is cut off");
        }
        if (status != Z_OK && status != Z_STREAM_END) {
            throw Error(std::string("the compressed data is damaged: ") +
                        (stream.msg != nullptr ? stream.msg : zError(status)));
        }
        check_unpacked(stream.total_out, limit);
    }
    output.resize(stream.total_out);
    return output;
}

std::string zstd_decompressed(std::string_view packed, std::size_t limit)
{
    const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(),
                                                                       ZSTD_freeDCtx);
    if (!context) {
        throw std::bad_alloc();
    }
    ZSTD_inBuffer input{packed.data(), packed.size(), 0};
    std::string output;
    std::size_t made = 0;
    for (std::size_t status = 1; status != 0;) {
        grow_output(output, limit);
        ZSTD_outBuffer room{output.data(), output.size(), made};
        status = ZSTD_decompressStream(context.get(), &room, &input);
        if (ZSTD_isError(status) != 0) {
            throw Error(std::string("the compressed data is damaged: ") +
                        ZSTD_getErrorName(status));
        }
        made = room.pos;
        check_unpacked(made, limit);
        if (status != 0 && made < output.size()) {
            throw Error("the compressed data is cut off");
        }
    }
    output.resize(made);
    return output;
}

void ByteReader::fail()
{
    throw Error("it is cut off or damaged: the data ends too soon");
}

} // namespace atrium::importers
