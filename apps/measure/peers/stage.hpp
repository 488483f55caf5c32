#pragma once

#include <map>
#include <memory>
#include <typeindex>

#include <atrium/shapes.hpp>
#include <atrium/visibility.hpp>
#include <measure/motion.hpp>
#include <measure/random.hpp>

#include "rows.hpp"

namespace atrium::measure {

/// How far a shape starts from the ground, in metres.
inline constexpr float clearance = 0.02F;

/// A place where a character can stand: an upright capsule 0.3 m in radius and 1.7 m tall.
struct Place {
    /// The point of the ground that it stands on, and the ground's normal.
    Vec3 foot;
    Vec3 normal;

    /// The character, when it is `gap` metres clear of the ground.
    [[nodiscard]] Capsule character(float gap = clearance) const;
    /// A point on the character's axis, this many metres above its lowest point.
    [[nodiscard]] Vec3 at_height(float height) const;
    [[nodiscard]] Vec3 eye() const { return at_height(1.6F); }
};

/// A scene, and what its rows share. Each part of it is made when it is first asked for.
class Stage {
public:
    Stage(TestScene given, const Options& chosen) : scene(std::move(given)), options(chosen) {}

    /// Atrium's world of the scene, which no row may change.
    [[nodiscard]] TestWorld& own();
    /// A peer's, which is made from this stage.
    template <class Peer>
    [[nodiscard]] Peer& peer()
    {
        std::shared_ptr<void>& made = peers_[typeid(Peer)];
        if (!made) {
            made = std::make_shared<Peer>(*this);
        }
        return *static_cast<Peer*>(made.get());
    }

    /// One of the random places where a character can stand, which repeat after a tenth of `rays`.
    /// Where there are props, each is within 3 m of one. Throws if there is no such place.
    [[nodiscard]] const Place& place(std::size_t number);
    /// This stage if it has props. Otherwise its level, with a prop for every 10 square metres of
    /// floor, up to 1,000.
    [[nodiscard]] Stage& furnished();

    /// From the characters' bodies, in any direction.
    [[nodiscard]] std::vector<Ray> rays(std::size_t count, float length = infinity);
    /// From the characters' eyes: about level, 60 degrees high, and 16 by 9.
    [[nodiscard]] std::vector<View> views(std::size_t count);

    /// The size of the scene's coordinates, to which rounding errors are in proportion.
    [[nodiscard]] float reach() const;

    const TestScene scene;
    const Options& options;

private:
    void find_places();

    std::unique_ptr<TestWorld> own_;
    std::map<std::type_index, std::shared_ptr<void>> peers_;
    std::vector<Place> places_;
    /// In square metres, of the level's floors that have room to stand.
    double floor_area_ = 0;
    std::unique_ptr<Stage> furnished_;
};

/// A view's axes. A point of its picture is `forward + x * right + y * up`, for x and y from -1
/// to 1.
struct Pinhole {
    explicit Pinhole(const View& view);

    /// Adds the rays of a square of pixels, in a picture that is `rows` high. The side is a power
    /// of two. They come in Morton order, so that a packet of any size is a tile.
    void add_tile(int rows, int left, int top, int side, std::vector<Ray>& rays) const;

    View camera;
    Vec3 forward;
    Vec3 right;
    Vec3 up;
};

} // namespace atrium::measure
