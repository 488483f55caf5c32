#include "pending_frame.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <functional>
#include <limits>
#include <optional>

#include <atrium/detail/platform.hpp>
#include <atrium/detail/require.hpp>
#include <atrium/error.hpp>
#include <atrium/internal/packed_id.hpp>

#include "frame_data.hpp"
#include "mesh_data.hpp"
#include "text.hpp"

namespace atrium {
namespace {

using platform::Float4;
/// A matrix as three SIMD registers. Eigen would fill them through memory, which stalls.
using Columns = std::array<Float4, 3>;

Float4 in_lanes(const Vec3& vector)
{
    return Float4{vector.x(), vector.y(), vector.z(), 0};
}

Columns columns_of(const Eigen::Matrix3f& matrix)
{
    return {in_lanes(matrix.col(0)), in_lanes(matrix.col(1)), in_lanes(matrix.col(2))};
}

using Double2 = double __attribute__((vector_size(16)));
using Int4 = std::int32_t __attribute__((vector_size(16)));

Float4 magnitude(Float4 values)
{
    return std::bit_cast<Float4>(std::bit_cast<Int4>(values) & 0x7FFFFFFF);
}

/// Whether a comparison held in all four lanes.
bool all_lanes(Int4 mask)
{
#ifdef __SSE__
    return __builtin_ia32_movmskps(std::bit_cast<Float4>(mask)) == 15;
#else
    return (mask[0] & mask[1] & mask[2] & mask[3]) != 0;
#endif
}

void store_columns(Eigen::Matrix3f& matrix, const Columns& columns)
{
    // The next column overwrites the spare lane.
    std::memcpy(matrix.col(0).data(), columns.data(), sizeof(Float4));
    std::memcpy(matrix.col(1).data(), &columns[1], sizeof(Float4));
    matrix.col(2) = Vec3(columns[2][0], columns[2][1], columns[2][2]);
}

/// The lowest and highest corners of a box that is not empty, once it is placed. Each row takes the
/// lower and the higher product along each axis, so no corner is transformed.
std::array<Float4, 2> placed_corners(const Columns& linear, Float4 position, const Box& local)
{
    Float4 low{};
    Float4 high{};
    ATRIUM_UNROLL(3)
    for (int axis = 0; axis < 3; ++axis) {
        const Float4 one = linear[axis] * local.min()[axis];
        const Float4 other = linear[axis] * local.max()[axis];
        low += other < one ? other : one;
        high += one < other ? other : one;
    }
    return {low + position, high + position};
}

Box box_of(const std::array<Float4, 2>& corners)
{
    const auto& [low, high] = corners;
    return {Vec3(low[0], low[1], low[2]), Vec3(high[0], high[1], high[2])};
}

void check_scale(const Vec3& scale)
{
    const Eigen::Array3f factors = scale.array().abs();
    if (!(factors >= 1e-9F && factors <= 1e9F).all()) {
        throw Error("scale must be from 1e-9 to 1e9 in size along every axis");
    }
}

/// Stored bakes hold a checksum of an object's `linear`, so the rounding here and in
/// set_orientation() must never change.
struct UnitRotation {
    explicit UnitRotation(const Rotation& rotation) : given(rotation)
    {
        const Eigen::Vector4d given_xyzw = given.coeffs().cast<double>();
        std::memcpy(&xy, given_xyzw.data(), sizeof xy);
        std::memcpy(&zw, &given_xyzw[2], sizeof zw);
        const Double2 squares = xy * xy + zw * zw;
        const double sum = squares[0] + squares[1];
        if (sum == 0 || !std::isfinite(sum)) {
            throw Error("rotation must be finite, and not all zeros");
        }
        const double norm = std::sqrt(sum);
        xy /= norm;
        zw /= norm;
    }

    const Rotation& given;
    Double2 xy{};
    Double2 zw{};
};

/// Returns the new `linear`.
Columns set_orientation(Object& object, const UnitRotation& rotation, const Vec3& scale)
{
    // The entries are found in pairs, each named by its row and column.
    const Double2 xy = rotation.xy;
    const Double2 yx{xy[1], xy[0]};
    const Double2 z{rotation.zw[0], rotation.zw[0]};
    const Double2 w = Double2{rotation.zw[1], rotation.zw[1]} * Double2{-1, 1};
    const Double2 m00_m11 = 1 - 2 * (yx * yx + z * z);
    const Double2 m10_m01 = 2 * (xy * yx - z * w);
    const Double2 m20_m21 = 2 * (xy * z + yx * w);
    const Double2 m02_m12 = 2 * (xy * z - yx * w);
    const Double2 m22 = 1 - 2 * (xy * xy + yx * yx);
    const auto column = [&](int axis, Double2 upper, double lowest) {
        const Float4 turn = __builtin_convertvector(
            __builtin_shufflevector(upper, Double2{lowest, 0}, 0, 1, 2, 3), Float4);
        // Entries that are zero but for rounding become zero. Quarter turns are then exact, so that
        // rotated boxes still meet.
        return (magnitude(turn) > 1e-9F ? turn : 0) * scale[axis];
    };
    const Columns linear{column(0, Double2{m00_m11[0], m10_m01[0]}, m20_m21[0]),
                         column(1, Double2{m10_m01[1], m00_m11[1]}, m20_m21[1]),
                         column(2, m02_m12, m22[0])};
    store_columns(object.linear, linear);
    object.rotation = rotation.given;
    object.scale = scale;
    object.only_moved = linear[0][0] == 1 && object.linear == Eigen::Matrix3f::Identity();
    return linear;
}

float checked_speed(float top_speed)
{
    if (!std::isfinite(top_speed) || top_speed < 0) {
        throw Error("top_speed must be finite and not negative");
    }
    return top_speed;
}

void set_bounds(Object& object, const Columns& linear)
{
    const Box& local = MeshAccess::bounds(object.mesh);
    const Float4 position = in_lanes(object.position);
    Int4 fits = magnitude(position) <= max_coordinate;
    if (local.isEmpty()) {
        object.bounds.setEmpty();
    } else {
        const auto corners = placed_corners(linear, position, local);
        object.bounds = box_of(corners);
        fits &= (corners[0] >= -max_coordinate) & (corners[1] <= max_coordinate);
    }
    if (all_lanes(fits)) {
        return;
    }
    if (!object.position.allFinite()) {
        throw Error("position must be finite");
    }
    throw Error("position and scale must keep an object within 1e9 m of the origin");
}

} // namespace

Box world_bounds(const Object& object, const Box& local)
{
    return local.isEmpty() ? Box()
                           : box_of(placed_corners(columns_of(object.linear),
                                                   in_lanes(object.position), local));
}

ATRIUM_FLATTEN const Object& PendingFrame::add(const ObjectSettings& settings)
{
    if (!settings.name.empty() && find(settings.name) != nullptr) {
        throw Error("there is already an object named " + in_quotes(settings.name));
    }
    // The square root is started first, so that the other work overlaps it.
    const UnitRotation rotation(settings.rotation);
    check_materials(settings.mesh);
    check_scale(settings.scale);
    auto object = objects_.make_object(Named(settings.name));
    object->id = free_ids_.empty() ? ObjectId{slots_used_, first_generation_} : free_ids_.back();
    object->order = added_;
    object->mesh = settings.mesh;
    object->material = settings.material.empty() ? 0 : material_id(settings.material);
    object->role = settings.role;
    object->solid = settings.solid;
    object->layers = settings.layers;
    object->user_data = settings.user_data;
    object->top_speed = checked_speed(settings.top_speed);
    object->position = settings.position;
    objects_.prepare(object->id.slot);
    set_bounds(*object, set_orientation(*object, rotation, settings.scale));

    ATRIUM_ASSERT(objects_.table().at(object->id.slot) == nullptr);
    if (!object->name.empty()) {
        names_.emplace(to_nfc(object->name), object->id);
    }
    if (free_ids_.empty()) {
        ++slots_used_;
    } else {
        free_ids_.pop_back();
    }
    ++added_;
    most_objects_.note(++count_);
    const Object& added = *object;
    objects_.put(std::move(object));
    return added;
}

ATRIUM_FLATTEN PendingFrame::Replacement PendingFrame::update(ObjectId id,
                                                              const ObjectUpdate& update)
{
    const Object& before = existing(id);
    if (update.scale) {
        check_scale(*update.scale);
    }
    // The square root is started first, so that the table's work overlaps it.
    std::optional<UnitRotation> rotation;
    if (update.rotation || update.scale) {
        rotation.emplace(update.rotation ? *update.rotation : before.rotation);
    }
    objects_.prefetch_after(id.slot);
    objects_.prepare(id.slot);
    auto object = objects_.make_version(before);
    if (update.material) {
        object->material = material_id(*update.material);
    }
    const Columns linear =
        rotation ? set_orientation(*object, *rotation, update.scale ? *update.scale : before.scale)
                 : columns_of(before.linear);
    if (update.position) {
        object->position = *update.position;
    }
    if (update.top_speed) {
        object->top_speed = checked_speed(*update.top_speed);
    }
    object->layers = update.layers.value_or(object->layers);
    object->user_data = update.user_data.value_or(object->user_data);
    set_bounds(*object, linear);
    return replace(std::move(object));
}

PendingFrame::Replacement PendingFrame::rebuild(ObjectId id, Mesh mesh)
{
    check_materials(mesh);
    auto object = objects_.make_object(existing(id));
    object->mesh = std::move(mesh);
    set_bounds(*object, columns_of(object->linear));
    return replace(std::move(object));
}

ATRIUM_FLATTEN const Object& PendingFrame::remove(ObjectId id)
{
    objects_.prefetch_after(id.slot);
    const std::string& name = existing(id).name;
    const auto entry = name.empty() ? names_.end() : names_.find(to_nfc(name));
    objects_.prepare(id.slot);
    // A slot whose generations have run out is never used again.
    if (id.generation + 1 != 0) {
        free_ids_.push_back({id.slot, id.generation + 1});
    }
    if (entry != names_.end()) {
        names_.erase(entry);
    }
    --count_;
    return objects_.erase(id.slot);
}

ATRIUM_NOINLINE const Object* PendingFrame::find(std::string_view name) const
{
    const auto found = names_.find(to_nfc(name));
    return find(found != names_.end() ? found->second : id_in(name));
}

ATRIUM_NOINLINE MaterialId PendingFrame::material_id(std::string_view name) const
{
    const auto id = resources_.id_of(material_resource, name);
    if (!id) {
        throw Error(unknown_name("material", name, resources_.names(material_resource)));
    }
    return static_cast<MaterialId>(*id);
}

std::shared_ptr<const Frame> PendingFrame::freeze(std::uint64_t number)
{
    ATRIUM_ASSERT(count_ + free_ids_.size() <= slots_used_ && names_.size() <= count_);
    if (!frozen_resources_ || frozen_resources_->version() != resources_.version()) {
        frozen_resources_ = std::make_shared<const Resources>(resources_);
    }
    return std::make_shared<const Frame>(std::make_unique<const Frame::Data>(
        Frame::Data{number, count_, objects_.freeze(), frozen_resources_}));
}

void PendingFrame::trim()
{
    objects_.trim();
    if (!most_objects_.should_trim(count_)) {
        return;
    }
    // New objects take the lowest slots first, which keeps every table by slot short.
    std::ranges::sort(free_ids_, std::greater<>());
    // A slot that is half worn out is kept, or every new slot would start with few generations
    // left.
    constexpr std::uint32_t half_of_the_generations = 1U << 31U;
    auto kept = free_ids_.begin();
    for (; kept != free_ids_.end() && kept->slot + 1 == slots_used_ &&
           kept->generation < half_of_the_generations;
         ++kept) {
        first_generation_ = std::max(first_generation_, kept->generation);
        --slots_used_;
    }
    free_ids_.erase(free_ids_.begin(), kept);
    free_ids_.shrink_to_fit();
}

const Object& PendingFrame::existing(ObjectId id) const
{
    const Object* object = objects_.find(id);
    if (object == nullptr) {
        throw Error("no object has this id; it may have been removed");
    }
    return *object;
}

void PendingFrame::check_materials(const Mesh& mesh) const
{
    const std::size_t needed = MeshAccess::materials_needed(mesh);
    if (needed > resources_.names(material_resource).size()) {
        throw Error("the mesh uses the material id " + std::to_string(needed - 1) +
                    ", which this world has not defined");
    }
}

PendingFrame::Replacement PendingFrame::replace(ObjectTableEditor::NewObject object)
{
    const Object& after = *object;
    return {*objects_.put(std::move(object)), after};
}

} // namespace atrium
