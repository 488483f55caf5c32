#ifndef ATRIUM_ATRIUM_H
#define ATRIUM_ATRIUM_H

/** @file
 * Atrium's C interface, for engines and for the foreign function interfaces of other languages. It
 * is C99; link `atrium::c`. Units are metres, seconds and degrees. Space is right-handed, with Y up
 * and -Z forward. Text is UTF-8.
 *
 * Start with atrium_world_create(), add objects with atrium_add(), and publish them with
 * atrium_build(). Then make a reader with atrium_reader_create(), and ask it queries such as
 * atrium_closest().
 *
 * A function that can fail returns an #atrium_status, and gives its results through its last
 * parameters. No exception leaves it. A pointer may be null only where that is said, or where its
 * count is 0. Text and arrays that you pass in are not kept after the call.
 *
 * A world's functions are for one thread at a time, the writer, except for atrium_reader_create(),
 * atrium_mesh_prepare(), atrium_audio_mix() and atrium_audio_run_slice(). A reader is for one
 * thread at a time, which may be any. */

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __GNUC__
/** Marks the functions that the library exports. */
#define ATRIUM_C_API __attribute__((visibility("default")))
#else
/** Marks the functions that the library exports. */
#define ATRIUM_C_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* NOLINTBEGIN(modernize-*,readability-identifier-naming): this is C. */

/** The result of a call that can fail. After any but ATRIUM_OK, atrium_last_error() says why. */
typedef enum atrium_status {
    /** The call succeeded. */
    ATRIUM_OK = 0,
    /** An argument, a file or a plugin was at fault, and nothing has changed. */
    ATRIUM_ERROR = 1,
    /** Memory ran out. The call can be made again. */
    ATRIUM_OUT_OF_MEMORY = 2,
    /** No sound card could be opened. atrium_audio_open_loopback() is still possible. */
    ATRIUM_NO_SOUND_CARD = 3
} atrium_status;

/** Returns the reason for this thread's last failure, in words that are fit to show to a user. The
 * text lasts until the next call on this thread fails. */
ATRIUM_C_API const char* atrium_last_error(void);
/** Returns the library's version, such as "0.1.0". The text is static. */
ATRIUM_C_API const char* atrium_version(void);

/** One copy of a world's geometry, with its plugins and its sound. */
typedef struct atrium_world atrium_world;
/** An immutable set of triangles, which many objects may share. Any thread may use it. */
typedef struct atrium_mesh atrium_mesh;
/** One thread's means of asking queries, with its scratch space and caches. */
typedef struct atrium_reader atrium_reader;

/** The id of an object in one world, or 0 for none. Once the object is removed, the id never names
 * anything again. */
typedef uint64_t atrium_object;
/** The id of a source of sound in one world, or 0 for none. Once the source has ended, the id never
 * names anything again. */
typedef uint64_t atrium_source;
/** The id of a room or of the outside in one world, or 0 for none. */
typedef uint32_t atrium_region_id;
/** A material's number in one world. 0 is concrete, the default. */
typedef uint16_t atrium_material_id;

/** The material id that gives a triangle whichever material its object has. */
#define ATRIUM_OBJECT_MATERIAL 0xFFFFU
/** The layer mask with all 32 layers. A query sees an object if their masks share a bit. */
#define ATRIUM_ALL_LAYERS 0xFFFFFFFFU

/** A point or a direction. */
typedef struct atrium_vec3 {
    /** To the right. */
    float x;
    /** Upward. */
    float y;
    /** Backward, since -Z is forward. */
    float z;
} atrium_vec3;

/** A rotation. {0, 0, 0, 1} is none. */
typedef struct atrium_quaternion {
    /** The axis's x, times the sine of half the angle. */
    float x;
    /** The axis's y, times the same. */
    float y;
    /** The axis's z, times the same. */
    float z;
    /** The cosine of half the angle. */
    float w;
} atrium_quaternion;

/* ---- Worlds ---- */

/** Creates a world, which the caller must destroy. `config_file` may be null for the default
 * configuration, and `scene_file` for an empty world. A scene's sources and timeline are checked,
 * but not played. `warn`, unless it is null, is called on the writer's thread with `context` and
 * the text of each warning. On failure, `*world` is null. */
ATRIUM_C_API atrium_status atrium_world_create(const char* config_file, const char* scene_file,
                                               void (*warn)(void* context, const char* text),
                                               void* context, atrium_world** world);
/** Destroys a world, or does nothing with null. Destroy its readers first. */
ATRIUM_C_API void atrium_world_destroy(atrium_world* world);
/** Lets go of a mesh, or does nothing with null. Objects that use the mesh keep it. */
ATRIUM_C_API void atrium_mesh_destroy(atrium_mesh* mesh);
/** Destroys a reader and the arrays that it has given out, or does nothing with null. */
ATRIUM_C_API void atrium_reader_destroy(atrium_reader* reader);

/** Carries out any request of `atrium query`, whether an edit or a query by name, and gives its
 * answer. Both are JSON. The answer lasts until this world's next request. */
ATRIUM_C_API atrium_status atrium_request(atrium_world* world, const char* json,
                                          const char** answer);

/* ---- Meshes and materials ---- */

/** Creates a mesh from copies of the arrays, which the caller must destroy. `indices` has three
 * entries for each triangle, counter-clockwise as seen from the front. `materials` has one, or is
 * null for ATRIUM_OBJECT_MATERIAL throughout. A mesh with materials is only for the world whose
 * ids they are. */
ATRIUM_C_API atrium_status atrium_mesh_create(const atrium_vec3* vertices, size_t vertex_count,
                                              const uint32_t* indices,
                                              const atrium_material_id* materials,
                                              size_t triangle_count, atrium_mesh** mesh);
/** Creates a closed, axis-aligned box, which the caller must destroy. It fails if `max` is below
 * `min` along an axis. */
ATRIUM_C_API atrium_status atrium_mesh_box(atrium_vec3 min, atrium_vec3 max, atrium_mesh** mesh);
/** Creates a closed, convex sphere round the origin, which the caller must destroy. Its vertices
 * lie on the true surface, and its faces within 3% of the radius of it. The radius must be above 0.
 */
ATRIUM_C_API atrium_status atrium_mesh_sphere(float radius, atrium_mesh** mesh);
/** The same for a capsule, whose ends are round `-half_axis` and `half_axis`. */
ATRIUM_C_API atrium_status atrium_mesh_capsule(float radius, atrium_vec3 half_axis,
                                               atrium_mesh** mesh);
/** The same for a cylinder, whose flat ends are at `-half_axis` and `half_axis`. That must not be
 * zero. */
ATRIUM_C_API atrium_status atrium_mesh_cylinder(float radius, atrium_vec3 half_axis,
                                                atrium_mesh** mesh);
/** Creates the convex hull of some points, which the caller must destroy. Any world may use it. It
 * keeps at most 1,026 corners, those that stand out farthest. It fails if there are fewer than four
 * points, or if they lie in one plane. */
ATRIUM_C_API atrium_status atrium_mesh_hull(atrium_world* world, const atrium_vec3* points,
                                            size_t count, atrium_mesh** mesh);
/** The same for the vertices of another mesh, such as one from atrium_mesh_load(). */
ATRIUM_C_API atrium_status atrium_mesh_hull_of(atrium_world* world, const atrium_mesh* source,
                                               atrium_mesh** mesh);
/** Reads a geometry file into a mesh, which the caller must destroy. The mesh may hold this world's
 * material ids. `options`, unless it is null, is a JSON object of the importer's keys, such as
 * {"units": "cm"}. */
ATRIUM_C_API atrium_status atrium_mesh_load(atrium_world* world, const char* file,
                                            const char* options, atrium_mesh** mesh);
/** Builds a mesh's trees on the calling thread, so that the atrium_build() that first has the mesh
 * need not. They are kept at least until atrium_mesh_destroy(). Any thread may call it while the
 * writer works, but only one at a time for each mesh. */
ATRIUM_C_API atrium_status atrium_mesh_prepare(atrium_world* world, atrium_mesh* mesh);

/** How the loss through a wall grows with its thickness, for atrium_material::falloff. */
enum {
    /** It grows by 6.02 dB for each doubling, and is never below 0. */
    ATRIUM_MASS_LAW = 0,
    /** The amplitude falls in a straight line from 1, through `loss_db`, to 0. */
    ATRIUM_LINEAR_LOSS = 1,
    /** It is no wall. Sound passes straight through, and loses `loss_db` for each `thickness`. */
    ATRIUM_FOLIAGE = 2
};

/** What a surface does to sound. Here and elsewhere, an array of three has the bands of 250 Hz, 1
 * kHz and 5 kHz. */
typedef struct atrium_material {
    /** The share of the energy that a reflection loses, from 0 to 1. */
    float absorption[3];
    /** The share of the reflected energy that leaves in a random direction, from 0 to 1. */
    float scattering;
    /** The transmission loss through a wall that is `thickness` thick. */
    float loss_db[3];
    /** The thickness at which `loss_db` holds. A face with nothing behind it counts as this
     * thick. */
    float thickness;
    /** ATRIUM_MASS_LAW, ATRIUM_LINEAR_LOSS or ATRIUM_FOLIAGE. */
    uint32_t falloff;
} atrium_material;

/** Adds a material, or replaces the one of that name, ignoring case. Queries see it at the next
 * build. */
ATRIUM_C_API atrium_status atrium_define_material(atrium_world* world, const char* name,
                                                  const atrium_material* material);
/** Gives the id of the material with this name, ignoring case. It fails if there is none. */
ATRIUM_C_API atrium_status atrium_find_material(atrium_world* world, const char* name,
                                                atrium_material_id* material);

/* ---- Edits, which queries see at the next build ---- */

/** Places a mesh in the world. A vertex is scaled, then rotated, and then moved. */
typedef struct atrium_transform {
    /** Where the mesh's origin lies in the world. */
    atrium_vec3 position;
    /** A rotation about that origin. It need not be normalised, but must not be all zeros. */
    atrium_quaternion rotation;
    /** A factor along each of the mesh's axes, which must not be 0. A negative one mirrors it. */
    atrium_vec3 scale;
} atrium_transform;

/** What an object means to the search for rooms, for atrium_object_settings::role. */
enum {
    /** Walls, floors and doors, which bound rooms. */
    ATRIUM_ARCHITECTURE = 0,
    /** Things that block rays and collide, but do not shape rooms. */
    ATRIUM_PROP = 1,
    /** The ground, which shapes rooms only near architecture. */
    ATRIUM_TERRAIN = 2
};

/** What atrium_add() takes. Start from atrium_default_object(). */
typedef struct atrium_object_settings {
    /** A name that no other object of the world has, or null. */
    const char* name;
    /** The name of the material for triangles that have none of their own, or null for concrete. */
    const char* material;
    /** Where the object starts. */
    atrium_transform transform;
    /** ATRIUM_ARCHITECTURE, ATRIUM_PROP or ATRIUM_TERRAIN. */
    uint32_t role;
    /** The layers that it is on, one for each bit. */
    uint32_t layers;
    /** Any number, such as the handle of your own entity. It comes back in every hit. */
    uint64_t user_data;
    /** A speed in metres per second that no point of it will exceed, or 0 for no promise. It may
     * save work, and never changes an answer. */
    float top_speed;
    /** If it is false, the object has no inside: every face is a sheet with nothing behind it. */
    bool solid;
} atrium_object_settings;

/** Returns the settings of a solid, unnamed piece of concrete architecture at the origin, on layer
 * 1. */
ATRIUM_C_API atrium_object_settings atrium_default_object(void);

/** Adds an object, and gives its id unless `object` is null. `settings` may be null for the
 * defaults. Like every edit, it reaches queries at the next atrium_build(). */
ATRIUM_C_API atrium_status atrium_add(atrium_world* world, const atrium_mesh* mesh,
                                      const atrium_object_settings* settings,
                                      atrium_object* object);
/** Sets an object's position, and keeps its rotation and scale. */
ATRIUM_C_API atrium_status atrium_move(atrium_world* world, atrium_object object,
                                       atrium_vec3 position);
/** Sets an object's position, rotation and scale together. */
ATRIUM_C_API atrium_status atrium_set_transform(atrium_world* world, atrium_object object,
                                                const atrium_transform* transform);
/** Sets, by name, the material of those of an object's triangles that have none of their own. */
ATRIUM_C_API atrium_status atrium_set_material(atrium_world* world, atrium_object object,
                                               const char* material);
/** Replaces the mask of the layers that an object is on. */
ATRIUM_C_API atrium_status atrium_set_layers(atrium_world* world, atrium_object object,
                                             uint32_t layers);
/** Gives an object another mesh, and keeps its id and its settings. */
ATRIUM_C_API atrium_status atrium_rebuild(atrium_world* world, atrium_object object,
                                          const atrium_mesh* mesh);
/** Removes an object. It fails if the id names none. */
ATRIUM_C_API atrium_status atrium_remove(atrium_world* world, atrium_object object);
/** Gives the id of the object with this name, with pending edits, or 0 if there is none. */
ATRIUM_C_API atrium_status atrium_find(atrium_world* world, const char* name,
                                       atrium_object* object);
/** Makes a structure, such as "bvh", answer a query, such as "RayShooting", from the next build on.
 * With "all", it answers every query that it can. */
ATRIUM_C_API atrium_status atrium_bind(atrium_world* world, const char* query,
                                       const char* structure);
/** Ends a frame of `dt` seconds, and publishes its edits to queries. If it fails, queries stay on
 * the last build and the edits stay pending. */
ATRIUM_C_API atrium_status atrium_build(atrium_world* world, float dt);
/** Waits until the rooms, which are found on a worker thread, have caught up with the last
 * build. */
ATRIUM_C_API atrium_status atrium_settle(atrium_world* world);

/* ---- Queries ---- */

/** Creates a reader, which the caller must destroy before the world. Any thread may call this.
 *
 * A reader follows the latest build. The first use of each kind of query builds what it needs, so
 * make that while loading. An array that a query gives out belongs to the reader, and lasts until
 * its next query. */
ATRIUM_C_API atrium_status atrium_reader_create(atrium_world* world, atrium_reader** reader);

/** Answers a query of `atrium query`, in JSON, as atrium_request() does, but on any thread. It
 * fails for an edit. The text lasts until the reader gives out its next text. */
ATRIUM_C_API atrium_status atrium_ask(atrium_reader* reader, const char* json, const char** answer);
/** Gives an object's name as of the latest build, which may be empty. It fails if there is no such
 * object. The text lasts until the reader gives out its next text. */
ATRIUM_C_API atrium_status atrium_object_name(atrium_reader* reader, atrium_object object,
                                              const char** name);
/** Gives a material's name as of the latest build. It fails if there is no such material. The text
 * lasts until the reader gives out its next text. */
ATRIUM_C_API atrium_status atrium_material_name(atrium_reader* reader, atrium_material_id material,
                                                const char** name);

/** Limits the objects that a query sees. A null filter lets it see them all. */
typedef struct atrium_filter {
    /** It sees only the objects that are on one of these layers. */
    uint32_t layers;
    /** An object that it does not see, such as the one that is asking, or 0. */
    atrium_object ignore;
} atrium_filter;

/** A ray in world space. One that is not finite, or has no direction, hits nothing. */
typedef struct atrium_ray {
    /** Where it starts. */
    atrium_vec3 origin;
    /** It need not be normalised. */
    atrium_vec3 direction;
    /** Surfaces beyond this distance are not hit. It may be INFINITY. */
    float max_distance;
} atrium_ray;

/** A point on a surface, which a ray, a sweep or a proximity search has found. */
typedef struct atrium_hit {
    /** The object that was hit, or 0 for a miss. */
    atrium_object object;
    /** That object's atrium_object_settings::user_data. */
    uint64_t user_data;
    /** How far the ray or the shape travelled, or how far away the point is. */
    float distance;
    /** The point on the surface, in world space. */
    atrium_vec3 point;
    /** A unit vector. For a ray, it is the face's outward normal, whichever side was hit. */
    atrium_vec3 normal;
    /** The barycentric weight of the triangle's second corner at `point`. */
    float u;
    /** The barycentric weight of its third corner. */
    float v;
    /** The index of the mesh's chunk. It is 0 in a mesh from atrium_mesh_create(). */
    uint32_t part;
    /** The index of the triangle within that chunk. */
    uint32_t triangle;
    /** The triangle's own material, or else its object's. */
    atrium_material_id material;
} atrium_hit;

/** Writes the first hit of each of `count` rays to the caller's array `hits`. Rays hit both sides
 * of a face, and ties go to the object that was added first. */
ATRIUM_C_API atrium_status atrium_closest(atrium_reader* reader, const atrium_ray* rays,
                                          size_t count, const atrium_filter* filter,
                                          atrium_hit* hits);
/** Writes whether each of `count` rays hits anything to the caller's array `blocked`, which is
 * faster than finding out what. */
ATRIUM_C_API atrium_status atrium_any(atrium_reader* reader, const atrium_ray* rays, size_t count,
                                      const atrium_filter* filter, bool* blocked);
/** Gives every surface that one ray crosses, nearest first. */
ATRIUM_C_API atrium_status atrium_all(atrium_reader* reader, const atrium_ray* ray,
                                      const atrium_filter* filter, const atrium_hit** hits,
                                      size_t* count);

/** A stretch of a line that is inside one object, or a sheet that the line crosses. */
typedef struct atrium_layer {
    /** The object that the layer is part of. */
    atrium_object object;
    /** The distance from the line's start to where the layer begins. */
    float enter;
    /** The distance to where it ends. For a sheet, it equals `enter`. */
    float exit;
    /** It is `exit - enter`, or for a sheet, the thickness of its material. */
    float thickness;
    /** The material of the face by which the line enters. */
    atrium_material_id material;
} atrium_layer;

/** Gives the walls and sheets between two points, nearest to `from` first. */
ATRIUM_C_API atrium_status atrium_layers(atrium_reader* reader, atrium_vec3 from, atrium_vec3 to,
                                         const atrium_filter* filter, const atrium_layer** layers,
                                         size_t* count);

/** Two objects that touch. */
typedef struct atrium_pair {
    /** The one that was added first. */
    atrium_object a;
    /** The one that was added later. */
    atrium_object b;
} atrium_pair;

/** A capsule or a sphere. */
typedef struct atrium_capsule {
    /** Its middle, in world space. */
    atrium_vec3 center;
    /** The radius of the sphere, or of the capsule's ends. */
    float radius;
    /** The vector from its middle to the centre of one of its ends. It is zero for a sphere. */
    atrium_vec3 half_axis;
} atrium_capsule;

/** Where a shape presses into an object. */
typedef struct atrium_contact {
    /** The object that the shape touches or lies in. */
    atrium_object object;
    /** The point of contact on the object's surface. */
    atrium_vec3 point;
    /** A unit vector. Moving the shape along it by `depth` takes the shape clear of `point`. */
    atrium_vec3 normal;
    /** The depth of penetration, which is 0 if they only touch. */
    float depth;
    /** The material of the face at `point`. */
    atrium_material_id material;
} atrium_contact;

/** Gives every colliding pair of objects that are on `layers`, ordered by the age of `a` and then
 * of `b`. With `bounds_only`, it tests their bounding boxes and no triangles. */
ATRIUM_C_API atrium_status atrium_pairs(atrium_reader* reader, uint32_t layers, bool bounds_only,
                                        const atrium_pair** pairs, size_t* count);
/** Gives whether two objects touch, or one lies in the other. It is false if they are the same
 * object, or if either is not in the latest build. */
ATRIUM_C_API atrium_status atrium_collide(atrium_reader* reader, atrium_object a, atrium_object b,
                                          bool* collide);
/** Moves the capsule's middle in a straight line toward `to`, and gives the first surface that it
 * touches. The hit's object is 0 if the way is clear. */
ATRIUM_C_API atrium_status atrium_sweep(atrium_reader* reader, const atrium_capsule* capsule,
                                        atrium_vec3 to, const atrium_filter* filter,
                                        atrium_hit* hit);
/** Gives one contact for each object that the capsule touches or lies in, the oldest first. */
ATRIUM_C_API atrium_status atrium_contacts(atrium_reader* reader, const atrium_capsule* capsule,
                                           const atrium_filter* filter,
                                           const atrium_contact** contacts, size_t* count);
/** Gives the objects that a rotated box touches, holds or lies in, the oldest first. The
 * transform's position is the box's middle, and its scale is half of the box's size. */
ATRIUM_C_API atrium_status atrium_overlaps(atrium_reader* reader, const atrium_transform* box,
                                           const atrium_filter* filter,
                                           const atrium_object** objects, size_t* count);

/** The kinds of shape, for atrium_shape::kind. */
enum {
    /** A capsule, or a sphere. */
    ATRIUM_CAPSULE = 0,
    /** A box that may be rotated. */
    ATRIUM_BOX = 1,
    /** A convex mesh. */
    ATRIUM_HULL = 2
};

/** A shape of any kind, and the objects that it sees. Start from atrium_sphere_shape() or one of
 * its like. Members that belong to another kind are not read. A shape that is not finite, or whose
 * size is negative, touches nothing. */
typedef struct atrium_shape {
    /** ATRIUM_CAPSULE, ATRIUM_BOX or ATRIUM_HULL. */
    uint32_t kind;
    /** Its middle, in world space. For a hull, it is where the mesh's origin lies. */
    atrium_vec3 center;
    /** The radius of a sphere, or of a capsule's ends. */
    float radius;
    /** The vector from a capsule's middle to the centre of one of its ends. It is zero for a
     * sphere. */
    atrium_vec3 half_axis;
    /** Half of a box's length along each of its own axes. */
    atrium_vec3 half_size;
    /** A hull's mesh. It must be one convex solid of at most 2,048 triangles, as boxes, round
     * shapes and hulls are. */
    const atrium_mesh* hull;
    /** The rotation of a box or a hull about `center`. */
    atrium_quaternion rotation;
    /** A factor along each of a hull's own axes, other than 0. */
    atrium_vec3 scale;
    /** It sees only the objects that are on one of these layers. */
    uint32_t layers;
    /** The objects that it does not see. For more than a few dozen, use layers. */
    const atrium_object* ignore;
    /** How many of those there are. */
    size_t ignore_count;
} atrium_shape;

/** Returns a sphere that sees every object. */
ATRIUM_C_API atrium_shape atrium_sphere_shape(atrium_vec3 center, float radius);
/** Returns a capsule that sees every object. */
ATRIUM_C_API atrium_shape atrium_capsule_shape(atrium_vec3 center, float radius,
                                               atrium_vec3 half_axis);
/** Returns a box that sees every object. */
ATRIUM_C_API atrium_shape atrium_box_shape(atrium_vec3 center, atrium_vec3 half_size,
                                           atrium_quaternion rotation);
/** Returns a hull that sees every object, placed as an object would be. It only points to the mesh,
 * which must not be destroyed while the shape is in use. */
ATRIUM_C_API atrium_shape atrium_hull_shape(const atrium_mesh* mesh, atrium_transform transform);

/** Which contacts atrium_contacts_batch() gives. */
enum {
    /** The deepest one for each object. */
    ATRIUM_DEEPEST_CONTACTS = 0,
    /** One for each distinct normal of each object, such as a corner's floor and both its walls. */
    ATRIUM_ALL_CONTACTS = 1
};

/** Moves the centre of each of `count` shapes in a straight line toward its entry of `to`, and
 * writes the first surface that it touches to the caller's array `hits`. A shape that only touches
 * a surface, and moves along it or away from it, does not hit it. */
ATRIUM_C_API atrium_status atrium_sweep_batch(atrium_reader* reader, const atrium_shape* shapes,
                                              const atrium_vec3* to, size_t count,
                                              atrium_hit* hits);
/** Gives the contacts of `count` shapes in one array, shape after shape, with the oldest object
 * first for each. `mode` is ATRIUM_DEEPEST_CONTACTS or ATRIUM_ALL_CONTACTS.
 *
 * `ends` is the caller's array of `count` entries. Those of shape `i` end before the index
 * `ends[i]`, and begin where the previous shape's end. For one shape, `*ends` is thus their
 * count. */
ATRIUM_C_API atrium_status atrium_contacts_batch(atrium_reader* reader, const atrium_shape* shapes,
                                                 size_t count, uint32_t mode,
                                                 const atrium_contact** contacts, size_t* ends);
/** Gives the objects that each of `count` shapes touches, holds or lies in, the oldest first.
 * `ends` is as for atrium_contacts_batch(). */
ATRIUM_C_API atrium_status atrium_overlaps_batch(atrium_reader* reader, const atrium_shape* shapes,
                                                 size_t count, const atrium_object** objects,
                                                 size_t* ends);

/** Gives the nearest point on each of up to `most` objects within `radius` of a point, nearest
 * first. The radius may be INFINITY. */
ATRIUM_C_API atrium_status atrium_nearby(atrium_reader* reader, atrium_vec3 point, size_t most,
                                         float radius, const atrium_filter* filter,
                                         const atrium_hit** hits, size_t* count);

/** The arguments of one atrium_nearby(). */
typedef struct atrium_near_search {
    /** The centre of the search, in world space. */
    atrium_vec3 point;
    /** Objects whose surfaces are farther away than this are left out. It may be INFINITY. */
    float radius;
    /** The most objects to give. The nearest are kept. */
    size_t most;
    /** The objects that it sees. */
    atrium_filter filter;
} atrium_near_search;

/** Gives what atrium_nearby() does for each of `count` searches. `ends` is as for
 * atrium_contacts_batch(). */
ATRIUM_C_API atrium_status atrium_nearby_batch(atrium_reader* reader,
                                               const atrium_near_search* searches, size_t count,
                                               const atrium_hit** hits, size_t* ends);

/** A view frustum: the pyramid from a camera's position to a far plane. */
typedef struct atrium_view {
    /** The eye, in world space. */
    atrium_vec3 position;
    /** The direction of view, with any length but 0. */
    atrium_vec3 facing;
    /** Toward the top of the picture, with any length but 0. */
    atrium_vec3 up;
    /** The vertical field of view, above 0 and below 180 degrees. */
    float fov;
    /** The picture's width divided by its height. */
    float aspect;
    /** The distance to the far plane. */
    float depth;
} atrium_view;

/** Gives the objects that have a face in the view, the oldest first. With `occlusion`, it leaves
 * out those whose bounds are wholly hidden. The filter's layers choose what is listed; objects on
 * any layer can hide others. */
ATRIUM_C_API atrium_status atrium_visible(atrium_reader* reader, const atrium_view* view,
                                          bool occlusion, const atrium_filter* filter,
                                          const atrium_object** objects, size_t* count);

/** What atrium_visible_batch() looks for. */
typedef struct atrium_visibility_search {
    /** The frustum that an object must be in. */
    atrium_view view;
    /** The objects that are listed. The one that it ignores hides nothing either. */
    atrium_filter filter;
    /** The layers that can hide things. Leave glass and foliage out of them. */
    uint32_t occluders;
    /** Whether to leave out objects whose bounds are wholly hidden behind others. */
    bool occlusion;
    /** Whether to list each object whose bounding box is in the view, without looking at its faces.
     * This is much faster, and may list an object that lies just outside. */
    bool bounds_only;
} atrium_visibility_search;

/** Gives the objects that may be seen in each of `count` searches, the oldest first. `ends` is as
 * for atrium_contacts_batch(). */
ATRIUM_C_API atrium_status atrium_visible_batch(atrium_reader* reader,
                                                const atrium_visibility_search* searches,
                                                size_t count, const atrium_object** objects,
                                                size_t* ends);

/** An axis-aligned box in world space. */
typedef struct atrium_bounds {
    /** Its lowest corner. */
    atrium_vec3 min;
    /** Its highest corner. */
    atrium_vec3 max;
} atrium_bounds;

/** Gives those of atrium_pairs() whose objects both have bounds that touch `range`, and both have a
 * face in `view`. Either may be null for no such limit. */
ATRIUM_C_API atrium_status atrium_pairs_within(atrium_reader* reader, uint32_t layers,
                                               bool bounds_only, const atrium_bounds* range,
                                               const atrium_view* view, const atrium_pair** pairs,
                                               size_t* count);

/** A connected space of air: a room, or the outside. */
typedef struct atrium_region {
    /** Its id, or 0 if the point was inside matter. */
    atrium_region_id id;
    /** Whether this is the one region of all unbounded air, which has no size. */
    bool outside;
    /** Its volume in cubic metres. If rooms are found in a floor plan, it is their area. */
    float volume;
    /** A point in its air, near its middle. */
    atrium_vec3 point;
} atrium_region;

/** A place where one region borders on another: an opening, or a piece of wall, door or window. */
typedef struct atrium_aperture {
    /** The region on the far side. */
    atrium_region_id to;
    /** Whether there is only air in it, as in an open doorway. */
    bool open;
    /** Its area in square metres. In a floor plan, it is the width. */
    float area;
    /** Its middle, on the side of the region that was asked about. */
    atrium_vec3 center;
    /** A unit vector that points out of the region that was asked about. */
    atrium_vec3 normal;
} atrium_aperture;

/** Gives the region that a point is in. Rooms may lag behind a build until atrium_settle(). */
ATRIUM_C_API atrium_status atrium_region_at(atrium_reader* reader, atrium_vec3 point,
                                            atrium_region* region);
/** In a large world, a building's rooms are made when they are first needed. This makes those
 * within `radius` metres of a point, which is at most 256: at once if `wait` is set, and otherwise
 * on the rooms' worker. `ready` says whether they have been made, and may be null. */
ATRIUM_C_API atrium_status atrium_rooms_prepare(atrium_reader* reader, atrium_vec3 point,
                                                float radius, bool wait, bool* ready);
/** Gives a region's apertures: the open ones first, and then the larger before the smaller. There
 * are none if there is no such region. */
ATRIUM_C_API atrium_status atrium_apertures(atrium_reader* reader, atrium_region_id region,
                                            const atrium_aperture** apertures, size_t* count);

/** Gives the corners of the shortest way through the air, with both ends. There are none if there
 * is no way, or if an end is inside matter. */
ATRIUM_C_API atrium_status atrium_air_path(atrium_reader* reader, atrium_vec3 from, atrium_vec3 to,
                                           const atrium_vec3** points, size_t* count);
/** Like atrium_air_path(), among only the objects that are on one of `layers`. A reader's caches
 * hold for one mask, and start over when it changes. */
ATRIUM_C_API atrium_status atrium_air_path_on_layers(atrium_reader* reader, atrium_vec3 from,
                                                     atrium_vec3 to, uint32_t layers,
                                                     const atrium_vec3** points, size_t* count);
/** Gives the corners of a string that is pulled tight over the terrain, with both ends. */
ATRIUM_C_API atrium_status atrium_terrain_path(atrium_reader* reader, atrium_vec3 from,
                                               atrium_vec3 to, const atrium_vec3** points,
                                               size_t* count);

/* ---- Sound as numbers, for another sound engine ---- */

/** Where a source of sound or a listener is. */
typedef struct atrium_endpoint {
    /** The point, in world space. */
    atrium_vec3 position;
    /** An object that never blocks its sound, such as a radio's case, or 0. */
    atrium_object object;
} atrium_endpoint;

/** A source that atrium_follow() recognises from one call to the next. */
typedef struct atrium_followed {
    /** Any number that stays the same between calls, and that no other source has. */
    uint64_t id;
    /** Where it is in this frame. */
    atrium_endpoint place;
    /** How loud it is. Faint sources are updated less often. */
    float gain_db;
} atrium_followed;

/** What the geometry does to one source's sound. It leaves out the fall with straight distance, the
 * air's absorption and reverb. */
typedef struct atrium_propagation {
    /** The loss in each band, relative to open air at the straight distance. 120 stands for
     * silence. */
    float loss_db[3];
    /** A unit vector from the listener toward where the sound seems to come from. */
    atrium_vec3 direction;
    /** The apparent width of the opening that it comes through, in degrees. It is 0 if the source
     * is in sight. */
    float width;
    /** A unit vector along which the sound that is heard leaves the source. */
    atrium_vec3 departure;
    /** How far the sound has travelled, for its delay and the air's absorption. If it is 0 and the
     * loss is 120, a new source has no answer yet, so wait before you start its sound. */
    float length;
    /** The room whose reverb the source excites in full, or 0 while the rooms are not known. */
    atrium_region_id room;
    /** Another room whose reverb dominates the tail, or 0. Send to its reverb in place of
     * `room`'s. */
    atrium_region_id next_room;
    /** How much less it excites `next_room` than a source in that room would. */
    float next_room_loss_db;
    /** How much less it excites the listener's reverb than a source at the listener would. */
    float send_loss_db[3];
} atrium_propagation;

/** How one listener hears a sound, as atrium_hear() estimates it. */
typedef struct atrium_heard_sound {
    /** The loss in each band, relative to open air at the straight distance. 120 stands for
     * silence. */
    float loss_db[3];
    /** A unit vector from the listener toward where the sound seems to come from. */
    atrium_vec3 direction;
    /** How far the sound has travelled. */
    float length;
} atrium_heard_sound;

/** A reflection from a distant surface out of doors, which is heard apart from the sound itself. */
typedef struct atrium_echo {
    /** A unit vector toward that surface. */
    atrium_vec3 direction;
    /** How far away that surface is. */
    float distance;
    /** Its loss relative to an endless mirror at that distance. It is 120 if there is no echo. */
    float loss_db;
} atrium_echo;

/** The reverberation of one room, as it reaches the listener. */
typedef struct atrium_reverb {
    /** The room, with the id that atrium_propagation::room uses. */
    atrium_region_id room;
    /** The seconds in which sound falls by 60 dB in each band, with the air's absorption. */
    float decay_s[3];
    /** The seconds from the direct sound to the first reflections. */
    float reflections_delay_s;
    /** The seconds from the direct sound to the start of the tail. */
    float late_delay_s;
    /** All the reverberant energy at 1 kHz, relative to the direct sound at 1 m. */
    float wet_db;
    /** The share of that energy that arrives before the tail, from 0 to 1. */
    float reflections_share;
    /** Toward where the energy comes from. Its length is 0 if that is all round, and 1 if it is one
     * point. */
    atrium_vec3 pan;
    /** The mean distance between reflections, which is a measure of the room's size. */
    float mean_free_path;
    /** A distinct echo, if there is one. */
    atrium_echo echo;
    /** For another room than the listener's, how much more than the 1 kHz band each band loses on
     * its way. */
    float tilt_db[3];
} atrium_reverb;

/** A point source that stands for one part of a sound field, such as a river, as one listener hears
 * it. */
typedef struct atrium_emitter {
    /** The field's name, which lasts as long as the array. */
    const char* field;
    /** Which of the field's voices this is, counted from 0. Each bin's emitter moves smoothly. */
    int32_t bin;
    /** A point on the field toward that part, as far away as all of it would have to be to sound
     * this loud. */
    atrium_vec3 position;
    /** The part's share of the field's whole painted strength, from 0 to 1. */
    float share;
    /** The length of the way over the terrain from the listener to `position`. */
    float length;
    /** Its level at the listener on flat and open ground, relative to a source at 1 m. */
    float level_db;
    /** What the terrain and foliage take from that level, in each band. */
    float loss_db[3];
    /** How wide it sounds, up to 360 degrees if it is all round the listener. */
    float spread;
    /** The point to give to atrium_follow() as a source, in order to learn what buildings do to
     * it. */
    atrium_vec3 anchor;
    /** The share of its spread that no building hides, from 0 to 1. */
    float in_sight;
    /** The part of `loss_db` that foliage takes, along the straight line to `anchor`. */
    float foliage_db[3];
} atrium_emitter;

/** Writes how each of `count` sources is heard to the caller's array `heard`. It searches until it
 * has the full answer, which can take a large part of a second. */
ATRIUM_C_API atrium_status atrium_propagate(atrium_reader* reader, const atrium_endpoint* sources,
                                            size_t count, atrium_endpoint listener,
                                            atrium_propagation* heard);
/** Estimates how each of `count` listeners hears one source, and writes that to the caller's array
 * `heard`. It is quick enough to ask for each gunshot. */
ATRIUM_C_API atrium_status atrium_hear(atrium_reader* reader, atrium_endpoint source,
                                       const atrium_endpoint* listeners, size_t count,
                                       atrium_heard_sound* heard);
/** Traces the full reverb at one place, which takes milliseconds. Its `room` is 0. */
ATRIUM_C_API atrium_status atrium_reverb_at(atrium_reader* reader, atrium_endpoint listener,
                                            atrium_reverb* reverb);
/** Does what atrium_propagate() does, but within a budget, so an answer may lag, and a
 * change that is found late is faded in. Call it every frame, with the seconds since the last call
 * as `dt`. A source that is left out is forgotten. */
ATRIUM_C_API atrium_status atrium_follow(atrium_reader* reader, const atrium_followed* sources,
                                         size_t count, atrium_endpoint listener, float dt,
                                         atrium_propagation* heard);
/** Gives the reverbs to play after atrium_follow(): the listener's first, and then the loudest of
 * the other rooms that hold sources, up to `most` in all. */
ATRIUM_C_API atrium_status atrium_followed_reverbs(atrium_reader* reader, size_t most,
                                                   const atrium_reverb** reverbs, size_t* count);
/** Gives the emitters of every sound field for one listener, ordered by field and then by bin. */
ATRIUM_C_API atrium_status atrium_emitters(atrium_reader* reader, atrium_endpoint listener,
                                           const atrium_emitter** emitters, size_t* count);
/** On entry, `*heard` is how the emitter's anchor is heard. It is replaced with what terrain and
 * buildings together do to the emitter's `level_db`. Any thread may call this. */
ATRIUM_C_API atrium_status atrium_emitter_heard(const atrium_emitter* emitter, atrium_vec3 listener,
                                                atrium_propagation* heard);

/* ---- Playing sound ---- */

/** How a source fades beyond its reference distance, for atrium_source_settings::distance_model. */
enum {
    /** It fades by 6 dB for each doubling of the distance. */
    ATRIUM_INVERSE_DISTANCE = 0,
    /** Its amplitude falls in a straight line, to 0 at `max_distance`. */
    ATRIUM_LINEAR_DISTANCE = 1
};

/** Makes a source louder ahead than behind. With both angles at 360, it is the same all round. */
typedef struct atrium_cone {
    /** The angle across the whole cone within which nothing is lost. */
    float inner_angle;
    /** The angle across the whole cone outside which the loss is full. In between, it grows
     * evenly. */
    float outer_angle;
    /** That full loss, in each band. */
    float outer_loss_db[3];
} atrium_cone;

/** What atrium_audio_play() takes. Start from atrium_default_source(). */
typedef struct atrium_source_settings {
    /** A name that was given to atrium_audio_define(), or else the path of a file. */
    const char* sound;
    /** Null, or the name of a sound field. The sound then loops from all over that field, and of
     * the rest only `gain_db` and `priority` count. */
    const char* field;
    /** Where it is, in the space of `object`'s mesh, or in the world if that is 0. */
    atrium_vec3 position;
    /** An object that the source moves with, and is never blocked by, or 0. */
    atrium_object object;
    /** A gain on the sound's own level, of at most 60 dB. */
    float gain_db;
    /** ATRIUM_INVERSE_DISTANCE or ATRIUM_LINEAR_DISTANCE. */
    uint32_t distance_model;
    /** The distance beyond which it starts to fade. */
    float reference_distance;
    /** The distance at which it falls silent, for the linear model only. */
    float max_distance;
    /** The axis of its cone, in the same space as `position`, with any length but 0. */
    atrium_vec3 facing;
    /** How its level depends on the direction. */
    atrium_cone cone;
    /** If voices run short, they go to the highest priority that can be heard, and then to the
     * loudest. */
    int32_t priority;
    /** Whether it repeats until it is stopped. */
    bool loop;
} atrium_source_settings;

/** Returns the settings of a source at the origin that plays once, equally in all directions. Set
 * its `sound`. */
ATRIUM_C_API atrium_source_settings atrium_default_source(void);

/** Plays the world's sound on the sound card, or returns ATRIUM_NO_SOUND_CARD. The output is chosen
 * once; unless it has been, the first source opens the sound card. */
ATRIUM_C_API atrium_status atrium_audio_open_sound_card(atrium_world* world);
/** Chooses to pull the sound with atrium_audio_mix() instead. Its time then passes only in that
 * call. */
ATRIUM_C_API atrium_status atrium_audio_open_loopback(atrium_world* world, int32_t sample_rate);
/** Writes the next `frames` pairs of left and right samples, so `stereo` must have room for twice
 * that many floats. It needs the loopback, and may be called on any one thread at a time. On the
 * writer's thread it renders offline. Once another thread asks for under 0.1 s, the simulation
 * moves to a worker, and this call never waits for it. */
ATRIUM_C_API atrium_status atrium_audio_mix(atrium_world* world, float* stereo, size_t frames);
/** With the setting `audio.host_jobs`, your jobs call this as they would
 * atrium_simulation_run_slice(), once an output is open. */
ATRIUM_C_API atrium_status atrium_audio_run_slice(atrium_world* world, double* wait);

/** Copies `frames * channels` interleaved samples, to be played by this name. They are mixed down
 * to one channel. */
ATRIUM_C_API atrium_status atrium_audio_define(atrium_world* world, const char* name,
                                               const float* samples, size_t frames,
                                               int32_t channels, int32_t sample_rate);
/** Reads a sound file ahead of its first use, and gives its length unless `seconds` is null. */
ATRIUM_C_API atrium_status atrium_audio_load(atrium_world* world, const char* file,
                                             double* seconds);
/** Frees a sound, once the sources that are playing it have ended. */
ATRIUM_C_API atrium_status atrium_audio_forget(atrium_world* world, const char* sound);
/** Names an object that never blocks what the listener hears, such as the player's body, or 0 for
 * none. */
ATRIUM_C_API atrium_status atrium_audio_set_listener_body(atrium_world* world,
                                                          atrium_object object);
/** Places the listener, who starts at the origin and faces -Z. `facing` and `up` may have any
 * length but 0. */
ATRIUM_C_API atrium_status atrium_audio_set_listener(atrium_world* world, atrium_vec3 position,
                                                     atrium_vec3 facing, atrium_vec3 up);

/** Starts a source, and gives its id unless `source` is null. One that does not loop ends by
 * itself, and it is then harmless to use its id. */
ATRIUM_C_API atrium_status atrium_audio_play(atrium_world* world,
                                             const atrium_source_settings* settings,
                                             atrium_source* source);
/** Moves a source. `position` is in the space of its object, if it has one. */
ATRIUM_C_API atrium_status atrium_audio_move(atrium_world* world, atrium_source source,
                                             atrium_vec3 position);
/** Puts a source at `position` in an object's space, so that it moves with the object. With 0, it
 * puts the source in world space. */
ATRIUM_C_API atrium_status atrium_audio_attach(atrium_world* world, atrium_source source,
                                               atrium_object object, atrium_vec3 position);
/** Turns a source's cone. `facing` is in the same space as its position. */
ATRIUM_C_API atrium_status atrium_audio_turn(atrium_world* world, atrium_source source,
                                             atrium_vec3 facing);
/** Replaces a source's gain, which may be at most 60 dB. The change is smoothed. */
ATRIUM_C_API atrium_status atrium_audio_set_gain(atrium_world* world, atrium_source source,
                                                 float gain_db);
/** Pauses a source, or resumes it from where it was paused. */
ATRIUM_C_API atrium_status atrium_audio_set_paused(atrium_world* world, atrium_source source,
                                                   bool paused);
/** Ends a source for good. */
ATRIUM_C_API atrium_status atrium_audio_stop(atrium_world* world, atrium_source source);
/** Gives whether a source has finished or been stopped. A paused one has not. */
ATRIUM_C_API atrium_status atrium_audio_has_ended(atrium_world* world, atrium_source source,
                                                  bool* ended);

/* ---- Simulating sound for a mixer of your own ---- */

/** A listener and sources whose propagation is kept up to date in the background, within a time
 * budget. Its functions are for the world's writer, unless they say otherwise. */
typedef struct atrium_simulation atrium_simulation;

/** What atrium_simulation_create() takes. Start from atrium_default_simulation(). */
typedef struct atrium_simulation_settings {
    /** The most reverbs in a result. With 0, none is traced. */
    size_t reverbs;
    /** The share of one core that it may use over the long run, from 0.01 to 1. */
    float core_share;
    /** If true there is no worker thread, and you call atrium_simulation_step(). */
    bool lockstep;
    /** If true there is no worker thread, and your jobs call atrium_simulation_run_slice(). */
    bool host_jobs;
} atrium_simulation_settings;

/** One part of a sound field, to be played as a voice of its own. */
typedef struct atrium_heard_emitter {
    /** Identifies it within its field from one result to the next. */
    int32_t bin;
    /** Where it is. */
    atrium_vec3 anchor;
    /** Its level at the listener over open ground, against a source at 1 m. */
    float level_db;
    /** What terrain and buildings do to that level. */
    atrium_propagation heard;
} atrium_heard_emitter;

/** Returns the settings of a simulation that runs on a worker of its own. */
ATRIUM_C_API atrium_simulation_settings atrium_default_simulation(void);
/** Creates a simulation, which the caller must destroy before its world. `settings` may be null for
 * the defaults. The first call builds what sound needs, so make it while loading. */
ATRIUM_C_API atrium_status atrium_simulation_create(atrium_world* world,
                                                    const atrium_simulation_settings* settings,
                                                    atrium_simulation** simulation);
/** Destroys a simulation that no other thread is using, or does nothing with null. */
ATRIUM_C_API void atrium_simulation_destroy(atrium_simulation* simulation);

/** Adds a source, which stays until it is removed. The settings `sound`, `facing`, `cone`,
 * `priority` and `loop` do not count, and the gain only decides how often it is updated. */
ATRIUM_C_API atrium_status atrium_simulation_add(atrium_simulation* simulation,
                                                 const atrium_source_settings* settings,
                                                 atrium_source* source);
/** Moves a source. `position` is in the space of its object, if it has one. */
ATRIUM_C_API atrium_status atrium_simulation_move(atrium_simulation* simulation,
                                                  atrium_source source, atrium_vec3 position);
/** Puts a source at `position` in an object's space or, with 0, in world space. */
ATRIUM_C_API atrium_status atrium_simulation_attach(atrium_simulation* simulation,
                                                    atrium_source source, atrium_object object,
                                                    atrium_vec3 position);
/** Replaces a source's gain, which may be from minus infinity to 60 dB. */
ATRIUM_C_API atrium_status atrium_simulation_set_gain(atrium_simulation* simulation,
                                                      atrium_source source, float gain_db);
/** Removes a source. Any thread may call this, and it never locks or allocates. */
ATRIUM_C_API atrium_status atrium_simulation_remove(atrium_simulation* simulation,
                                                    atrium_source source);
/** Moves the listener, who starts at the origin. */
ATRIUM_C_API atrium_status atrium_simulation_set_listener(atrium_simulation* simulation,
                                                          atrium_endpoint listener);

/** With `lockstep`, takes one step on any one thread, `dt` seconds after the last. */
ATRIUM_C_API atrium_status atrium_simulation_step(atrium_simulation* simulation, double dt);
/** With `host_jobs`, takes one short step if one is due. Unless `wait` is null, it gives the
 * seconds until the next is due, which is 0 if the simulation is behind. Any threads may call this,
 * even at once, and none waits. */
ATRIUM_C_API atrium_status atrium_simulation_run_slice(atrium_simulation* simulation, double* wait);

/** Takes over the newest result, for the next four functions to read. Unless `is_new` is null, it
 * gives whether a step has finished since the last call. These five are for any one thread, such as
 * the audio thread, and never lock or allocate. */
ATRIUM_C_API atrium_status atrium_simulation_fetch(atrium_simulation* simulation, bool* is_new);
/** Gives how a point source is heard. `*found` is false if the source has no answer yet. Hold such
 * a sound back, or it will start unmuffled, or lose its beginning. */
ATRIUM_C_API atrium_status atrium_simulation_heard(const atrium_simulation* simulation,
                                                   atrium_source source, atrium_propagation* heard,
                                                   bool* found);
/** Writes three floats: how much more than its `loss_db` a point source's echo loses to obstacles,
 * in each band. They are negative if the echo has the clearer way. */
ATRIUM_C_API atrium_status atrium_simulation_echo_loss(const atrium_simulation* simulation,
                                                       atrium_source source, float* extra_loss_db);
/** Writes up to `most` emitters of a source that is a sound field to the caller's array, and gives
 * how many it wrote. */
ATRIUM_C_API atrium_status atrium_simulation_emitters(const atrium_simulation* simulation,
                                                      atrium_source source,
                                                      atrium_heard_emitter* emitters, size_t most,
                                                      size_t* count);
/** Writes up to `most` reverbs to the caller's array, the listener's first, and gives how many it
 * wrote. */
ATRIUM_C_API atrium_status atrium_simulation_reverbs(const atrium_simulation* simulation,
                                                     atrium_reverb* reverbs, size_t most,
                                                     size_t* count);

/* NOLINTEND(modernize-*,readability-identifier-naming) */

#ifdef __cplusplus
}
#endif

#endif
