// meshoptimizer checks the data that it decodes, but only asserts that strides and counts suit
// the mode and the filter. So those are checked here.

#include "meshopt.hpp"

#include <meshoptimizer.h>

namespace atrium::importers::gltf {
namespace {

using Decoder = int (*)(void*, std::size_t, std::size_t, const unsigned char*, std::size_t);
using Filter = void (*)(void*, std::size_t, std::size_t);

/// No version of the encodings packs more bytes than this into one.
constexpr std::uint64_t max_meshopt_ratio = 1024;
constexpr int unknown_encoding = -1;

Decoder decoder_for(const Item& mode, std::uint64_t count, std::uint64_t stride)
{
    const bool is_index_size = stride == 2 || stride == 4;
    if (mode.text() == "ATTRIBUTES" && stride % 4 == 0 && stride > 0 && stride <= 256) {
        return meshopt_decodeVertexBuffer;
    }
    if (mode.text() == "TRIANGLES" && is_index_size && count % 3 == 0) {
        return meshopt_decodeIndexBuffer;
    }
    if (mode.text() == "INDICES" && is_index_size) {
        return meshopt_decodeIndexSequence;
    }
    mode.fail("is " + excerpt(mode.text()) +
              ", which is unknown or does not suit the stride and the count");
}

/// Returns null for no filter. The filter `COLOR` is not needed, since colours are never read.
Filter filter_for(const Item& packing, std::uint64_t stride)
{
    const std::string_view name = packing.text_or("filter", "NONE");
    if (name == "NONE") {
        return nullptr;
    }
    if (name == "OCTAHEDRAL" && (stride == 4 || stride == 8)) {
        return meshopt_decodeFilterOct;
    }
    if (name == "QUATERNION" && stride == 8) {
        return meshopt_decodeFilterQuat;
    }
    if (name == "EXPONENTIAL" && stride % 4 == 0) {
        return meshopt_decodeFilterExp;
    }
    packing.at("filter").fail("is " + excerpt(name) + ", which does not suit this data");
}

} // namespace

std::optional<std::string> meshopt_decoded(std::string_view packed, const Item& packing)
{
    const std::uint64_t count = packing.at("count").whole();
    const std::uint64_t stride = packing.at("byteStride").whole();
    const Decoder decode = decoder_for(packing.at("mode"), count, stride);
    const Filter filter = filter_for(packing, stride);
    if (count == 0 || count * stride > max_meshopt_ratio * packed.size()) {
        packing.fail("has a count that its data cannot hold");
    }
    std::string bytes(count * stride, '\0');
    const int status = decode(bytes.data(), count, stride,
                              reinterpret_cast<const unsigned char*>(packed.data()), packed.size());
    if (status == unknown_encoding) {
        return std::nullopt;
    }
    if (status != 0) {
        packing.fail("has data that is cut off or damaged");
    }
    if (filter != nullptr) {
        filter(bytes.data(), count, stride);
    }
    return bytes;
}

} // namespace atrium::importers::gltf
