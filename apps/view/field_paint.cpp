#include "field_paint.hpp"

#include "debug_draw.hpp"
#include "palette.hpp"

namespace atrium::view {
namespace {

constexpr int image_side = 256;

/// A square that is all blank or all painted takes one query.
void sample(Ambience& ambience, const Ambience::Field& field, const Eigen::Vector2i& first,
            int side, std::vector<float>& strengths)
{
    const MapArea& whole = field.settings.area;
    const MapPoint cell = whole.sizes() / image_side;
    const MapPoint corner = whole.min() + cell.cwiseProduct(first.cast<float>());
    const MapArea area(corner, corner + cell * side);
    const float mean = ambience.painted(field.name, area) / area.volume();
    if (side > 1 && mean > 0 && mean < 0.999F) {
        for (int quarter = 0; quarter < 4; ++quarter) {
            sample(ambience, field, first + Eigen::Vector2i(quarter % 2, quarter / 2) * side / 2,
                   side / 2, strengths);
        }
        return;
    }
    for (int row = first.y(); row < first.y() + side; ++row) {
        std::fill_n(&strengths[row * image_side + first.x()], side, std::min(mean, 1.0F));
    }
}

/// `place` is in cells, within the image.
float strength_at(const std::vector<float>& strengths, const MapPoint& place)
{
    const Eigen::Array2f inner = (place.array() - 0.5F).max(0.0F).min(image_side - 1.001F);
    const Eigen::Array2i cell = inner.cast<int>();
    const Eigen::Array2f beyond = inner - cell.cast<float>();
    const float* near = &strengths[cell.y() * image_side + cell.x()];
    const auto along = [&](const float* row) { return row[0] + (row[1] - row[0]) * beyond.x(); };
    return along(near) + (along(near + image_side) - along(near)) * beyond.y();
}

} // namespace

void FieldPaint::tint(Ambience& ambience, const Lens& lens, Picture& picture)
{
    const auto listed = ambience.fields();
    const std::vector<Ambience::Field> fields(listed.begin(), listed.end());
    if (std::exchange(version_, ambience.frame().resource_version()) != version_) {
        images_.clear();
        for (const Ambience::Field& field : fields) {
            images_.push_back({field.settings.area, std::vector<float>(image_side * image_side)});
            sample(ambience, field, {0, 0}, image_side, images_.back().strengths);
        }
    }
    for (std::size_t at = 0; at < picture.pixels.size() && !images_.empty(); ++at) {
        const Eigen::Vector2i pixel(static_cast<int>(at) % picture.columns,
                                    static_cast<int>(at) / picture.columns);
        const Ray ray = lens.ray(pixel.cast<float>().array() + 0.5F);
        const Vec3 point = ray.origin + ray.direction * picture.depths[at];
        const MapPoint place(point.x(), point.z());
        for (std::size_t i = 0; i < images_.size(); ++i) {
            if (const FieldImage& image = images_[i]; image.area.contains(place)) {
                const float strength = strength_at(
                    image.strengths,
                    (place - image.area.min()).cwiseQuotient(image.area.sizes()) * image_side);
                picture.pixels[at] =
                    blend(picture.pixels[at], palette::fields[i % palette::fields.size()],
                          0.55F * strength);
            }
        }
    }
}

} // namespace atrium::view
