# shellcheck shell=bash disable=SC2034  # The scripts that source this use the lists.
# The Debian 12 packages that Atrium needs, and how to get them.

build_packages=(
    ccache cmake g++ ninja-build pkg-config
    libboost-dev libeigen3-dev libyaml-cpp-dev libutf8proc-dev libhwy-dev libtbb-dev
    libassimp-dev libopenal-dev libqhull-dev libsndfile1-dev libstb-dev libzstd-dev zlib1g-dev
    libdraco-dev libmeshoptimizer-dev
    libcli11-dev libfmt-dev nlohmann-json3-dev libpugixml-dev librsvg2-dev fonts-dejavu-core
    libsdl2-dev libimgui-dev libfontconfig-dev libminizip-dev
    libgmock-dev libgtest-dev librapidcheck-dev
)
test_packages=(xvfb xdotool pybind11-dev python3-dev python3-numpy python3-pytest)
peer_packages=(libbullet-dev libfcl-dev)
reference_packages=(doxygen)

# install_packages NAME...
install_packages() {
    if ! command -v apt-get >/dev/null; then
        echo "Atrium needs your system's equivalents of these Debian packages: $*" >&2
        return
    fi
    local missing=() package
    for package in "$@"; do
        if [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null) != installed* ]]; then
            missing+=("$package")
        fi
    done
    if ((${#missing[@]} == 0)); then
        return
    fi

    local as_root=()
    if ((EUID != 0)); then
        if ! command -v sudo >/dev/null; then
            echo "As root, run: apt-get install ${missing[*]}" >&2
            return 1
        fi
        as_root=(sudo)
    fi
    echo "Installing ${missing[*]}" >&2
    "${as_root[@]}" apt-get update -qq >&2
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq --yes --no-install-recommends "${missing[@]}" >&2
}

# Debian 12 has neither Embree 4 nor Jolt, so the benchmark takes them from conda-forge.
conda_peers=(embree=4.4 jolt-physics=5.5)
peers_prefix=${ATRIUM_PEERS_PREFIX:-${XDG_CACHE_HOME:-$HOME/.cache}/atrium/peers}

# Installs them in $peers_prefix if they are not there. If it cannot, it says why and succeeds: the
# benchmark then leaves out their rows.
install_conda_peers() {
    if compgen -G "$peers_prefix/lib*/cmake/Jolt" >/dev/null &&
        compgen -G "$peers_prefix/lib*/cmake/embree-4*" >/dev/null; then
        return
    fi
    local reason
    if [[ -n ${ATRIUM_PEERS_PREFIX:-} ]]; then
        reason="they are not in $peers_prefix"
    elif ! command -v micromamba >/dev/null; then
        reason="micromamba is not on the PATH"
    elif [[ $(uname -m) == x86_64 ]] && ! grep -qw avx2 /proc/cpuinfo; then
        reason="conda-forge's Jolt needs a processor with AVX2"
    else
        echo "Installing ${conda_peers[*]} in $peers_prefix" >&2
        if micromamba create --yes --quiet --prefix "$peers_prefix" --override-channels \
            --channel conda-forge "${conda_peers[@]}" >&2; then
            return
        fi
        reason="micromamba failed"
    fi
    echo "Embree and Jolt are not installed: $reason" >&2
}
