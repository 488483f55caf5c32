#ifndef ATRIUM_ATRIUM_H
#define ATRIUM_ATRIUM_H

/* Atrium's C interface. Units are metres, seconds and degrees; Y is up and -Z is forward. Text is
 * UTF-8. Each function does what the C++ one of its name does, and no exception leaves it.
 *
 * A world's functions are for one thread at a time, the writer, but for atrium_reader_create and
 * atrium_audio_mix. A reader is for one thread at a time, which may be any. A pointer may be null
 * only where that is said, or where its count is 0. */

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if defined(__GNUC__)
#define ATRIUM_C_API __attribute__((visibility("default")))
#else
#define ATRIUM_C_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* NOLINTBEGIN(modernize-*,readability-identifier-naming): this is C. */

typedef enum atrium_status {
    ATRIUM_OK = 0,
    /* The arguments, a file or a plugin were at fault, and nothing has changed. */
    ATRIUM_ERROR = 1,
    ATRIUM_OUT_OF_MEMORY = 2,
    ATRIUM_NO_SOUND_CARD = 3
} atrium_status;

/* Why this thread's last call that failed did so. It lasts until the next one fails. */
ATRIUM_C_API const char* atrium_last_error(void);
/* Such as "0.1.0". */
ATRIUM_C_API const char* atrium_version(void);

typedef struct atrium_world atrium_world;
typedef struct atrium_mesh atrium_mesh;
typedef struct atrium_reader atrium_reader;

/* Ids belong to one world. These are 0 for none, and once an object or a source has gone, its id
 * names nothing ever again. */
typedef uint64_t atrium_object;
typedef uint64_t atrium_source;
typedef uint32_t atrium_region_id;
/* 0 is concrete, the default. */
typedef uint16_t atrium_material_id;

/* For a face that has whichever material its object has. */
#define ATRIUM_OBJECT_MATERIAL 0xFFFFU
#define ATRIUM_ALL_LAYERS 0xFFFFFFFFU

typedef struct atrium_vec3 {
    float x, y, z;
} atrium_vec3;

typedef struct atrium_quaternion {
    float x, y, z, w;
} atrium_quaternion;

/* ---- Worlds ---- */

/* Either file may be null: for the default configuration, and for an empty world. A scene's sources
 * and timeline are checked, and not played. `warn`, unless null, is called on the writer's thread.
 */
ATRIUM_C_API atrium_status atrium_world_create(const char* config_file, const char* scene_file,
                                               void (*warn)(void* context, const char* text),
                                               void* context, atrium_world** world);
/* These take null too. Destroy a world's readers before it. */
ATRIUM_C_API void atrium_world_destroy(atrium_world* world);
ATRIUM_C_API void atrium_mesh_destroy(atrium_mesh* mesh);
ATRIUM_C_API void atrium_reader_destroy(atrium_reader* reader);

/* Any request of `atrium query`, an edit or a query by name, as JSON. The answer lasts until this
 * world's next request. */
ATRIUM_C_API atrium_status atrium_request(atrium_world* world, const char* json,
                                          const char** answer);

/* ---- Meshes and materials ---- */

/* The arrays are copied. `indices` has three for each triangle, counter-clockwise seen from the
 * front, and `materials`, unless null, one. Objects keep their mesh after it has been destroyed.
 * A mesh with materials, as a loaded one may have, is for the world whose ids they are. */
ATRIUM_C_API atrium_status atrium_mesh_create(const atrium_vec3* vertices, size_t vertex_count,
                                              const uint32_t* indices,
                                              const atrium_material_id* materials,
                                              size_t triangle_count, atrium_mesh** mesh);
ATRIUM_C_API atrium_status atrium_mesh_box(atrium_vec3 min, atrium_vec3 max, atrium_mesh** mesh);
/* `options`, unless null, is a JSON object of the importer's keys, such as {"units": "cm"}. */
ATRIUM_C_API atrium_status atrium_mesh_load(atrium_world* world, const char* file,
                                            const char* options, atrium_mesh** mesh);

enum { ATRIUM_MASS_LAW = 0, ATRIUM_LINEAR_LOSS = 1 };

/* Bands are 250 Hz, 1 kHz and 5 kHz. */
typedef struct atrium_material {
    float absorption[3];
    float scattering;
    /* Through a wall of `thickness`. */
    float loss_db[3];
    float thickness;
    /* How the loss grows with thickness: one of those two. */
    uint32_t falloff;
} atrium_material;

ATRIUM_C_API atrium_status atrium_define_material(atrium_world* world, const char* name,
                                                  const atrium_material* material);
ATRIUM_C_API atrium_status atrium_find_material(atrium_world* world, const char* name,
                                                atrium_material_id* material);

/* ---- Edits, which queries see at the next build ---- */

typedef struct atrium_transform {
    atrium_vec3 position;
    atrium_quaternion rotation;
    atrium_vec3 scale;
} atrium_transform;

enum { ATRIUM_ARCHITECTURE = 0, ATRIUM_PROP = 1, ATRIUM_TERRAIN = 2 };

typedef struct atrium_object_settings {
    /* These two may be null. */
    const char* name;
    const char* material;
    atrium_transform transform;
    uint32_t role;
    uint32_t layers;
    uint64_t user_data;
    float top_speed;
    bool solid;
} atrium_object_settings;

ATRIUM_C_API atrium_object_settings atrium_default_object(void);

/* `settings` and `object` may be null. */
ATRIUM_C_API atrium_status atrium_add(atrium_world* world, const atrium_mesh* mesh,
                                      const atrium_object_settings* settings,
                                      atrium_object* object);
ATRIUM_C_API atrium_status atrium_move(atrium_world* world, atrium_object object,
                                       atrium_vec3 position);
ATRIUM_C_API atrium_status atrium_set_transform(atrium_world* world, atrium_object object,
                                                const atrium_transform* transform);
ATRIUM_C_API atrium_status atrium_set_material(atrium_world* world, atrium_object object,
                                               const char* material);
ATRIUM_C_API atrium_status atrium_set_layers(atrium_world* world, atrium_object object,
                                             uint32_t layers);
ATRIUM_C_API atrium_status atrium_rebuild(atrium_world* world, atrium_object object,
                                          const atrium_mesh* mesh);
ATRIUM_C_API atrium_status atrium_remove(atrium_world* world, atrium_object object);
/* Gives 0 if there is none of this name. */
ATRIUM_C_API atrium_status atrium_find(atrium_world* world, const char* name,
                                       atrium_object* object);
ATRIUM_C_API atrium_status atrium_bind(atrium_world* world, const char* query,
                                       const char* structure);
ATRIUM_C_API atrium_status atrium_build(atrium_world* world, float dt);
/* Waits for the rooms to catch up. */
ATRIUM_C_API atrium_status atrium_settle(atrium_world* world);

/* ---- Queries ----
 *
 * A reader follows the latest build. The first use of each kind of query builds what it needs, so
 * make that while loading. An array that is given out lasts until the reader's next query. */

ATRIUM_C_API atrium_status atrium_reader_create(atrium_world* world, atrium_reader** reader);

/* A query of `atrium query` as JSON, as atrium_request takes it, but beside the writer. These
 * three texts last until the reader's next one. */
ATRIUM_C_API atrium_status atrium_ask(atrium_reader* reader, const char* json, const char** answer);
ATRIUM_C_API atrium_status atrium_object_name(atrium_reader* reader, atrium_object object,
                                              const char** name);
ATRIUM_C_API atrium_status atrium_material_name(atrium_reader* reader, atrium_material_id material,
                                                const char** name);

/* A query sees the objects on these layers, but for one. Null stands for all of them. */
typedef struct atrium_filter {
    uint32_t layers;
    atrium_object ignore;
} atrium_filter;

typedef struct atrium_ray {
    atrium_vec3 origin;
    atrium_vec3 direction;
    /* It may be INFINITY. */
    float max_distance;
} atrium_ray;

typedef struct atrium_hit {
    /* 0 for a miss. */
    atrium_object object;
    uint64_t user_data;
    float distance;
    atrium_vec3 point;
    atrium_vec3 normal;
    /* The weights of the triangle's second and third corners. */
    float u, v;
    uint32_t part;
    uint32_t triangle;
    atrium_material_id material;
} atrium_hit;

ATRIUM_C_API atrium_status atrium_closest(atrium_reader* reader, const atrium_ray* rays,
                                          size_t count, const atrium_filter* filter,
                                          atrium_hit* hits);
ATRIUM_C_API atrium_status atrium_any(atrium_reader* reader, const atrium_ray* rays, size_t count,
                                      const atrium_filter* filter, bool* blocked);
ATRIUM_C_API atrium_status atrium_all(atrium_reader* reader, const atrium_ray* ray,
                                      const atrium_filter* filter, const atrium_hit** hits,
                                      size_t* count);

typedef struct atrium_layer {
    atrium_object object;
    float enter;
    float exit;
    float thickness;
    atrium_material_id material;
} atrium_layer;

ATRIUM_C_API atrium_status atrium_layers(atrium_reader* reader, atrium_vec3 from, atrium_vec3 to,
                                         const atrium_filter* filter, const atrium_layer** layers,
                                         size_t* count);

typedef struct atrium_pair {
    atrium_object a, b;
} atrium_pair;

/* With no `half_axis` it is a sphere. */
typedef struct atrium_capsule {
    atrium_vec3 center;
    float radius;
    atrium_vec3 half_axis;
} atrium_capsule;

typedef struct atrium_contact {
    atrium_object object;
    atrium_vec3 point;
    atrium_vec3 normal;
    float depth;
    atrium_material_id material;
} atrium_contact;

ATRIUM_C_API atrium_status atrium_pairs(atrium_reader* reader, uint32_t layers, bool bounds_only,
                                        const atrium_pair** pairs, size_t* count);
ATRIUM_C_API atrium_status atrium_collide(atrium_reader* reader, atrium_object a, atrium_object b,
                                          bool* collide);
ATRIUM_C_API atrium_status atrium_sweep(atrium_reader* reader, const atrium_capsule* capsule,
                                        atrium_vec3 to, const atrium_filter* filter,
                                        atrium_hit* hit);
ATRIUM_C_API atrium_status atrium_contacts(atrium_reader* reader, const atrium_capsule* capsule,
                                           const atrium_filter* filter,
                                           const atrium_contact** contacts, size_t* count);
/* The transform's scale is the box's half size. */
ATRIUM_C_API atrium_status atrium_overlaps(atrium_reader* reader, const atrium_transform* box,
                                           const atrium_filter* filter,
                                           const atrium_object** objects, size_t* count);

/* Up to `most` objects within `radius`, the nearest first. */
ATRIUM_C_API atrium_status atrium_nearby(atrium_reader* reader, atrium_vec3 point, size_t most,
                                         float radius, const atrium_filter* filter,
                                         const atrium_hit** hits, size_t* count);

typedef struct atrium_view {
    atrium_vec3 position;
    atrium_vec3 facing;
    atrium_vec3 up;
    /* From the bottom to the top. */
    float fov;
    float aspect;
    float depth;
} atrium_view;

ATRIUM_C_API atrium_status atrium_visible(atrium_reader* reader, const atrium_view* view,
                                          bool occlusion, const atrium_filter* filter,
                                          const atrium_object** objects, size_t* count);

typedef struct atrium_region {
    /* 0 in matter. */
    atrium_region_id id;
    bool outside;
    /* In a plan, its area. */
    float volume;
    atrium_vec3 point;
} atrium_region;

typedef struct atrium_aperture {
    atrium_region_id to;
    bool open;
    float area;
    atrium_vec3 center;
    atrium_vec3 normal;
} atrium_aperture;

ATRIUM_C_API atrium_status atrium_region_at(atrium_reader* reader, atrium_vec3 point,
                                            atrium_region* region);
ATRIUM_C_API atrium_status atrium_apertures(atrium_reader* reader, atrium_region_id region,
                                            const atrium_aperture** apertures, size_t* count);

/* The points of a path, with its ends. There are none if there is no way. */
ATRIUM_C_API atrium_status atrium_air_path(atrium_reader* reader, atrium_vec3 from, atrium_vec3 to,
                                           const atrium_vec3** points, size_t* count);
ATRIUM_C_API atrium_status atrium_terrain_path(atrium_reader* reader, atrium_vec3 from,
                                               atrium_vec3 to, const atrium_vec3** points,
                                               size_t* count);

/* ---- Sound as numbers, for another sound engine ---- */

typedef struct atrium_endpoint {
    atrium_vec3 position;
    /* One that never stands in its way, or 0. */
    atrium_object object;
} atrium_endpoint;

typedef struct atrium_followed {
    /* Any number that is its own. */
    uint64_t id;
    atrium_endpoint place;
    float gain_db;
} atrium_followed;

typedef struct atrium_propagation {
    float loss_db[3];
    atrium_vec3 direction;
    float width;
    atrium_vec3 departure;
    float length;
    atrium_region_id room;
    atrium_region_id next_room;
    float next_room_loss_db;
    float send_loss_db[3];
} atrium_propagation;

typedef struct atrium_echo {
    atrium_vec3 direction;
    float distance;
    float loss_db;
} atrium_echo;

typedef struct atrium_reverb {
    atrium_region_id room;
    float decay_s[3];
    float reflections_delay_s;
    float late_delay_s;
    float wet_db;
    float reflections_share;
    atrium_vec3 pan;
    float mean_free_path;
    atrium_echo echo;
    float tilt_db[3];
} atrium_reverb;

typedef struct atrium_emitter {
    const char* field;
    int32_t bin;
    atrium_vec3 position;
    float share;
    float length;
    float level_db;
    float loss_db[3];
    float spread;
    atrium_vec3 anchor;
    float in_sight;
} atrium_emitter;

/* Settled answers, which can take a large part of a second. The reverb's `room` is 0. */
ATRIUM_C_API atrium_status atrium_propagate(atrium_reader* reader, const atrium_endpoint* sources,
                                            size_t count, atrium_endpoint listener,
                                            atrium_propagation* heard);
ATRIUM_C_API atrium_status atrium_reverb_at(atrium_reader* reader, atrium_endpoint listener,
                                            atrium_reverb* reverb);
/* For a game's loop: answers within a budget, and then the listener's reverb and the loudest other
 * rooms'. */
ATRIUM_C_API atrium_status atrium_follow(atrium_reader* reader, const atrium_followed* sources,
                                         size_t count, atrium_endpoint listener, float dt,
                                         atrium_propagation* heard);
ATRIUM_C_API atrium_status atrium_followed_reverbs(atrium_reader* reader, size_t most,
                                                   const atrium_reverb** reverbs, size_t* count);
ATRIUM_C_API atrium_status atrium_emitters(atrium_reader* reader, atrium_endpoint listener,
                                           const atrium_emitter** emitters, size_t* count);
/* Turns how an emitter's anchor is heard into what terrain and buildings do to its `level_db`. */
ATRIUM_C_API atrium_status atrium_emitter_heard(const atrium_emitter* emitter, atrium_vec3 listener,
                                                atrium_propagation* heard);

/* ---- Playing sound ---- */

enum { ATRIUM_INVERSE_DISTANCE = 0, ATRIUM_LINEAR_DISTANCE = 1 };

typedef struct atrium_cone {
    float inner_angle;
    float outer_angle;
    float outer_loss_db[3];
} atrium_cone;

typedef struct atrium_source_settings {
    /* A file, or a name given to atrium_audio_define. */
    const char* sound;
    /* Null, or a field for it to loop from. */
    const char* field;
    /* In the space of `object`, which it follows, unless that is 0. */
    atrium_vec3 position;
    atrium_object object;
    float gain_db;
    /* One of those two. */
    uint32_t distance_model;
    float reference_distance;
    float max_distance;
    atrium_vec3 facing;
    atrium_cone cone;
    int32_t priority;
    bool loop;
} atrium_source_settings;

ATRIUM_C_API atrium_source_settings atrium_default_source(void);

/* One of these may be chosen. Otherwise the first source opens the sound card. */
ATRIUM_C_API atrium_status atrium_audio_open_sound_card(atrium_world* world);
ATRIUM_C_API atrium_status atrium_audio_open_loopback(atrium_world* world, int32_t sample_rate);
/* After the latter, on any one thread: the next `frames` pairs of left and right samples. */
ATRIUM_C_API atrium_status atrium_audio_mix(atrium_world* world, float* stereo, size_t frames);

ATRIUM_C_API atrium_status atrium_audio_define(atrium_world* world, const char* name,
                                               const float* samples, size_t frames,
                                               int32_t channels, int32_t sample_rate);
/* `seconds` may be null. */
ATRIUM_C_API atrium_status atrium_audio_load(atrium_world* world, const char* file,
                                             double* seconds);
ATRIUM_C_API atrium_status atrium_audio_forget(atrium_world* world, const char* sound);
ATRIUM_C_API atrium_status atrium_audio_set_listener_body(atrium_world* world,
                                                          atrium_object object);
ATRIUM_C_API atrium_status atrium_audio_set_listener(atrium_world* world, atrium_vec3 position,
                                                     atrium_vec3 facing, atrium_vec3 up);

/* `source` may be null. One that does not loop ends by itself, and its id is then harmless. */
ATRIUM_C_API atrium_status atrium_audio_play(atrium_world* world,
                                             const atrium_source_settings* settings,
                                             atrium_source* source);
ATRIUM_C_API atrium_status atrium_audio_move(atrium_world* world, atrium_source source,
                                             atrium_vec3 position);
ATRIUM_C_API atrium_status atrium_audio_attach(atrium_world* world, atrium_source source,
                                               atrium_object object, atrium_vec3 position);
ATRIUM_C_API atrium_status atrium_audio_turn(atrium_world* world, atrium_source source,
                                             atrium_vec3 facing);
ATRIUM_C_API atrium_status atrium_audio_set_gain(atrium_world* world, atrium_source source,
                                                 float gain_db);
ATRIUM_C_API atrium_status atrium_audio_set_paused(atrium_world* world, atrium_source source,
                                                   bool paused);
ATRIUM_C_API atrium_status atrium_audio_stop(atrium_world* world, atrium_source source);
ATRIUM_C_API atrium_status atrium_audio_has_ended(atrium_world* world, atrium_source source,
                                                  bool* ended);

/* NOLINTEND(modernize-*,readability-identifier-naming) */

#ifdef __cplusplus
}
#endif

#endif
