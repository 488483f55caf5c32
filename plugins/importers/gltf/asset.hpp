#pragma once

#include <filesystem>
#include <map>
#include <memory>

#include "item.hpp"

namespace atrium::importers::gltf {

/// A glTF file's JSON and its binary data. A buffer is read, and a view is decompressed, when it is
/// first asked for, so those that hold only images or animations cost nothing.
class Asset {
public:
    /// Reads JSON or a GLB container, whatever the file's extension is.
    explicit Asset(const std::filesystem::path& file);
    Asset(const Asset&) = delete;
    Asset& operator=(const Asset&) = delete;
    ~Asset();

    /// Nothing else may be called on such a file.
    [[nodiscard]] bool is_version_1() const;
    /// Throws if the file needs a version or an extension that the reader does not have.
    void check_requirements() const;

    [[nodiscard]] Item root() const { return Item(*document_); }
    /// The bytes of the buffer view with this index. They last as long as the asset.
    [[nodiscard]] std::string_view view(const Item& index);
    /// The size of the file, and of those that it links to and that have been read.
    [[nodiscard]] std::uint64_t size() const { return size_; }

    /// Counts `bytes` that are about to be made for `item`, and throws if the total is out of all
    /// proportion to size(). A few bytes can refer to the same data any number of times, so this is
    /// what bounds memory and time.
    void spend(std::uint64_t bytes, const Item& item);

private:
    std::string_view buffer(const Item& index);
    /// The bytes that an object's `buffer`, `byteOffset` and `byteLength` select.
    std::string_view slice(const Item& range);
    std::string_view file_bytes(const std::filesystem::path& file);

    std::filesystem::path folder_;
    /// Null for a GLB container of version 1.
    std::unique_ptr<nlohmann::json> document_;
    std::optional<std::string_view> binary_chunk_;
    std::map<std::filesystem::path, std::string> files_;
    std::map<std::uint32_t, std::string> embedded_buffers_;
    std::map<std::uint32_t, std::string_view> buffers_;
    std::map<std::uint32_t, std::string> decompressed_views_;
    std::uint64_t size_ = 0;
    std::uint64_t spent_ = 0;
};

} // namespace atrium::importers::gltf
