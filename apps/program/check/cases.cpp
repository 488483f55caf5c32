// Generates the random edits of `atrium check`. One seed in four puts the world far from the
// origin, where floats are coarse, and another scatters a few objects far from the rest.

#include "cases.hpp"

#include <random>

namespace atrium::check {
namespace {

class HistoryGenerator {
public:
    explicit HistoryGenerator(unsigned seed)
        : random_(seed), site_(seed % 4 == 2 ? Vec3(20000, 500, -30000) : Vec3(0, 0, 0)),
          scatters_(seed % 4 == 3)
    {
    }

    History make()
    {
        History history;
        for (int frame = 0; frame < 8; ++frame) {
            for (unsigned edits = frame == 0 ? names / 2 : 1 + below(12); edits > 0; --edits) {
                history.push_back(edit(frame == 0 ? 0 : below(10)));
            }
            history.push_back(Value::map({{"op", "build"}, {"dt", 0.1}}));
        }
        return history;
    }

private:
    static constexpr unsigned names = 40;

    unsigned below(unsigned count) { return random_() % count; }

    /// A random point. Half of them are snapped to a half-metre grid, so that faces coincide.
    Vec3 within(float reach)
    {
        std::uniform_real_distribution<float> each(-reach, reach);
        const Vec3 point{each(random_), each(random_), each(random_)};
        return below(2) == 0 ? point : Vec3((point * 2).array().round() / 2);
    }

    Vec3 position() { return site_ + within(scatters_ && below(8) == 0 ? 900 : 5); }

    void add_geometry(Value& edit)
    {
        if (below(3) != 0) {
            const Vec3 corner = within(1);
            edit.set("box",
                     Value::map({{"min", corner}, {"max", Vec3(corner + within(4).cwiseAbs())}}));
            return;
        }
        Value vertices = Value::list();
        Value triangles = Value::list();
        for (unsigned first = 0, count = 3 + 3 * below(30); first < count; first += 3) {
            const Vec3 corner = within(3);
            const float size = below(4) == 0 ? 0.01F : 2;
            for (const Vec3& vertex :
                 {corner, Vec3(corner + within(size)), Vec3(corner + within(size))}) {
                vertices.push(vertex);
            }
            triangles.push(Value::list({first, first + 1, first + 2}));
        }
        edit.set("vertices", std::move(vertices));
        edit.set("triangles", std::move(triangles));
    }

    Value edit(unsigned roll)
    {
        constexpr std::array ops{"add",    "add",    "add",     "update", "update",
                                 "update", "update", "rebuild", "remove", "remove"};
        const std::string op = ops.at(roll);
        Value made = Value::map({{"op", op}, {"name", "o" + std::to_string(below(names))}});
        if (op == "add" || op == "rebuild") {
            add_geometry(made);
        }
        if (op == "add") {
            made.set("role", below(4) == 0 ? "architecture" : "prop");
            made.set("top_speed", below(3));
        }
        if (op == "add" || op == "update") {
            made.set("position", position());
            if (below(3) == 0) {
                made.set("rotation", Vec3(within(2) * 90));
                made.set("scale", Vec3(within(1).unaryExpr(
                                      [](float x) { return x + std::copysign(0.5F, x); })));
            }
        }
        return made;
    }

    std::mt19937 random_;
    Vec3 site_;
    bool scatters_;
};

} // namespace

History random_history(unsigned seed)
{
    return HistoryGenerator(seed).make();
}

} // namespace atrium::check
