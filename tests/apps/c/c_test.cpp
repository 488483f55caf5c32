#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <thread>

#include <gmock/gmock.h>

#include <atrium/atrium.h>

#include "support/scratch_folder.hpp"

#define ASSERT_OK(call) ASSERT_EQ((call), ATRIUM_OK) << atrium_last_error()

namespace {

using ::testing::HasSubstr;

/// A closed room of 4 by 3 by 4 m, with a crate that touches its floor and a field far outside.
class C : public ::testing::Test {
public:
    void SetUp() override
    {
        const auto scene = folder.write("scene.yaml", R"(objects:
  - {name: floor, box: {min: [-0.2, -0.2, -0.2], max: [4.2, 0, 4.2]}}
  - {name: roof, box: {min: [-0.2, 3, -0.2], max: [4.2, 3.2, 4.2]}}
  - {name: west, box: {min: [-0.2, 0, 0], max: [0, 3, 4]}}
  - {name: east, box: {min: [4, 0, 0], max: [4.2, 3, 4]}, material: wood}
  - {name: north, box: {min: [-0.2, 0, -0.2], max: [4.2, 3, 0]}}
  - {name: south, box: {min: [-0.2, 0, 4], max: [4.2, 3, 4.2]}}
fields: [{name: river, size: [4, 4], area: {min: [50, 0], max: [54, 4]}, voices: 1}]
edits: [{op: paint, name: river, area: {min: [50, 0], max: [54, 4]}}]
)");
        const auto note = [](void* context, const char* text) {
            *static_cast<std::string*>(context) = text;
        };
        ASSERT_OK(atrium_world_create(nullptr, scene.c_str(), note, &warning, &world));
        ASSERT_OK(atrium_reader_create(world, &reader));
        ASSERT_OK(atrium_find(world, "east", &east));
        ASSERT_OK(atrium_mesh_box({0, 0, 0}, {1, 1, 1}, &cube));
        atrium_object_settings settings = atrium_default_object();
        settings.transform.position = {2, 0, 1};
        settings.role = ATRIUM_PROP;
        settings.layers = 2;
        settings.user_data = 77;
        ASSERT_OK(atrium_add(world, cube, &settings, &crate));
        ASSERT_OK(atrium_build(world, 0));
    }

    void TearDown() override
    {
        atrium_mesh_destroy(cube);
        atrium_reader_destroy(reader);
        atrium_world_destroy(world);
    }

    atrium_hit ahead(const atrium_filter* filter = nullptr) const
    {
        atrium_hit hit{};
        EXPECT_EQ(atrium_build(world, 0), ATRIUM_OK);
        EXPECT_EQ(atrium_closest(reader, &ray, 1, filter, &hit), ATRIUM_OK);
        return hit;
    }

    atrium::testing::ScratchFolder folder;
    std::string warning;
    atrium_world* world = nullptr;
    atrium_reader* reader = nullptr;
    atrium_mesh* cube = nullptr;
    atrium_object east = 0;
    atrium_object crate = 0;
    atrium_ray ray{{1, 0.5F, 1.5F}, {1, 0, 0}, 100};
    std::size_t count = 0;
};

TEST_F(C, Edits)
{
    EXPECT_EQ(ahead().user_data, 77);
    ASSERT_OK(atrium_move(world, crate, {2.5F, 0, 1}));
    EXPECT_EQ(ahead().distance, 1.5);
    const atrium_transform about_turn{{3, 0, 2}, {0, 1, 0, 0}, {0.25F, 1, 1}};
    ASSERT_OK(atrium_set_transform(world, crate, &about_turn));
    EXPECT_EQ(ahead().distance, 1.75);

    const atrium_material foam{{0.9F, 0.9F, 0.9F}, 0.5F, {1, 2, 3}, 0.1F, ATRIUM_LINEAR_LOSS};
    atrium_material_id id = 0;
    ASSERT_OK(atrium_define_material(world, "foam", &foam));
    ASSERT_OK(atrium_find_material(world, "FOAM", &id));
    ASSERT_OK(atrium_set_material(world, crate, "foam"));
    EXPECT_EQ(ahead().material, id);
    const char* name = nullptr;
    ASSERT_OK(atrium_material_name(reader, id, &name));
    EXPECT_STREQ(name, "foam");
    ASSERT_OK(atrium_object_name(reader, east, &name));
    EXPECT_STREQ(name, "east");

    const std::array<atrium_vec3, 3> corners{{{3.5F, 0, 0}, {3.5F, 0, 4}, {3.5F, 3, 2}}};
    const std::array<std::uint32_t, 3> indices{0, 1, 2};
    atrium_mesh* sheet = nullptr;
    ASSERT_OK(atrium_mesh_create(corners.data(), 3, indices.data(), &id, 1, &sheet));
    ASSERT_OK(atrium_rebuild(world, east, sheet));
    atrium_mesh_destroy(sheet);
    ASSERT_OK(atrium_remove(world, crate));
    ASSERT_OK(atrium_bind(world, "all", "kdtree"));
    EXPECT_EQ(ahead().distance, 2.5);
    EXPECT_EQ(ahead().material, id);
    ASSERT_OK(atrium_set_layers(world, east, 0));
    EXPECT_EQ(ahead().object, 0);
}

TEST_F(C, PreparesAMeshOnAnotherThread)
{
    atrium_mesh* chunk = nullptr;
    ASSERT_OK(atrium_mesh_box({9, 0, 0}, {10, 1, 1}, &chunk));
    std::thread([&] { ASSERT_OK(atrium_mesh_prepare(world, chunk)); }).join();
    ASSERT_OK(atrium_add(world, chunk, nullptr, nullptr));
    ASSERT_OK(atrium_build(world, 0));
    atrium_mesh_destroy(chunk);
    EXPECT_NE(atrium_mesh_prepare(world, nullptr), ATRIUM_OK);
    EXPECT_THAT(atrium_last_error(), HasSubstr("mesh"));
}

TEST_F(C, Rays)
{
    const atrium_filter first_layer{1, 0};
    const atrium_filter no_crate{ATRIUM_ALL_LAYERS, crate};
    EXPECT_EQ(ahead(&first_layer).object, east);
    EXPECT_EQ(ahead(&no_crate).object, east);

    std::array rays{ray, ray};
    rays[1].max_distance = 0.5F;
    std::array<bool, 2> blocked{};
    ASSERT_OK(atrium_any(reader, rays.data(), 2, nullptr, blocked.data()));
    EXPECT_THAT(blocked, ::testing::ElementsAre(true, false));
    ASSERT_OK(atrium_any(reader, nullptr, 0, nullptr, nullptr));

    const atrium_hit* hits = nullptr;
    ASSERT_OK(atrium_all(reader, &ray, nullptr, &hits, &count));
    ASSERT_EQ(count, 4);
    EXPECT_EQ(hits[1].normal.x, 1);
    const atrium_layer* layers = nullptr;
    ASSERT_OK(atrium_layers(reader, ray.origin, {9, 0.5F, 1.5F}, &no_crate, &layers, &count));
    ASSERT_EQ(count, 1);
    EXPECT_NEAR(layers[0].thickness, 0.2, 1e-5);
}

TEST_F(C, Shapes)
{
    const atrium_pair* pairs = nullptr;
    ASSERT_OK(atrium_pairs(reader, ATRIUM_ALL_LAYERS, false, &pairs, &count));
    EXPECT_EQ(std::ranges::count(std::span(pairs, count), crate, &atrium_pair::b), 1);
    bool collide = true;
    ASSERT_OK(atrium_collide(reader, crate, east, &collide));
    EXPECT_FALSE(collide);

    const atrium_capsule ball{{3.75F, 2, 2}, 0.5F, {}};
    const atrium_contact* contacts = nullptr;
    ASSERT_OK(atrium_contacts(reader, &ball, nullptr, &contacts, &count));
    ASSERT_EQ(count, 1);
    EXPECT_EQ(contacts[0].depth, 0.25);
    const atrium_filter no_east{ATRIUM_ALL_LAYERS, east};
    atrium_hit hit{};
    ASSERT_OK(atrium_sweep(reader, &ball, {-9, 2, 2}, &no_east, &hit));
    EXPECT_EQ(hit.distance, 3.25);

    const atrium_object* objects = nullptr;
    const atrium_transform box{{2, 1, 1.5F}, {0, 0, 0, 1}, {0.2F, 0.2F, 0.2F}};
    ASSERT_OK(atrium_overlaps(reader, &box, nullptr, &objects, &count));
    EXPECT_THAT(std::vector(objects, objects + count), ::testing::ElementsAre(crate));
    const atrium_view view{{3.5F, 2, 2}, {1, 0, 0}, {0, 1, 0}, 20, 1, 9};
    ASSERT_OK(atrium_visible(reader, &view, true, nullptr, &objects, &count));
    EXPECT_THAT(std::vector(objects, objects + count), ::testing::ElementsAre(east));
    const atrium_hit* hits = nullptr;
    ASSERT_OK(atrium_nearby(reader, view.position, 2, 9, nullptr, &hits, &count));
    ASSERT_EQ(count, 2);
    EXPECT_EQ(hits[0].object, east);
}

TEST_F(C, RoomsPathsAndNumbers)
{
    const atrium_endpoint ear{{1, 0.5F, 1.5F}, 0};
    const atrium_endpoint beyond{{3.5F, 0.5F, 1.5F}, 0};
    bool ready = false;
    ASSERT_OK(atrium_rooms_prepare(reader, ear.position, 10, true, &ready));
    EXPECT_TRUE(ready);
    EXPECT_NE(atrium_rooms_prepare(reader, ear.position, 1000, false, nullptr), ATRIUM_OK);
    atrium_region room{};
    ASSERT_OK(atrium_region_at(reader, ear.position, &room));
    EXPECT_NEAR(room.volume, 48, 2);
    const atrium_aperture* apertures = nullptr;
    ASSERT_OK(atrium_apertures(reader, room.id, &apertures, &count));
    EXPECT_GE(count, 5);

    const atrium_vec3* points = nullptr;
    ASSERT_OK(atrium_air_path(reader, ear.position, beyond.position, &points, &count));
    EXPECT_EQ(count, 4);
    ASSERT_OK(atrium_air_path(reader, ear.position, {9, 1, 1}, &points, &count));
    EXPECT_EQ(count, 0);
    ASSERT_OK(atrium_air_path_on_layers(reader, ear.position, {9, 1, 1}, 0, &points, &count));
    EXPECT_EQ(count, 2);
    ASSERT_OK(atrium_terrain_path(reader, ear.position, {9, 1, 1}, &points, &count));
    EXPECT_EQ(points[count - 1].x, 9);

    atrium_propagation settled{};
    atrium_propagation followed{};
    const atrium_followed source{1, beyond, 0};
    ASSERT_OK(atrium_propagate(reader, &beyond, 1, ear, &settled));
    for (int frame = 0; frame < 30; ++frame) {
        ASSERT_OK(atrium_follow(reader, &source, 1, ear, 0.03F, &followed));
    }
    EXPECT_GT(settled.loss_db[2], settled.loss_db[0] + 3);
    EXPECT_NEAR(followed.loss_db[1], settled.loss_db[1], 1);
    atrium_heard_sound estimated{};
    ASSERT_OK(atrium_hear(reader, beyond, &ear, 1, &estimated));
    EXPECT_NEAR(estimated.loss_db[1], settled.loss_db[1], 1);
    EXPECT_NEAR(estimated.length, settled.length, 0.1);
    atrium_reverb reverb{};
    const atrium_reverb* reverbs = nullptr;
    ASSERT_OK(atrium_reverb_at(reader, ear, &reverb));
    ASSERT_OK(atrium_followed_reverbs(reader, 4, &reverbs, &count));
    EXPECT_EQ(reverbs[0].room, room.id);
    EXPECT_GT(reverb.decay_s[1], 1);

    const atrium_emitter* emitters = nullptr;
    ASSERT_OK(atrium_emitters(reader, {{20, 1, 2}, 0}, &emitters, &count));
    ASSERT_EQ(count, 1);
    EXPECT_STREQ(emitters[0].field, "river");
    const atrium_emitter outside = emitters[0];
    ASSERT_OK(atrium_emitters(reader, ear, &emitters, &count));
    for (const auto& [emitter, listener, is_muffled] :
         {std::tuple(outside, atrium_endpoint{{20, 1, 2}, 0}, false),
          std::tuple(emitters[0], ear, true)}) {
        const atrium_endpoint anchor{emitter.anchor, 0};
        ASSERT_OK(atrium_propagate(reader, &anchor, 1, listener, &settled));
        ASSERT_OK(atrium_emitter_heard(&emitter, listener.position, &settled));
        EXPECT_EQ(settled.loss_db[1] > 20, is_muffled);
    }
}

TEST_F(C, AnObjectWithNoNameGoesByItsId)
{
    const std::string name = "\"#" + std::to_string(crate) + '"';
    const std::string asked =
        R"({"query": "RayShooting", "origin": [1, 0.5, 1.5], "direction": [1, 0, 0])";
    const std::string removal = R"({"op": "remove", "name": )" + name + "}";
    const char* answer = nullptr;
    ASSERT_OK(atrium_ask(reader, (asked + "}").c_str(), &answer));
    EXPECT_THAT(answer, HasSubstr(name));
    ASSERT_OK(atrium_ask(reader, (asked + R"(, "ignore": )" + name + "}").c_str(), &answer));
    EXPECT_THAT(answer, HasSubstr("east"));
    EXPECT_EQ(atrium_ask(reader, removal.c_str(), &answer), ATRIUM_ERROR);
    ASSERT_OK(atrium_request(world, removal.c_str(), &answer));
    EXPECT_EQ(ahead().object, east);
    EXPECT_EQ(atrium_request(world, removal.c_str(), &answer), ATRIUM_ERROR);
}

TEST_F(C, RequestsFilesAndWarnings)
{
    const char* answer = nullptr;
    ASSERT_OK(atrium_request(world, R"({"op": "remove", "name": "east"})", &answer));
    ASSERT_OK(atrium_request(world, R"({"op": "build"})", &answer));
    ASSERT_OK(atrium_request(
        world, R"({"query": "RayShooting", "origin": [1, 2, 1], "direction": [1, 0, 0]})",
        &answer));
    EXPECT_STREQ(answer, R"({"hit": null})");

    const auto file = folder.write("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    atrium_mesh* mesh = nullptr;
    ASSERT_OK(atrium_mesh_load(world, file.c_str(), R"({"surfaces": {"oak": "wood"}})", &mesh));
    atrium_mesh_destroy(mesh);
    EXPECT_THAT(warning, HasSubstr("oak"));
}

TEST_F(C, MeshesAreMadeAsShapes)
{
    const std::array<atrium_vec3, 4> points{{{-0.5F, 0, 0}, {1, 1, 0}, {1, -1, 1}, {1, -1, -1}}};
    std::array<atrium_mesh*, 5> meshes{};
    ASSERT_OK(atrium_mesh_sphere(0.5F, meshes.data()));
    ASSERT_OK(atrium_mesh_capsule(0.25F, {0.25F, 0, 0}, &meshes[1]));
    ASSERT_OK(atrium_mesh_cylinder(2, {0.5F, 0, 0}, &meshes[2]));
    ASSERT_OK(atrium_mesh_hull(world, points.data(), points.size(), &meshes[3]));
    ASSERT_OK(atrium_mesh_hull_of(world, meshes[1], &meshes[4]));
    ASSERT_OK(atrium_move(world, crate, {2.5F, 0.5F, 1.5F}));
    for (atrium_mesh* mesh : meshes) {
        ASSERT_OK(atrium_rebuild(world, crate, mesh));
        atrium_mesh_destroy(mesh);
        EXPECT_NEAR(ahead().distance, 1, 0.015);
    }
    EXPECT_EQ(atrium_mesh_hull(world, points.data(), 3, meshes.data()), ATRIUM_ERROR);
    EXPECT_EQ(meshes[0], nullptr);
}

TEST_F(C, ABatchMixesShapesAndTheirFilters)
{
    const atrium_vec3 start{1, 0.5F, 1.5F};
    const atrium_quaternion quarter_turn{0, std::sqrt(0.5F), 0, std::sqrt(0.5F)};
    std::array shapes{atrium_sphere_shape(start, 0.25F),
                      atrium_capsule_shape(start, 0.25F, {0.25F, 0, 0}),
                      atrium_box_shape(start, {0.1F, 0.1F, 0.75F}, quarter_turn),
                      atrium_hull_shape(cube, {start, {0, 0, 0, 1}, {0.125F, 1, 1}})};
    const std::array ignored{crate, east};
    std::array<atrium_vec3, 4> to{};
    to.fill({9, 0.5F, 1.5F});
    const auto distances = [&] {
        std::array<atrium_hit, 4> hits{};
        EXPECT_EQ(atrium_sweep_batch(reader, shapes.data(), to.data(), 4, hits.data()), ATRIUM_OK);
        return std::array{hits[0].distance, hits[1].distance, hits[2].distance, hits[3].distance};
    };
    const auto are = [](const std::array<float, 4>& wanted) {
        return ::testing::Pointwise(::testing::FloatNear(1e-3F), wanted);
    };
    EXPECT_THAT(distances(), are({0.75F, 0.5F, 0.25F, 0.875F}));
    shapes[0].layers = 1;
    shapes[1].ignore = shapes[3].ignore = ignored.data();
    shapes[1].ignore_count = 2;
    shapes[3].ignore_count = 1;
    EXPECT_THAT(distances(), are({2.75F, INFINITY, 0.25F, 2.875F}));
}

TEST_F(C, ABatchOfListsSaysWhereEachEnds)
{
    using ::testing::ElementsAre;
    std::array shapes{atrium_sphere_shape({3.8F, 0.2F, 2}, 0.25F),
                      atrium_sphere_shape({1, 2, 1}, 0),
                      atrium_box_shape({3.9F, 2, 2}, {0.2F, 0.2F, 0.2F}, {0, 0, 0, 1})};
    std::array<std::size_t, 3> ends{};
    const atrium_contact* contacts = nullptr;
    ASSERT_OK(atrium_contacts_batch(reader, shapes.data(), 3, ATRIUM_ALL_CONTACTS, &contacts,
                                    ends.data()));
    ASSERT_THAT(ends, ElementsAre(2, 2, 3));
    EXPECT_NEAR(contacts[2].depth, 0.1, 1e-3);
    const atrium_object* objects = nullptr;
    ASSERT_OK(atrium_overlaps_batch(reader, shapes.data(), 3, &objects, ends.data()));
    ASSERT_THAT(ends, ElementsAre(2, 2, 3));
    EXPECT_EQ(objects[2], east);
    // The last answer may be the next question's list.
    shapes[0].ignore = &objects[2];
    shapes[0].ignore_count = 1;
    ASSERT_OK(atrium_overlaps_batch(reader, shapes.data(), 3, &objects, ends.data()));
    EXPECT_THAT(ends, ElementsAre(1, 1, 2));
    ASSERT_OK(atrium_overlaps_batch(reader, nullptr, 0, &objects, nullptr));

    shapes[2] = atrium_hull_shape(nullptr, {});
    EXPECT_EQ(atrium_overlaps_batch(reader, shapes.data(), 3, &objects, ends.data()), ATRIUM_ERROR);
    EXPECT_THAT(atrium_last_error(), HasSubstr("`hull` is null"));
    EXPECT_THAT(ends, ElementsAre(0, 0, 0));
    EXPECT_EQ(atrium_overlaps(reader, nullptr, nullptr, &objects, &count), ATRIUM_ERROR);
    EXPECT_THAT(atrium_last_error(), HasSubstr("`box` is null"));
}

TEST_F(C, SearchesComeInBatches)
{
    const atrium_filter everything{ATRIUM_ALL_LAYERS, 0};
    std::array<std::size_t, 2> ends{};
    const std::array<atrium_near_search, 2> near{
        {{{3.5F, 2, 2}, INFINITY, 2, everything}, {{3.5F, 2, 2}, 9, 9, {2, 0}}}};
    const atrium_hit* hits = nullptr;
    ASSERT_OK(atrium_nearby_batch(reader, near.data(), 2, &hits, ends.data()));
    ASSERT_THAT(ends, ::testing::ElementsAre(2, 3));
    EXPECT_EQ(hits[0].object, east);
    EXPECT_EQ(hits[2].object, crate);

    // From outside, the east wall hides the crate, unless its layer hides nothing.
    const atrium_view view{{4.5F, 0.5F, 1.5F}, {-1, 0, 0}, {0, 1, 0}, 10, 1, 2};
    const std::array<atrium_visibility_search, 2> sights{
        {{view, everything, ATRIUM_ALL_LAYERS, true, false}, {view, everything, 2, true, false}}};
    const atrium_object* objects = nullptr;
    ASSERT_OK(atrium_visible_batch(reader, sights.data(), 2, &objects, ends.data()));
    EXPECT_THAT(std::vector(objects, objects + ends[1]), ::testing::ElementsAre(east, east, crate));

    const atrium_bounds under_crate{{2.4F, -0.1F, 1.4F}, {2.6F, 0.1F, 1.6F}};
    const atrium_pair* pairs = nullptr;
    ASSERT_OK(atrium_pairs_within(reader, ATRIUM_ALL_LAYERS, false, &under_crate, nullptr, &pairs,
                                  &count));
    ASSERT_EQ(count, 1);
    EXPECT_EQ(pairs[0].b, crate);
    ASSERT_OK(
        atrium_pairs_within(reader, ATRIUM_ALL_LAYERS, false, &under_crate, &view, &pairs, &count));
    EXPECT_EQ(count, 0);
}

TEST_F(C, Audio)
{
    std::vector<float> stereo(9600);
    const auto peak = [&] {
        for (int pass = 0; pass < 2; ++pass) {
            std::thread([&] {
                EXPECT_EQ(atrium_audio_mix(world, stereo.data(), stereo.size() / 2), ATRIUM_OK);
            }).join();
        }
        return std::ranges::max(stereo);
    };
    EXPECT_EQ(atrium_audio_mix(world, stereo.data(), 1), ATRIUM_ERROR);
    const std::array<float, 8> buzz{1, 1, 1, 1, -1, -1, -1, -1};
    atrium_source_settings settings = atrium_default_source();
    settings.sound = "buzz";
    settings.position = {20, 0, -1};
    settings.loop = true;
    settings.facing = {0, 0, 1};
    settings.cone = {90, 180, {20, 20, 20}};
    atrium_source source = 0;
    ASSERT_OK(atrium_audio_open_loopback(world, 48000));
    ASSERT_OK(atrium_audio_define(world, "buzz", buzz.data(), buzz.size(), 1, 8000));
    ASSERT_OK(atrium_audio_set_listener(world, {20, 0, 0}, {0, 0, -1}, {0, 1, 0}));
    ASSERT_OK(atrium_audio_play(world, &settings, &source));
    const float near = peak();
    EXPECT_GT(near, 0.1);
    ASSERT_OK(atrium_audio_turn(world, source, {0, 0, -1}));
    std::ignore = peak();
    EXPECT_NEAR(peak() / near, 0.1, 0.04);
    ASSERT_OK(atrium_audio_turn(world, source, {0, 0, 1}));
    ASSERT_OK(atrium_audio_set_listener_body(world, crate));
    ASSERT_OK(atrium_audio_set_gain(world, source, -20));
    ASSERT_OK(atrium_audio_attach(world, source, crate, {0, 0, 0}));
    ASSERT_OK(atrium_audio_move(world, source, {18, 0, -3}));
    std::ignore = peak();
    EXPECT_NEAR(peak() / near, 0.05, 0.02);
    ASSERT_OK(atrium_audio_set_paused(world, source, true));
    EXPECT_LT(peak(), near / 200);
    bool ended = false;
    ASSERT_OK(atrium_audio_stop(world, source));
    ASSERT_OK(atrium_audio_has_ended(world, source, &ended));
    EXPECT_TRUE(ended);
    double seconds = 0;
    ASSERT_OK(atrium_audio_load(world, "buzz", &seconds));
    EXPECT_NEAR(seconds, 0.001, 1e-4);
    ASSERT_OK(atrium_audio_forget(world, "buzz"));
    EXPECT_EQ(atrium_audio_load(world, "buzz", nullptr), ATRIUM_ERROR);
}

TEST_F(C, AFailureIsAStatusWithAMessageForItsOwnThread)
{
    const auto refused = [](atrium_status status) {
        return status == ATRIUM_ERROR ? atrium_last_error() : "";
    };
    atrium_world* other = world;
    const char* answer = nullptr;
    atrium_hit hit{};
    EXPECT_THAT(refused(atrium_world_create("missing.yaml", nullptr, nullptr, nullptr, &other)),
                HasSubstr("missing.yaml"));
    EXPECT_EQ(other, nullptr);
    EXPECT_THAT(refused(atrium_build(nullptr, 0)), HasSubstr("`world` is null"));
    EXPECT_THAT(refused(atrium_closest(reader, nullptr, 1, nullptr, &hit)),
                HasSubstr("`rays` is null"));
    EXPECT_THAT(refused(atrium_closest(reader, &ray, SIZE_MAX, nullptr, &hit)), HasSubstr("count"));
    EXPECT_THAT(refused(atrium_remove(world, 0)), HasSubstr("no object"));
    EXPECT_THAT(refused(atrium_request(world, "{", &answer)), HasSubstr("not JSON"));
    EXPECT_THAT(refused(atrium_set_material(world, crate, "wod")), HasSubstr("wood"));
    std::thread([] { EXPECT_STREQ(atrium_last_error(), ""); }).join();
    EXPECT_EQ(ahead().object, crate);
}

TEST_F(C, ASimulatedSourceIsNotFoundUntilItHasAnAnswer)
{
    atrium_simulation_settings settings = atrium_default_simulation();
    settings.lockstep = true;
    atrium_simulation* simulation = nullptr;
    ASSERT_OK(atrium_simulation_create(world, &settings, &simulation));
    ASSERT_OK(atrium_simulation_set_listener(simulation, {{1, 1.5F, 3}, 0}));
    atrium_source_settings source = atrium_default_source();
    source.position = {6, 1.5F, 3};
    atrium_source last = 0;
    for (int i = 0; i < 300; ++i) {
        ASSERT_OK(atrium_simulation_add(simulation, &source, &last));
    }
    atrium_propagation heard{};
    bool found = false;
    int steps = 0;
    for (; !found && steps < 1000; ++steps) {
        ASSERT_OK(atrium_simulation_step(simulation, 0.005));
        ASSERT_OK(atrium_simulation_fetch(simulation, nullptr));
        ASSERT_OK(atrium_simulation_heard(simulation, last, &heard, &found));
    }
    EXPECT_GT(steps, 1);
    EXPECT_GE(heard.length, 5);
    atrium_simulation_destroy(simulation);
}

TEST_F(C, SimulatesSoundOnTheHostsJobs)
{
    atrium_simulation_settings settings = atrium_default_simulation();
    settings.host_jobs = true;
    atrium_simulation* simulation = nullptr;
    ASSERT_OK(atrium_simulation_create(world, &settings, &simulation));
    atrium_source_settings source = atrium_default_source();
    atrium_source radio = 0;
    atrium_source river = 0;
    ASSERT_OK(atrium_simulation_add(simulation, &source, &radio));
    ASSERT_OK(atrium_simulation_move(simulation, radio, {6, 1.5F, 3}));
    source.field = "river";
    ASSERT_OK(atrium_simulation_add(simulation, &source, &river));
    ASSERT_OK(atrium_simulation_set_listener(simulation, {{1, 1.5F, 3}, 0}));
    EXPECT_EQ(atrium_simulation_step(simulation, 0.01), ATRIUM_ERROR);

    atrium_propagation heard{};
    bool found = true;
    ASSERT_OK(atrium_simulation_heard(simulation, radio, &heard, &found));
    EXPECT_FALSE(found);
    std::thread([&] {
        EXPECT_EQ(atrium_simulation_run_slice(simulation, nullptr), ATRIUM_OK);
    }).join();
    ASSERT_OK(atrium_simulation_fetch(simulation, nullptr));
    ASSERT_OK(atrium_simulation_heard(simulation, radio, &heard, &found));
    EXPECT_TRUE(found);
    EXPECT_GT(heard.loss_db[1], 10);
    std::array<float, 3> echo_db{1, 1, 1};
    ASSERT_OK(atrium_simulation_echo_loss(simulation, radio, echo_db.data()));
    EXPECT_EQ(echo_db, (std::array<float, 3>{})) << "there is no echo indoors";
    std::array<atrium_heard_emitter, 2> emitters{};
    ASSERT_OK(atrium_simulation_emitters(simulation, river, emitters.data(), 2, &count));
    EXPECT_EQ(count, 1);
    EXPECT_GT(emitters[0].anchor.x, 40);
    atrium_reverb reverb{};
    ASSERT_OK(atrium_simulation_reverbs(simulation, &reverb, 1, &count));
    EXPECT_EQ(count, 1);
    atrium_simulation_destroy(simulation);
}

} // namespace
