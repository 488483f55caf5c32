// The Python methods of Collision, Proximity and Visibility.

#include <atrium/internal/packed_id.hpp>
#include <atrium/internal/sweep_of.hpp>
#include <atrium/proximity.hpp>

#include "results.hpp"

namespace atrium::python {
namespace {

/// The shapes of a batch, which are all of one kind.
class Shapes {
public:
    /// `centres` is the name of the argument that places them.
    Shapes(SharedWorld& world, const Arguments& given, std::string_view centres)
        : kind_(kind_of(given)), centres_(given[centres]), radii_(given["radius"]),
          half_axes_(given["half_axis"]), half_sizes_(given["half_size"]),
          hull_(given["hull"].value_or(Mesh(), "a Mesh")), rotations_(given["rotation"]),
          is_turned_(given["rotation"].value), scales_(scales_of(given["scale"])),
          filters_(world, given, Filters::Ignoring::many)
    {
    }

    void fit(std::optional<std::size_t>& rows) const
    {
        for (const Vectors* column :
             {&centres_, &half_axes_, &half_sizes_, &rotations_, &scales_}) {
            column->fit(rows);
        }
        radii_.fit(rows);
        filters_.fit(rows);
    }

    [[nodiscard]] Shape operator()(std::size_t row) const
    {
        if (kind_ == Kind::capsule) {
            return filters_.applied(Capsule{centres_[row], radii_[row], half_axes_[row]}, row);
        }
        const Rotation turn =
            is_turned_ ? rotation_from_degrees(rotations_[row]) : Rotation(1, 0, 0, 0);
        if (kind_ == Kind::box) {
            return filters_.applied(OrientedBox{centres_[row], half_sizes_[row], turn}, row);
        }
        return filters_.applied(Hull{hull_, centres_[row], turn, scales_[row]}, row);
    }

private:
    enum class Kind : std::uint8_t { capsule, box, hull };

    static Kind kind_of(const Arguments& given)
    {
        const auto has = [&](std::string_view name) { return given[name].value ? 1 : 0; };
        if (has("radius") + has("half_size") + has("hull") != 1) {
            throw py::value_error("a shape needs exactly one of radius, half_size and hull");
        }
        if (has("half_axis") > has("radius") || has("rotation") + has("radius") > 1 ||
            has("scale") > has("hull")) {
            throw py::value_error("half_axis goes only with radius, rotation only with half_size "
                                  "or hull, and scale only with hull");
        }
        return static_cast<Kind>(has("half_size") + 2 * has("hull"));
    }

    /// One factor may stand for three.
    static Vectors scales_of(const Argument& given)
    {
        const bool is_one = !given.value || PySequence_Check(given.value.ptr()) == 0;
        return is_one ? Vectors({{}, given.name}, Numbers(given, 1)[0]) : Vectors(given);
    }

    Kind kind_;
    Vectors centres_;
    Numbers radii_;
    Vectors half_axes_;
    Vectors half_sizes_;
    Mesh hull_;
    Vectors rotations_;
    bool is_turned_;
    Vectors scales_;
    Filters filters_;
};

/// Answers a batch whose rows each give a list. `ask(handle, questions, visit)` asks a slice.
template <class Type, class Item, class Make, class Ask>
py::object lists_for(SharedWorld& self, std::size_t count, const Make& make, const Ask& ask)
{
    Results<Item> found;
    ask_batch<Type>(self, count, make, [&](Type& query, auto questions, std::size_t first) {
        ask(query, questions, found.appender(first));
    });
    return to_python(std::move(found));
}

py::object sweep_shapes(SharedWorld& self, const Arguments& given)
{
    const Shapes shapes(self, given, "starts");
    const Vectors ends(given["ends"]);
    const std::size_t count = rows_of(shapes, ends);
    Results<Hit> found;
    ask_batch<Collision>(
        self, count, [&](std::size_t row) { return sweep_of(shapes(row), ends[row]); },
        [&](Collision& collision, std::span<const Sweep> sweeps, std::size_t first) {
            found.items.resize(count);
            collision.sweep(sweeps, std::span(found.items).subspan(first, sweeps.size()));
        });
    return to_python(std::move(found));
}

py::object contacts_of(SharedWorld& self, const Arguments& given)
{
    const Shapes shapes(self, given, "centers");
    const auto mode = given["mode"].value_or<std::string>("deepest", "a string");
    if (mode != "deepest" && mode != "all") {
        throw py::value_error(R"(mode must be "deepest" or "all")");
    }
    return lists_for<Collision, Contact>(
        self, rows_of(shapes), shapes, [&](Collision& collision, auto slice, const auto& visit) {
            collision.contacts(slice, visit,
                               mode == "all" ? ContactMode::all : ContactMode::deepest);
        });
}

py::object overlaps_of(SharedWorld& self, const Arguments& given)
{
    const Shapes shapes(self, given, "centers");
    return lists_for<Collision, Listed>(self, rows_of(shapes), shapes,
                                        [](Collision& collision, auto slice, const auto& visit) {
                                            collision.overlaps(slice, visit);
                                        });
}

py::object collide(SharedWorld& self, const Arguments& given)
{
    const ObjectLists firsts(self, given["a"]);
    const ObjectLists seconds(self, given["b"]);
    const std::span<const ObjectId> a = firsts.all();
    const std::span<const ObjectId> b = seconds.all();
    if (a.size() != b.size() && a.size() != 1 && b.size() != 1) {
        throw py::value_error("a and b must be as long as each other, unless one is one object");
    }
    const std::size_t count = a.size() == 1 ? b.size() : a.size();
    auto answers = array_of<bool>(count);
    // No build comes between two rows, since this takes the writer's turn.
    self.write([&, data = answers.mutable_data()] {
        for (std::size_t i = 0; i < count; ++i) {
            data[i] = self.collision().collide(a[i % a.size()], b[i % b.size()]);
        }
    });
    return answers;
}

Array<std::uint64_t> pairs(SharedWorld& self, bool bounds_only, LayerMask layers,
                           const std::optional<std::pair<Vec3, Vec3>>& range,
                           const std::optional<View>& view)
{
    PairSearch search{.bounds_only = bounds_only, .layers = layers, .view = view};
    if (range) {
        search.range.emplace(range->first, range->second);
    }
    std::vector<std::uint64_t> ids;
    self.write([&] {
        for (const auto& [a, b] : self.collision().pairs(search)) {
            ids.insert(ids.end(), {packed(a), packed(b)});
        }
    });
    return Array<std::uint64_t>({std::ssize(ids) / 2, py::ssize_t{2}}, ids.data());
}

/// The searches of a batch, each for up to `count` objects.
struct NearSearches {
    NearSearches(SharedWorld& world, const Arguments& given, std::size_t most)
        : points(given["points"]), radii(given["radius"], infinity),
          filters(world, given, Filters::Ignoring::one), count(most)
    {
    }

    [[nodiscard]] NearSearch operator()(std::size_t row) const
    {
        return filters.applied(NearSearch{points[row], count, radii[row]}, row);
    }

    Vectors points;
    Numbers radii;
    Filters filters;
    std::size_t count;
    std::size_t rows = rows_of(points, radii, filters);
};

py::object nearest(SharedWorld& self, const Arguments& given)
{
    const NearSearches searches(self, given, 1);
    Results<Hit> found;
    ask_batch<Proximity>(self, searches.rows, searches,
                         [&](Proximity& proximity, auto slice, std::size_t /*first*/) {
                             proximity.around(slice, [&](std::size_t /*row*/, auto hits) {
                                 found.items.push_back(hits.empty() ? Hit() : hits.front());
                             });
                         });
    return to_python(std::move(found));
}

py::object nearby(SharedWorld& self, const Arguments& given)
{
    const NearSearches searches(
        self, given, given["count"].value_or(NearSearch().count, "a whole number, 0 or more"));
    return lists_for<Proximity, Hit>(self, searches.rows, searches,
                                     [](Proximity& proximity, auto slice, const auto& visit) {
                                         proximity.around(slice, visit);
                                     });
}

py::object visible(SharedWorld& self, const Arguments& given)
{
    const Argument listed = given["views"];
    const bool is_one = py::isinstance<View>(listed.value);
    const auto views = is_one ? std::vector{listed.value.cast<View>()}
                              : listed.value_or<std::vector<View>>({}, "a View or a list of them");
    const Filters filters(self, given, Filters::Ignoring::one);
    std::optional<std::size_t> rows = is_one ? std::nullopt : std::optional(views.size());
    filters.fit(rows);
    const VisibilitySearch shared{.occlusion = given["occlusion"].value_or(false, "a bool"),
                                  .occluders = given["occluders"].mask(),
                                  .bounds_only = given["bounds_only"].value_or(false, "a bool")};
    const auto make = [&](std::size_t row) {
        VisibilitySearch search = filters.applied(shared, row);
        search.view = views[is_one ? 0 : row];
        return search;
    };
    return lists_for<Visibility, Listed>(
        self, rows.value_or(1), make,
        [](Visibility& sight, auto slice, const auto& visit) { sight.visible(slice, visit); });
}

/// The parameters of a method that takes shapes.
std::vector<std::string_view> with_shape(std::vector<std::string_view> leading,
                                         std::string_view last = {})
{
    leading.insert(leading.end(),
                   {"radius=None", "*", "half_axis=None", "half_size=None", "hull=None",
                    "rotation=None", "scale=None", layers_parameter, "ignore=None", last});
    std::erase(leading, "");
    return leading;
}

} // namespace

void add_shapes(py::module_& module, py::class_<SharedWorld>& world)
{
    using namespace py::literals;
    const View usual;
    py::class_<View>(module, "View", "A view frustum. The field of view is vertical, in degrees.")
        .def(py::init<Vec3, Vec3, Vec3, float, float, float>(), "position"_a, "facing"_a,
             py::kw_only(), "up"_a = py::make_tuple(0, 1, 0), "fov"_a = usual.fov,
             "aspect"_a = usual.aspect, "far"_a = usual.depth);

    add_method<sweep_shapes>(world, "sweep", with_shape({"starts", "ends"}),
                             "What each moving shape touches first.");
    add_method<contacts_of>(world, "contacts", with_shape({"centers"}, "mode='deepest'"),
                            "Where each shape presses into objects. The mode 'all' gives a contact "
                            "for each distinct normal.");
    add_method<overlaps_of>(world, "overlaps", with_shape({"centers"}),
                            "The objects that each shape touches, holds or lies in.");
    add_method<collide>(world, "collide", {"a", "b"},
                        "Whether each object of a collides with its partner in b.");
    world.def("pairs", &pairs, py::kw_only(), "bounds_only"_a = false, "layers"_a = all_layers,
              "range"_a = py::none(), "view"_a = py::none(),
              "The ids of the objects that collide, a pair a row. A range is (min, max).");
    add_method<nearest>(world, "nearest",
                        {"points", "radius=1e999", "*", layers_parameter, "ignore=None"},
                        "The nearest surface to each point.");
    add_method<nearby>(
        world, "nearby",
        {"points", "radius=1e999", "*", "count=None", layers_parameter, "ignore=None"},
        "The nearest point of each object that is near each point, nearest first.");
    add_method<visible>(world, "visible",
                        {"views", "*", "bounds_only=False", "occlusion=False",
                         "occluders=0xFFFFFFFF", layers_parameter, "ignore=None"},
                        "The objects that may be seen in each View.");
}

} // namespace atrium::python
