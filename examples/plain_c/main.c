/* A radio behind a wall, which is then taken away: asked as numbers, as JSON, and as sound. */

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include <atrium/atrium.h>

enum { rate = 48000 };

static void check(atrium_status status)
{
    if (status != ATRIUM_OK) {
        fprintf(stderr, "%s\n", atrium_last_error());
        exit(EXIT_FAILURE); /* NOLINT(concurrency-mt-unsafe): there is one thread. */
    }
}

/* Of the second half of a second. */
static double level_db(atrium_world* world)
{
    static float stereo[2 * rate];
    double sum = 1e-20;
    check(atrium_audio_mix(world, stereo, rate));
    for (int i = rate; i < 2 * rate; ++i) {
        sum += stereo[i] * stereo[i];
    }
    return 10 * log10(sum / rate);
}

int main(void)
{
    const atrium_vec3 ear = {0, 1.5F, 0};
    const atrium_vec3 ahead = {1, 0, 0};
    const atrium_vec3 up = {0, 1, 0};

    atrium_world* world = NULL;
    atrium_mesh* slab = NULL;
    atrium_object wall = 0;
    atrium_object_settings settings = atrium_default_object();
    settings.name = "wall";
    settings.material = "brick";
    check(atrium_world_create(NULL, NULL, NULL, NULL, &world));
    check(atrium_mesh_box((atrium_vec3){2, -4, -5}, (atrium_vec3){2.2F, 6, 5}, &slab));
    check(atrium_add(world, slab, &settings, &wall));
    atrium_mesh_destroy(slab);
    check(atrium_build(world, 0));

    atrium_reader* reader = NULL;
    const atrium_ray ray = {ear, ahead, INFINITY};
    atrium_hit hit;
    check(atrium_reader_create(world, &reader));
    check(atrium_closest(reader, &ray, 1, NULL, &hit));
    printf("%s at %g m\n", hit.object == wall ? "wall" : "nothing", hit.distance);

    const char* answer = NULL;
    check(atrium_request(
        world, "{\"query\": \"OcclusionRay\", \"from\": [0, 1, 0], \"to\": [4, 1, 0]}", &answer));
    puts(answer);

    static float tone[rate];
    for (int i = 0; i < rate; ++i) {
        tone[i] = 0.5F * sinf(6.2831853F * (float)(i % 48) / 48);
    }
    atrium_source_settings radio = atrium_default_source();
    radio.sound = "tone";
    radio.position = (atrium_vec3){4, 1.5F, 0};
    radio.loop = true;
    check(atrium_audio_open_loopback(world, rate));
    check(atrium_audio_define(world, "tone", tone, rate, 1, rate));
    check(atrium_audio_set_listener(world, ear, ahead, up));
    check(atrium_audio_play(world, &radio, NULL));

    const double muffled = level_db(world);
    check(atrium_remove(world, wall));
    check(atrium_build(world, 0));
    printf("%.0f dB louder without it\n", level_db(world) - muffled);

    atrium_reader_destroy(reader);
    atrium_world_destroy(world);
    return 0;
}
