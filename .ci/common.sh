# shellcheck shell=bash
# What .ci/run and .ci/release share. They source it from the project's root.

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
        -DATRIUM_PYTHON=ON >/dev/null
}

# test_preset PRESET [CMAKE_OPTION...]
test_preset() {
    cmake --preset "$1" "${@:2}" >/dev/null
    cmake --build --preset "$1" --parallel "$(nproc)"
    ctest --preset "$1" --parallel "$(nproc)"
}
