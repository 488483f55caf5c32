# shellcheck shell=bash disable=SC2034  # The scripts that source this use the lists.
# The Debian 12 packages that Atrium needs, and how to get them.

build_packages=(
    ccache cmake g++ ninja-build pkg-config
    libboost-dev libeigen3-dev libyaml-cpp-dev libutf8proc-dev libhwy-dev libtbb-dev
    libassimp-dev libopenal-dev libqhull-dev libsndfile1-dev libstb-dev libzstd-dev zlib1g-dev
    libcli11-dev libfmt-dev nlohmann-json3-dev libpugixml-dev librsvg2-dev fonts-dejavu-core
    libsdl2-dev libimgui-dev libfontconfig-dev
    libgmock-dev libgtest-dev librapidcheck-dev
)
test_packages=(xvfb xdotool pybind11-dev python3-dev python3-numpy python3-pytest)
peer_packages=(libembree-dev libbullet-dev libfcl-dev)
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
