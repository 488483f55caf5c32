// The rows of sweeps, contacts and overlaps, and of a whole frame, against Jolt.
//
// Jolt quantises its meshes and rounds its convex shapes, and a shape that grazes a surface turns
// a small error into a large one. So Jolt's answer need not equal Atrium's. It must lie between
// Atrium's answers for a slightly larger shape and for a slightly smaller one.

#include <atrium/collision.hpp>

#include "frames.hpp"
#include "jolt_stage.hpp"

namespace atrium::measure {
namespace {

/// The share of answers that may differ outright.
constexpr double outright_share = 2e-3;
/// How far a character is sunk into the floor for its contacts, in metres.
constexpr float sunk = 0.05F;

/// How far Jolt's surfaces may lie from the true ones, in metres.
struct Slack {
    explicit Slack(const Stage& stage)
        : rounding(2e-3F + 1e-6F * stage.reach()), props(stage.scene.props.size())
    {
    }

    /// An object is never larger than it should be by more than `rounding`, but may be this much
    /// smaller.
    [[nodiscard]] float smaller(std::size_t object) const
    {
        return rounding + (object < props ? JoltWorld::convex_radius : 0);
    }

    /// A mesh has 21 bits for each coordinate, and a hull may leave out a vertex by a millimetre.
    float rounding;
    std::size_t props;
};

/// A box that is made smaller also gives up the corners that Jolt rounds off.
template <class AnyShape>
AnyShape grown(AnyShape shape, float metres)
{
    if constexpr (requires { shape.half_size; }) {
        if (shape.half_size.x() > 0) {
            shape.half_size.array() += metres < 0 ? metres - JoltWorld::convex_radius / 2 : metres;
            return shape;
        }
    }
    if constexpr (requires { shape.radius; }) {
        shape.radius += metres;
    }
    return shape;
}

/// Jolt's ways to do some work. `run` does it, and `digest` lists the answers. Back faces are
/// skipped only where that changes no answer.
std::vector<JoltMethod> jolt_methods(bool has_alternative, FunctionRef<void(JoltMethod)> run,
                                     FunctionRef<std::vector<float>()> digest)
{
    run({.culls = false});
    const std::vector<float> two_sided = digest();
    run({.culls = true});
    const std::vector<float> one_sided = digest();
    std::size_t changed = 0;
    for (std::size_t i = 0; i < two_sided.size(); ++i) {
        changed += std::abs(two_sided[i] - one_sided[i]) > 1e-3F ? 1 : 0;
    }
    const bool culls = static_cast<double>(changed) <= outright_share / 2 * two_sided.size();
    std::vector<JoltMethod> methods{{culls, false}};
    if (has_alternative) {
        methods.push_back({culls, true});
    }
    return methods;
}

std::string name_of(JoltMethod method, std::string_view alternative)
{
    return std::string(method.culls ? "Jolt, one-sided" : "Jolt, two-sided") +
           (method.alternative ? ", " + std::string(alternative) : "");
}

/// `alternative` is the name of JoltMethod::alternative, or is empty if the work has none.
std::vector<PeerMethod> timed_methods(std::size_t count, std::string_view alternative,
                                      const std::function<void(JoltMethod)>& run,
                                      FunctionRef<std::vector<float>()> digest)
{
    std::vector<PeerMethod> methods;
    for (const JoltMethod method : jolt_methods(!alternative.empty(), run, digest)) {
        methods.push_back({name_of(method, alternative), timed(count, [=] { run(method); })});
    }
    return methods;
}

/// A number for each shape, which changes with the objects that it touches and with their depths.
std::vector<float> digest_of(const std::vector<Touch>& touches, std::size_t shapes)
{
    std::vector<float> sums(shapes);
    for (const Touch& touch : touches) {
        sums[touch.shape] += 1 + touch.depth;
    }
    return sums;
}

void compare_sweeps(Benchmark& benchmark, const Slack& slack, Collision& collision,
                    std::span<const Sweep> sweeps, std::span<const Hit> own,
                    std::span<const float> peer)
{
    std::size_t differing = 0;
    for (std::size_t i = 0; i < sweeps.size(); ++i) {
        const auto distance = [&](float growth) {
            return collision.sweep(grown(sweeps[i], growth)).value_or(Hit{}).distance;
        };
        const bool agrees =
            own[i].distance == peer[i] || std::abs(own[i].distance - peer[i]) <= slack.rounding ||
            (own[i].distance > peer[i]
                 ? distance(slack.rounding) <= peer[i] + slack.rounding
                 : distance(-slack.smaller(own[i].user_data)) >= peer[i] - slack.rounding);
        differing += agrees ? 0 : 1;
    }
    benchmark.require_agreement(differing, sweeps.size(), outright_share);
}

/// Compares the depth in each object, where none counts as 0.
void compare_contacts(Benchmark& benchmark, const Slack& slack, const std::vector<Touch>& own,
                      const std::vector<Touch>& peer)
{
    std::map<std::pair<std::uint32_t, std::uint32_t>, float> deeper;
    for (const auto& [touches, sign] : {std::pair(&own, 1.0F), std::pair(&peer, -1.0F)}) {
        for (const Touch& touch : *touches) {
            deeper[{touch.shape, touch.object}] += sign * touch.depth;
        }
    }
    const auto differing = std::ranges::count_if(deeper, [&](const auto& each) {
        return each.second < -slack.rounding || each.second > slack.smaller(each.first.second);
    });
    // Jolt takes contacts from faces that are buried in other matter, and Atrium does not.
    constexpr double buried_share = 0.01;
    benchmark.require_agreement(differing, deeper.size(), buried_share);
}

void add_touches(std::size_t shape, std::span<const Contact> contacts, std::vector<Touch>& found)
{
    for (const Contact& contact : contacts) {
        found.push_back({static_cast<std::uint32_t>(shape),
                         static_cast<std::uint32_t>(contact.user_data), contact.depth});
    }
}

Sweep sweep_of(const Capsule& capsule, const Vec3& way)
{
    return {capsule.center, capsule.center + way, capsule.radius, capsule.half_axis};
}

void time_sweeps(Benchmark& benchmark, Stage& stage, const std::string& work,
                 const std::vector<Sweep>& sweeps)
{
    auto collision = stage.own().world.query<Collision>();
    const JoltWorld& jolt = stage.peer<JoltStage>().world;
    std::vector<Hit> own(sweeps.size());
    std::vector<float> peer(sweeps.size());
    const auto own_turn = timed(sweeps.size(), [&] {
        for (std::size_t i = 0; i < sweeps.size(); ++i) {
            collision.sweep({&sweeps[i], 1}, {&own[i], 1});
        }
    });
    const auto run = [&](JoltMethod method) { jolt.sweep(sweeps, method, peer); };
    benchmark.compare(work, own_turn,
                      timed_methods(sweeps.size(), "shrunken", run, [&] { return peer; }));
    const auto hits =
        std::ranges::count_if(peer, [](float distance) { return distance < infinity; });
    benchmark.add_figure("share_hit", static_cast<double>(hits) / sweeps.size());
    compare_sweeps(benchmark, Slack(stage), collision, sweeps, own, peer);
}

/// Sweeps shapes from where they start, on level headings.
void time_walks(Benchmark& benchmark, Stage& stage, std::vector<Sweep> sweeps)
{
    for (const auto& [work, length] : {std::pair("25 cm", 0.25F), std::pair("5 m", 5.0F)}) {
        Random random(10);
        for (Sweep& sweep : sweeps) {
            sweep.to = sweep.from + length * random.heading();
        }
        time_sweeps(benchmark, stage, work, sweeps);
    }
}

std::vector<std::uint32_t> numbers_in(TestWorld& own, Collision& collision, const Shape& shape,
                                      float growth)
{
    const Shape changed =
        std::visit([&](const auto& kind) { return Shape(grown(kind, growth)); }, shape);
    std::vector<std::uint32_t> numbers;
    for (const ObjectId id : collision.overlaps(changed)) {
        numbers.push_back(own.number(id));
    }
    std::ranges::sort(numbers);
    return numbers;
}

void time_overlaps(Benchmark& benchmark, Stage& stage, const std::string& work,
                   const std::vector<Shape>& shapes)
{
    auto collision = stage.own().world.query<Collision>();
    const JoltWorld& jolt = stage.peer<JoltStage>().world;
    std::vector<Touch> peer;
    const auto own_turn = timed(shapes.size(), [&] {
        for (const Shape& shape : shapes) {
            static_cast<void>(collision.overlaps(shape));
        }
    });
    const auto run = [&](JoltMethod method) { jolt.overlaps(shapes, method, peer); };
    benchmark.compare(work, own_turn, timed_methods(shapes.size(), "GJK on triangles", run, [&] {
                          return digest_of(peer, shapes.size());
                      }));

    std::vector<std::vector<std::uint32_t>> listed(shapes.size());
    for (const Touch& touch : peer) {
        listed[touch.shape].push_back(touch.object);
    }
    const float rounding = Slack(stage).rounding;
    std::size_t differing = 0;
    for (std::size_t i = 0; i < shapes.size(); ++i) {
        const auto within = [&](float growth) {
            return numbers_in(stage.own(), collision, shapes[i], growth);
        };
        std::ranges::sort(listed[i]);
        const bool agrees =
            within(0) == listed[i] || (std::ranges::includes(within(rounding), listed[i]) &&
                                       std::ranges::includes(listed[i], within(-rounding)));
        differing += agrees ? 0 : 1;
    }
    benchmark.add_figure("listed", static_cast<double>(peer.size()) / shapes.size());
    benchmark.require_agreement(differing, shapes.size(), outright_share);
}

/// What 100 characters ask in one frame. Each keeps its place, and faces a new way.
struct FrameRequests {
    FrameRequests(Stage& stage, unsigned frame)
    {
        Random random(frame);
        for (std::size_t i = 0; i < 100; ++i) {
            const Place& place = stage.place(i);
            // As a step is taken: up, ahead and down.
            for (const Vec3& way :
                 {Vec3(0, 0.4F, 0), Vec3(random.heading() / 4), Vec3(0, -0.4F, 0)}) {
                sweeps.push_back(sweep_of(place.character(), way));
            }
            capsules.push_back(place.character(-sunk));
            for (int ray = 0; ray < 10; ++ray) {
                rays.push_back({place.eye(), random.direction(), 100});
            }
        }
    }

    std::vector<Sweep> sweeps;
    std::vector<Capsule> capsules;
    std::vector<Ray> rays;
};

/// One of Jolt's ways to play the frames, and its answers in the last.
struct JoltPlayer {
    JoltPlayer(const TestScene& scene, JoltMethod chosen) : world(scene), method(chosen) {}

    void play(const Edits& edits, const FrameRequests& asked)
    {
        world.apply(edits);
        sweeps.resize(asked.sweeps.size());
        rays.resize(asked.rays.size());
        world.sweep(asked.sweeps, method, sweeps);
        world.contacts(asked.capsules, method, contacts);
        world.closest(asked.rays, rays);
    }

    JoltWorld world;
    JoltMethod method;
    std::vector<float> sweeps;
    std::vector<Touch> contacts;
    std::vector<float> rays;
};

} // namespace

void compare_jolt_rays(Benchmark& benchmark, const Stage& stage, RayShooting& shooting,
                       std::span<const Ray> rays, std::span<const float> peer)
{
    const float rounding = Slack(stage).rounding;
    std::size_t differing = 0;
    for (std::size_t i = 0; i < rays.size(); ++i) {
        const Hit hit = shooting.closest(rays[i]).value_or(Hit{});
        const float approach = hit.normal.dot(rays[i].direction);
        // A ray that starts in a convex shape hits it at once in Jolt, and on its way out in
        // Atrium.
        const bool agrees = hit.distance == peer[i] || (peer[i] == 0 && approach > 0) ||
                            std::abs((hit.distance - peer[i]) * approach) <= rounding;
        differing += agrees ? 0 : 1;
    }
    benchmark.require_agreement(differing, rays.size(), outright_share);
}

void sweep_sphere_row(Benchmark& benchmark, Stage& stage)
{
    std::vector<Sweep> sweeps;
    for (const Ray& ray : stage.rays(benchmark.requests(20))) {
        sweeps.push_back(sweep_of({ray.origin, 0.2F}, 20 * ray.direction));
    }
    time_sweeps(benchmark, stage, "", sweeps);
}

void sweep_capsule_row(Benchmark& benchmark, Stage& stage)
{
    std::vector<Sweep> sweeps(benchmark.requests(20));
    for (std::size_t i = 0; i < sweeps.size(); ++i) {
        sweeps[i] = sweep_of(stage.place(i).character(), Vec3::Zero());
    }
    time_walks(benchmark, stage, sweeps);
}

void sweep_box_row(Benchmark& benchmark, Stage& stage)
{
    auto collision = stage.own().world.query<Collision>();
    const Vec3 half_size = Vec3::Constant(0.4F);
    const std::size_t count = benchmark.requests(20);
    Random random(11);
    std::vector<Sweep> sweeps;
    for (std::size_t i = 0; sweeps.size() < count && i < 100 * count; ++i) {
        const Place& place = stage.place(i);
        const Rotation turn = random.rotation();
        const float height = (turn.conjugate() * place.normal).cwiseAbs().dot(half_size);
        const OrientedBox crate{place.foot + (height + clearance) * place.normal, half_size, turn};
        if (collision.overlaps(grown(crate, clearance / 2)).empty()) {
            sweeps.push_back({.from = crate.center, .half_size = half_size, .rotation = turn});
        }
    }
    if (sweeps.empty()) {
        throw Error("there is no room for a crate");
    }
    time_walks(benchmark, stage, sweeps);
}

void contacts_row(Benchmark& benchmark, Stage& stage)
{
    std::vector<Capsule> capsules(benchmark.requests(20));
    for (std::size_t i = 0; i < capsules.size(); ++i) {
        capsules[i] = stage.place(i).character(-sunk);
    }
    auto collision = stage.own().world.query<Collision>();
    const JoltWorld& jolt = stage.peer<JoltStage>().world;
    std::vector<Touch> own;
    std::vector<Touch> peer;
    const auto own_turn = timed(capsules.size(), [&] {
        own.clear();
        for (std::size_t i = 0; i < capsules.size(); ++i) {
            add_touches(i, collision.contacts(capsules[i]), own);
        }
    });
    const auto run = [&](JoltMethod method) { jolt.contacts(capsules, method, peer); };
    benchmark.compare("", own_turn, timed_methods(capsules.size(), "", run, [&] {
                          return digest_of(peer, capsules.size());
                      }));
    compare_contacts(benchmark, Slack(stage), own, peer);
}

void overlap_row(Benchmark& benchmark, Stage& stage)
{
    Random random(12);
    std::vector<Shape> spheres;
    std::vector<Shape> boxes;
    for (std::size_t i = 0; i < benchmark.requests(20); ++i) {
        const Vec3 centre = stage.place(i).character().center;
        spheres.emplace_back(Capsule{centre, 2});
        boxes.emplace_back(OrientedBox{centre, Vec3(2, 1, 1.5F), random.rotation()});
    }
    time_overlaps(benchmark, stage, "sphere", spheres);
    time_overlaps(benchmark, stage, "box", boxes);
}

void frame_row(Benchmark& benchmark, Stage& stage)
{
    Stage& furnished = stage.furnished();
    const TestScene& scene = furnished.scene;
    const std::size_t frames = benchmark.options().frames / 5 + 1;
    // The requests repeat, so that they are in the cache as a game's would be.
    std::vector<FrameRequests> requests;
    requests.reserve(8);
    for (unsigned frame = 0; frame < 8; ++frame) {
        requests.emplace_back(furnished, frame);
    }
    const auto asked_in = [&](std::size_t frame) -> const FrameRequests& {
        return requests[frame % requests.size()];
    };

    TestWorld own(scene);
    auto collision = own.world.query<Collision>();
    std::vector<Hit> sweeps(requests.front().sweeps.size());
    std::vector<Touch> contacts;
    std::vector<Hit> rays(requests.front().rays.size());
    std::vector<Side> sides{
        {"Atrium", [&](const Edits& edits, std::size_t frame) {
             const FrameRequests& asked = asked_in(frame);
             own.apply(edits);
             collision.sweep(asked.sweeps, sweeps);
             contacts.clear();
             collision.contacts(asked.capsules, [&](std::size_t i, std::span<const Contact> found) {
                 add_touches(i, found, contacts);
             });
             own.shooting.closest(asked.rays, rays);
         }}};

    // A prop can swing into a character. If Jolt skipped back faces, the character could then leave
    // it, so whether that changes an answer is judged on the last frame.
    const Motion motion = swing(scene, 10);
    const FrameRequests& last = asked_in(frames - 1);
    JoltPlayer jolt(scene, {});
    const auto try_out = [&](JoltMethod method) {
        jolt.method = method;
        jolt.play(motion(frames - 1), last);
    };
    const auto digest = [&] {
        std::vector<float> all = digest_of(jolt.contacts, last.capsules.size());
        all.insert(all.end(), jolt.sweeps.begin(), jolt.sweeps.end());
        return all;
    };
    for (const JoltMethod method : jolt_methods(true, try_out, digest)) {
        sides.push_back(
            {name_of(method, "shrunken"), [&, method](const Edits& edits, std::size_t frame) {
                 jolt.method = method;
                 jolt.play(edits, asked_in(frame));
             }});
    }
    add_frames(benchmark, time_frames(motion, frames, sides));

    const Slack slack(furnished);
    compare_sweeps(benchmark, slack, collision, last.sweeps, sweeps, jolt.sweeps);
    compare_contacts(benchmark, slack, contacts, jolt.contacts);
    compare_jolt_rays(benchmark, furnished, own.shooting, last.rays, jolt.rays);
}

} // namespace atrium::measure
