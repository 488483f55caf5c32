#pragma once

#include "asset.hpp"

namespace atrium::importers::gltf {

/// The values are glTF's own. Only Draco data can hold `int32`.
enum class Component { int8 = 5120, uint8, int16, uint16, int32, uint32, float32 };

[[nodiscard]] std::size_t size_of(Component component);

/// An array of scalars, vectors or matrices. Elements are converted as they are read, so a
/// primitive that uses a few vertices of a large accessor pays only for those.
class Accessor {
public:
    /// Opens the accessor with this index, and checks that all its elements are there. Each must
    /// have `width` components, which is 1, 3, 4 or 16. If `count` is given, it must have that
    /// many.
    Accessor(Asset& asset, const Item& index, int width,
             std::optional<std::size_t> count = std::nullopt);
    /// Views tightly packed elements. `bytes` must outlive this.
    Accessor(std::string_view bytes, Component component, int width, bool normalized);

    [[nodiscard]] std::size_t size() const { return count_; }
    [[nodiscard]] bool holds_indices() const;

    /// `Width` is the one that this was made with.
    template <int Width>
    [[nodiscard]] Eigen::Matrix<double, Width, 1> get(std::size_t index) const
    {
        Eigen::Matrix<double, Width, 1> element;
        read(index, element.data(), Width);
        return element;
    }

    /// Needs holds_indices().
    [[nodiscard]] std::uint32_t index_at(std::size_t index) const
    {
        return static_cast<std::uint32_t>(get<1>(index).value());
    }

private:
    void read_sparse(Asset& asset, const Item& sparse);
    void read(std::size_t index, double* values, int width) const;

    Component component_;
    bool normalized_;
    std::size_t count_;
    std::size_t element_size_;
    std::size_t stride_;
    /// Empty if the elements are zero, but for the sparse ones.
    std::string_view bytes_;
    /// In increasing order.
    std::vector<std::uint32_t> sparse_indices_;
    std::string_view sparse_values_;
};

} // namespace atrium::importers::gltf
