#include "brick_builder.hpp"

namespace atrium::rooms {

std::shared_ptr<const Brick> BrickBuilder::build(const Cell& key)
{
    links_.cut(key, faces_.find(geometry_, lattice_, reach_of(key, key)));
    auto brick = std::make_shared<Brick>();
    brick->components.resize(links_.label(matter_.find(key, links_, faces_.objects()), labels_));
    brick->labels = Labels(labels_);
    sum_cells(key, *brick);
    add_crossings(*brick);
    choose_hearts(key, *brick);
    for (int direction = 0; direction < direction_count; ++direction) {
        brick->sides[direction] = side(direction);
    }
    return brick;
}

void BrickBuilder::sum_cells(const Cell& key, Brick& brick) const
{
    for (int cell = 0; cell < brick_cells; ++cell) {
        if (labels_[cell] == no_air) {
            continue;
        }
        Summary& summary = brick.components[labels_[cell] - 1].summary;
        const Point point = centre(cell_of(key, cell));
        summary.volume += 1;
        summary.cells += 1;
        summary.centre_sum += point;
        summary.bounds.extend(point);
        links_.for_each_linked(cell, [&](int other) {
            if (labels_[other] == no_air) {
                summary.borders.bare_matter = true;
            }
        });
    }
}

void BrickBuilder::add_crossings(Brick& brick) const
{
    const Object* last_object = nullptr;
    bool last_is_air_volume = false;
    const auto is_air_volume = [&](const Object& object) {
        if (&object != last_object) {
            last_object = &object;
            last_is_air_volume =
                object.mesh.closed() && !object.mesh.faces_inward() && toolkit::is_air(object);
        }
        return last_is_air_volume;
    };

    for (const Cut& cut : links_.cuts()) {
        if (labels_[cut.cell] == no_air) {
            continue;
        }
        const Face& face = *cut.face;
        const bool front = cut.meets_front();
        (face.air ? brick.openings : brick.walls)
            .emplace_back(cut.cell, cut.direction, cut.distance,
                          front ? Point(-face.normal) : face.normal);

        // A cell stands for air up to half a link away. Links along all three axes meet a slanted
        // face, and the squares of its normal share the correction among them.
        Summary& summary = brick.components[labels_[cut.cell] - 1].summary;
        const double facing = face.normal[cut.direction / 2];
        summary.volume += (cut.distance - 0.5) * facing * facing;

        const bool built = face.object->role == Role::architecture;
        summary.borders |= {.front = built && front,
                            .back = built && !front,
                            .air_object = face.air && !front && is_air_volume(*face.object)};
    }
    brick.walls.shrink_to_fit();
    brick.openings.shrink_to_fit();
}

void BrickBuilder::choose_hearts(const Cell& key, Brick& brick) const
{
    std::vector<Point> middles;
    middles.reserve(brick.components.size());
    for (const Component& component : brick.components) {
        middles.emplace_back(component.summary.middle() - centre(key * brick_side));
    }
    // Elbow room first, then nearness to the middle.
    std::vector<std::pair<float, double>> best(middles.size(), {-1, 0});
    for (int cell = 0; cell < brick_cells; ++cell) {
        if (labels_[cell] == no_air) {
            continue;
        }
        const int index = labels_[cell] - 1;
        const std::pair merit(links_.elbow_room(cell),
                              -(centre(offset_in_brick(cell)) - middles[index]).squaredNorm());
        if (merit > best[index]) {
            best[index] = merit;
            brick.components[index].heart = cell;
            brick.components[index].roomy = merit.first == 1;
        }
    }
}

std::vector<SideRun> BrickBuilder::side(int direction) const
{
    std::vector<SideRun> runs;
    for (int line = 0; line < brick_side * brick_side; ++line) {
        const int cell = cell_on_line(direction / 2, line, direction % 2 * (brick_side - 1));
        const Label label = links_.is_cut(cell, direction) ? no_air : labels_[cell];
        if (runs.empty() || runs.back().label != label) {
            runs.push_back({0, label});
        }
        runs.back().end = line + 1;
    }
    runs.shrink_to_fit();
    return runs;
}

} // namespace atrium::rooms
