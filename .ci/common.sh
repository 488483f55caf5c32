# shellcheck shell=bash
# What the scripts of CI share. They source it from the project's root.

# shellcheck source=cmake/packages.sh
source cmake/packages.sh

# Lets checkouts in different folders share compiled objects.
export CCACHE_BASEDIR=$PWD CCACHE_NOHASHDIR=1

step() {
    printf '\n== %s (at %d s)\n' "$1" "$SECONDS"
}

# Gives the build that ./run makes every part, and warnings as errors.
configure_strictly() {
    cmake --preset release -DCMAKE_COMPILE_WARNING_AS_ERROR=ON -DATRIUM_PEERS=ON \
        -DATRIUM_PEERS_PREFIX="$peers_prefix" -DATRIUM_PYTHON=ON >/dev/null
}

# build_preset PRESET
build_preset() {
    cmake --preset "$1" >/dev/null
    cmake --build --preset "$1" --parallel "$(nproc)"
}

# test_preset PRESET
test_preset() {
    build_preset "$1"
    ctest --preset "$1" --parallel "$(nproc)"
}
