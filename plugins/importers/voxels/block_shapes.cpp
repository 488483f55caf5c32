// Approximates the Minecraft blocks that are not cubes by a few boxes each. All sizes here are in
// sixteenths of a block, as in the game's own models.

#include <algorithm>
#include <string>

#include "block_names.hpp"
#include "surfaces.hpp"

namespace atrium::importers {
namespace {

constexpr int half_voxel = steps_per_voxel / 2;
constexpr int door_thickness = 3;
constexpr auto compass_names = std::to_array<std::string_view>({"north", "east", "south", "west"});

/// Returns the direction that is so many right turns from north, which is -Z.
Voxel compass(std::size_t turns)
{
    const Voxel ahead = turns % 2 == 0 ? Voxel(0, 0, -1) : Voxel(1, 0, 0);
    return turns % 4 < 2 ? ahead : Voxel(-ahead);
}

SubvoxelBox whole_cell()
{
    return {Voxel::Zero(), Voxel::Constant(steps_per_voxel)};
}

/// Returns the part of `piece` that is within `depth` of the cell's side in that direction.
SubvoxelBox along_side(const Voxel& direction, int depth, const SubvoxelBox& piece = whole_cell())
{
    return piece.intersection(whole_cell().translated((steps_per_voxel - depth) * direction));
}

SubvoxelBox post(int width)
{
    const Voxel margin(half_voxel - width / 2, 0, half_voxel - width / 2);
    return {margin, whole_cell().max() - margin};
}

class BlockState {
public:
    explicit BlockState(std::string_view properties) : properties_(properties) {}

    /// Returns a property's value, or an empty view if it is not given.
    [[nodiscard]] std::string_view operator[](std::string_view key) const
    {
        for (const char before : {'[', ','}) {
            const std::string start = before + std::string(key) + '=';
            if (const auto at = properties_.find(start); at != std::string_view::npos) {
                const std::string_view rest = properties_.substr(at + start.size());
                return rest.substr(0, rest.find_first_of(",]"));
            }
        }
        return {};
    }

    /// Returns the direction that the block faces, after some right turns.
    [[nodiscard]] Voxel facing(std::size_t turns = 0) const
    {
        return compass(std::ranges::find(compass_names, (*this)["facing"]) - compass_names.begin() +
                       turns);
    }

    /// Returns up if the property `key` is "top", and otherwise down.
    [[nodiscard]] Voxel level(std::string_view key) const
    {
        return {0, (*this)[key] == "top" ? 1 : -1, 0};
    }

private:
    std::string_view properties_;
};

std::vector<SubvoxelBox> stair_pieces(const BlockState& state)
{
    const std::string_view shape = state["shape"];
    const Voxel corner = state.facing(shape.ends_with("left") ? 3 : 1);
    const SubvoxelBox upper = along_side(-state.level("half"), half_voxel);
    const SubvoxelBox step = along_side(state.facing(), half_voxel, upper);
    std::vector pieces{along_side(state.level("half"), half_voxel),
                       shape.starts_with("outer") ? along_side(corner, half_voxel, step) : step};
    if (shape.starts_with("inner")) {
        pieces.push_back(
            along_side(corner, half_voxel, along_side(state.facing(2), half_voxel, upper)));
    }
    return pieces;
}

/// A pane or a wall is a post that extends to each side that it joins. It joins every side that its
/// state does not rule out.
std::vector<SubvoxelBox> joining_pieces(const BlockState& state, int width)
{
    std::vector<SubvoxelBox> pieces(2, post(width));
    for (std::size_t side = 0; side < compass_names.size(); ++side) {
        if (const std::string_view joins = state[compass_names[side]];
            joins != "false" && joins != "none") {
            pieces[side % 2].extend(
                post(width).translated((half_voxel - width / 2) * compass(side)));
        }
    }
    if (pieces[0].contains(pieces[1]) || pieces[1].contains(pieces[0])) {
        return {pieces[0].merged(pieces[1])};
    }
    return pieces;
}

/// Returns the height of a block that lies on the floor of its cell, or 0 for any other.
int lying_height(std::string_view name, const BlockState& state)
{
    if (name == "snow") {
        const std::string_view layers = state["layers"];
        return 2 * (layers.empty() ? 1 : std::clamp(layers.front() - '0', 1, 8));
    }
    if (name.ends_with("carpet")) {
        return 1;
    }
    return name.ends_with("_bed") ? 9 : 0;
}

} // namespace

std::vector<SubvoxelBox> block_pieces(std::string_view name, std::string_view properties)
{
    const BlockState state(properties);
    const bool open = state["open"] == "true";
    if (name.ends_with("_stairs")) {
        return stair_pieces(state);
    }
    if (name.ends_with("_slab") && state["type"] != "double") {
        return {along_side(state.level("type"), half_voxel)};
    }
    if (name.ends_with("trapdoor")) {
        return {along_side(open ? state.facing(2) : state.level("half"), door_thickness)};
    }
    if (name.ends_with("_door")) {
        const Voxel hinge = state.facing(state["hinge"] == "right" ? 1 : 3);
        return {along_side(open ? hinge : state.facing(2), door_thickness)};
    }
    if (name.ends_with("_pane")) {
        return joining_pieces(state, 2);
    }
    if (name.ends_with("_wall")) {
        return joining_pieces(state, 8);
    }
    // Sight and sound pass between rails and bars.
    if (matches_any("*fence *_bars", name)) {
        return {post(name.ends_with("fence") ? 4 : 2)};
    }
    if (const int height = lying_height(name, state); height > 0) {
        return {along_side({0, -1, 0}, height)};
    }
    return {};
}

} // namespace atrium::importers
