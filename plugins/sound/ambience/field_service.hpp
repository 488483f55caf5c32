#pragma once

#include <atrium/world.hpp>

#include "field.hpp"

namespace atrium::ambience {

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
    /// Null if there is none.
    [[nodiscard]] const Field* find(std::string_view name) const;
    [[nodiscard]] const Field& named(std::string_view name) const;
    void define(std::string_view name, const Field& field);
    void attach_bake(const std::filesystem::path& file);

    World& world_;
    /// With pending edits, by resource id.
    std::vector<std::pair<std::string, Field>> fields_;
};

} // namespace atrium::ambience
