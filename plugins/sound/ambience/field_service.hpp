#pragma once

#include <atrium/world.hpp>

#include <sound/field.hpp>

namespace atrium::sound::ambience {

/// Edits fields, on the writer's thread. Each edit defines a new version of the field's resource,
/// which shares the untouched pixels with the old one.
class FieldService final : public SoundFields {
public:
    explicit FieldService(World& world) : world_(world) {}

    void add(std::string_view name, const FieldSettings& settings, const Raster& strength) override;
    void remove(std::string_view name) override;
    void configure(std::string_view name, const FieldSettings& settings) override;
    [[nodiscard]] FieldSettings settings(std::string_view name) const override;

    void paint(std::string_view name, const Stroke& stroke, float strength) override;
    void fill(std::string_view name, const MapArea& area, float strength) override;
    void paste(std::string_view name, int column, int row, const Raster& strength) override;

    [[nodiscard]] std::string bake(float spacing,
                                   const std::function<void(double)>& progress) override;
    void load_bake(const std::filesystem::path& file) override;

private:
    /// Returns null if there is no such field, whereas `named` throws.
    [[nodiscard]] const FieldResource* find(std::string_view name) const;
    [[nodiscard]] const FieldResource& named(std::string_view name) const;
    /// The resource id that a field of this name has, or would get.
    [[nodiscard]] std::size_t slot_for(std::string_view name) const;
    void define(std::string_view name, FieldResource field);
    void attach_bake(const std::filesystem::path& file);

    World& world_;
    /// Every field by its resource id, including the edits that await the next build.
    std::vector<FieldResource> fields_;
};

} // namespace atrium::sound::ambience
