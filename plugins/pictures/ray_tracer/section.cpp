#include "section.hpp"

#include <algorithm>

namespace atrium::tracer {

void Section::start(int columns, int first_row, int end_row, const Lens::Pixel& within)
{
    columns_ = columns;
    rows_ = end_row - first_row;
    first_row_ = first_row;
    within_ = within;
    for (std::vector<Sample>& scan : scans_) {
        scan.resize(static_cast<std::size_t>(columns_) * rows_);
    }
}

void Section::scan(std::size_t line, const Lens& lens, OcclusionRay& occlusion)
{
    const int axis = std::cmp_less(line, rows_) ? 0 : 1;
    const int index = static_cast<int>(line) - axis * rows_;
    const int count = axis == 0 ? columns_ : rows_;
    const std::span cuts = std::span(scans_[axis]).subspan(index * count, count);
    std::ranges::fill(cuts, Sample());

    // From a pixel before the first to one after the last, so that no end is taken for a face.
    Lens::Pixel from = within_ + Lens::Pixel(0, first_row_);
    from[1 - axis] += static_cast<float>(index);
    from[axis] -= 1;
    const Lens::Pixel to = from + Lens::Pixel::Unit(axis) * (count + 1);
    const auto paint = [&](int first, int last, const Sample& cut) {
        for (int i = std::max(first, 0); i <= std::min(last, count - 1); ++i) {
            cuts[i] = cut.fill > cuts[i].fill ? cut : cuts[i];
        }
    };
    const auto pixel_at = [&](float metres) {
        return static_cast<int>(std::lround(metres / lens.pixel_metres(0))) - 1;
    };
    for (const Layer& layer : occlusion.layers(lens.ray(from).origin, lens.ray(to).origin)) {
        const Object& object = *occlusion.frame().find(layer.object);
        if (object.role == Role::terrain && !object.mesh.closed()) {
            continue;
        }
        const int first = pixel_at(layer.enter);
        const int last = pixel_at(layer.exit);
        paint(first, last,
              {layer.object, layer.material, object.mesh.faces_inward() ? Fill::rock : Fill::wall});
        paint(first, first, {layer.object, layer.material, Fill::face});
        paint(last, last, {layer.object, layer.exit_material, Fill::face});
    }
}

Section::Sample Section::at(int column, int row) const
{
    const Sample& along = scans_[0][(row - first_row_) * columns_ + column];
    const Sample& across = scans_[1][column * rows_ + row - first_row_];
    if (along.fill == Fill::face || across.fill == Fill::face) {
        return along.fill == Fill::face ? along : across;
    }
    // In an open mesh, one line alone may pair two faces across a room.
    return across.fill < along.fill ? across : along;
}

} // namespace atrium::tracer
