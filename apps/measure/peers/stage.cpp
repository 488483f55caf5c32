#include "stage.hpp"

#include <atrium/collision.hpp>
#include <measure/models.hpp>

namespace atrium::measure {
namespace {

constexpr float character_radius = 0.3F;
constexpr float character_height = 1.7F;
/// The cosine of the steepest slope that a character stands on, which is 45 degrees.
constexpr float steepest_floor = 0.7071F;

/// Picks points evenly over those faces of a mesh that are not too steep.
class Floors {
public:
    explicit Floors(const MeshPart& part) : part_(part)
    {
        double area = 0;
        for (std::uint32_t triangle = 0; triangle < part.triangles.size(); ++triangle) {
            const auto [a, b, c] = part.corners(triangle);
            const Vec3 normal = (b - a).cross(c - a);
            area += normal.y() > steepest_floor * normal.norm() ? normal.norm() / 2 : 0;
            running_area_.push_back(area);
        }
    }

    [[nodiscard]] double area() const { return running_area_.back(); }

    [[nodiscard]] Place pick(Random& random) const
    {
        const auto found = std::ranges::lower_bound(running_area_, area() * random.between(0, 1));
        const auto [a, b, c] = part_.corners(found - running_area_.begin());
        const float outward = std::sqrt(random.between(0, 1));
        const float across = random.between(0, 1);
        return {a + outward * (b - a + across * (c - b)), (b - a).cross(c - a).normalized()};
    }

private:
    const MeshPart& part_;
    std::vector<double> running_area_;
};

/// Whatever lies below a point near a prop, which may be another prop.
Place near_a_prop(const TestScene& scene, RayShooting& shooting, Random& random)
{
    const Vec3& prop = scene.props[random.below(scene.props.size())].position;
    const float distance = 3 * std::sqrt(random.between(0, 1));
    const Vec3 above = prop + distance * random.heading() + Vec3::UnitY();
    const Hit hit = shooting.closest(above, -Vec3::UnitY(), 5).value_or(Hit{});
    return {hit.point, hit.normal};
}

} // namespace

Capsule Place::character(float gap) const
{
    const Vec3 half_axis(0, character_height / 2 - character_radius, 0);
    return {foot + (character_radius + gap) * normal + half_axis, character_radius, half_axis};
}

Vec3 Place::at_height(float height) const
{
    return character().center + Vec3(0, height - character_height / 2, 0);
}

TestWorld& Stage::own()
{
    if (!own_) {
        own_ = std::make_unique<TestWorld>(scene);
    }
    return *own_;
}

const Place& Stage::place(std::size_t number)
{
    if (places_.empty()) {
        find_places();
    }
    return places_[number % places_.size()];
}

void Stage::find_places()
{
    const std::size_t wanted = std::max<std::size_t>(options.rays / 10, 1'000);
    const Floors floors(*scene.mesh.parts().front());
    auto collision = own().world.query<Collision>();
    Random random(4);
    std::size_t tries = 0;
    for (; places_.size() < wanted && tries < 100 * wanted; ++tries) {
        const Place found =
            scene.props.empty() ? floors.pick(random) : near_a_prop(scene, own().shooting, random);
        Capsule room = found.character();
        room.radius += 0.9F * clearance;
        if (found.normal.y() > steepest_floor && collision.contacts(room).empty()) {
            places_.push_back(found);
        }
    }
    if (places_.empty()) {
        throw Error("there is nowhere for a character to stand, with Y up");
    }
    floor_area_ = floors.area() * places_.size() / tries;
}

Stage& Stage::furnished()
{
    if (!scene.props.empty()) {
        return *this;
    }
    if (!furnished_) {
        TestScene filled{scene.name, scene.mesh, prop_meshes()};
        Random random(5);
        do {
            const Vec3 position = place(filled.props.size()).at_height(0.4F);
            filled.props.push_back({random.below(filled.prop_meshes.size()), position,
                                    random.rotation(), random.heading(), random.between(-1, 1)});
        } while (filled.props.size() < std::min(floor_area_ / 10, 1'000.0));
        furnished_ = std::make_unique<Stage>(std::move(filled), options);
    }
    return *furnished_;
}

std::vector<Ray> Stage::rays(std::size_t count, float length)
{
    Random random(6);
    std::vector<Ray> all(count);
    for (std::size_t i = 0; i < count; ++i) {
        all[i] = {place(i).at_height(random.between(0.3F, 1.6F)), random.direction(), length};
    }
    return all;
}

std::vector<View> Stage::views(std::size_t count)
{
    Random random(7);
    std::vector<View> all(count);
    for (std::size_t i = 0; i < count; ++i) {
        const Vec3 tilt(0, random.between(-0.3F, 0.1F), 0);
        all[i] = {
            .position = place(i).eye(), .facing = random.heading() + tilt, .aspect = 16 / 9.0F};
    }
    return all;
}

float Stage::reach() const
{
    const Box& bounds = scene.mesh.bounds();
    return bounds.min().cwiseAbs().cwiseMax(bounds.max().cwiseAbs()).maxCoeff();
}

Pinhole::Pinhole(const View& view) : camera(view), forward(view.facing.normalized())
{
    const float half_height = std::tan(view.fov * std::numbers::pi_v<float> / 360);
    const Vec3 across = forward.cross(view.up).normalized();
    right = across * half_height * view.aspect;
    up = across.cross(forward) * half_height;
}

void Pinhole::add_tile(int rows, int left, int top, int side, std::vector<Ray>& rays) const
{
    const auto even_bits = [](int interleaved) {
        int pixel = 0;
        for (int bit = 0; bit < 15; ++bit) {
            pixel |= (interleaved >> (2 * bit) & 1) << bit;
        }
        return pixel;
    };
    for (int i = 0; i < side * side; ++i) {
        const float x = (2 * (left + even_bits(i)) + 1) / (rows * camera.aspect) - 1;
        const float y = 1 - (2.0F * (top + even_bits(i / 2)) + 1) / rows;
        const Vec3 way = forward + x * right + y * up;
        rays.push_back({camera.position, way.normalized(), camera.depth * way.norm()});
    }
}

} // namespace atrium::measure
