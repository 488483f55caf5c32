#include "accessor.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <limits>

namespace atrium::importers::gltf {
namespace {

static_assert(std::endian::native == std::endian::little);

Component component_of(const Item& owner)
{
    const Item type = owner.at("componentType");
    const std::uint64_t code = type.whole();
    if (code < static_cast<std::uint64_t>(Component::int8) ||
        code > static_cast<std::uint64_t>(Component::float32)) {
        type.fail("is " + std::to_string(code) + ", which glTF 2.0 does not define");
    }
    return static_cast<Component>(code);
}

/// The bytes from the first to the last of `count` elements, which start at the `byteOffset` of
/// `owner` in its `bufferView`.
std::string_view element_bytes(Asset& asset, const Item& owner, std::uint64_t count,
                               std::uint64_t size, std::uint64_t stride)
{
    const std::string_view view = asset.view(owner.at("bufferView"));
    const std::uint64_t offset = owner.whole_or("byteOffset", 0);
    const std::uint64_t length = count == 0 ? 0 : (count - 1) * stride + size;
    if (offset + length > view.size()) {
        owner.fail("has " + std::to_string(count) + " elements, which its buffer view cannot hold");
    }
    return view.substr(offset, length);
}

template <class Number>
void convert(const char* bytes, bool normalized, double* values, int width)
{
    for (int i = 0; i < width; ++i) {
        Number number{};
        std::memcpy(&number, bytes + i * sizeof number, sizeof number);
        values[i] = number;
        if (normalized && std::is_integral_v<Number>) {
            values[i] = std::max(values[i] / std::numeric_limits<Number>::max(), -1.0);
        }
    }
}

} // namespace

std::size_t size_of(Component component)
{
    return component <= Component::uint8 ? 1 : component <= Component::uint16 ? 2 : 4;
}

Accessor::Accessor(std::string_view bytes, Component component, int width, bool normalized)
    : component_(component), normalized_(normalized),
      count_(bytes.size() / (width * size_of(component))),
      element_size_(width * size_of(component)), stride_(element_size_), bytes_(bytes)
{
}

Accessor::Accessor(Asset& asset, const Item& index, int width, std::optional<std::size_t> count)
    : Accessor({}, component_of(index.element_of("accessors")), width,
               index.element_of("accessors").flag_or("normalized", false))
{
    const Item item = index.element_of("accessors");
    const std::string type = width == 1    ? "SCALAR"
                             : width == 16 ? "MAT4"
                                           : "VEC" + std::to_string(width);
    if (item.at("type").text() != type) {
        index.fail("must be an accessor of type " + type);
    }
    count_ = item.at("count").whole();
    if (count && count_ != *count) {
        index.fail("has " + std::to_string(count_) + " elements, but it needs " +
                   std::to_string(*count));
    }
    const auto view = item.find("bufferView");
    if (view) {
        // Early exporters wrote a stride of 0 for elements that are tightly packed.
        const std::uint64_t stride = view->element_of("bufferViews").whole_or("byteStride", 0);
        stride_ = stride == 0 ? element_size_ : stride;
        if (stride_ < element_size_) {
            item.fail("has elements that are longer than the stride of its buffer view");
        }
        bytes_ = element_bytes(asset, item, count_, element_size_, stride_);
    }
    if (const auto sparse = item.find("sparse")) {
        read_sparse(asset, *sparse);
    }
    if (!view && !count && count_ > asset.size()) {
        item.fail("has " + std::to_string(count_) + " elements, which the file cannot hold");
    }
}

bool Accessor::holds_indices() const
{
    return !normalized_ && (component_ == Component::uint8 || component_ == Component::uint16 ||
                            component_ == Component::uint32);
}

void Accessor::read_sparse(Asset& asset, const Item& sparse)
{
    const std::uint64_t count = sparse.at("count").whole();
    const Item source = sparse.at("indices");
    const Component component = component_of(source);
    const std::size_t size = size_of(component);
    const Accessor indices(element_bytes(asset, source, count, size, size), component, 1, false);
    if (!indices.holds_indices()) {
        source.fail("must be unsigned integers");
    }
    sparse_values_ = element_bytes(asset, sparse.at("values"), count, element_size_, element_size_);
    asset.spend(count * sizeof(std::uint32_t), sparse);
    for (std::size_t i = 0; i < count; ++i) {
        const std::uint32_t index = indices.index_at(i);
        if (index >= count_ || (i > 0 && index <= sparse_indices_.back())) {
            source.fail("are out of range, or do not increase");
        }
        sparse_indices_.push_back(index);
    }
}

void Accessor::read(std::size_t index, double* values, int width) const
{
    const char* element = nullptr;
    if (const auto found = std::ranges::lower_bound(sparse_indices_, index);
        found != sparse_indices_.end() && *found == index) {
        element = sparse_values_.data() + (found - sparse_indices_.begin()) * element_size_;
    } else if (!bytes_.empty()) {
        element = bytes_.data() + index * stride_;
    } else {
        std::fill_n(values, width, 0.0);
        return;
    }
    switch (component_) {
    case Component::int8:
        convert<std::int8_t>(element, normalized_, values, width);
        break;
    case Component::uint8:
        convert<std::uint8_t>(element, normalized_, values, width);
        break;
    case Component::int16:
        convert<std::int16_t>(element, normalized_, values, width);
        break;
    case Component::uint16:
        convert<std::uint16_t>(element, normalized_, values, width);
        break;
    case Component::int32:
        convert<std::int32_t>(element, normalized_, values, width);
        break;
    case Component::uint32:
        convert<std::uint32_t>(element, normalized_, values, width);
        break;
    case Component::float32:
        convert<float>(element, normalized_, values, width);
        break;
    }
}

} // namespace atrium::importers::gltf
