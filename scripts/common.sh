# What the scripts share. Sourced by them, from any folder.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

build_packages=(
    g++ cmake ninja-build opencl-clhpp-headers ocl-icd-opencl-dev libtbb-dev libtomlplusplus-dev libcli11-dev
    libfmt-dev nlohmann-json3-dev libpugixml-dev liburdfdom-dev zlib1g-dev
)

viewer_packages=(libglfw3-dev libimgui-dev libglm-dev libepoxy-dev libstb-dev pkgconf libgl1 libgl1-mesa-dri fonts-dejavu-core)

# Dear ImGui's back ends are under /usr/share/doc, which slim container images tell dpkg to leave out.
apt_install() {
    local as_root=()
    ((EUID == 0)) || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq >&2 || echo "Some package lists could not be updated; going on." >&2
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
        -o 'Dpkg::Options::=--path-include=/usr/share/doc/libimgui-dev/*' "$@" >&2
}

# Installs those of the Debian packages that are missing. Elsewhere, names them.
install_packages() {
    if ! command -v apt-get >/dev/null; then
        echo "This is not Debian or Ubuntu. If what follows fails, install your system's versions of: $*" >&2
        return
    fi
    local package missing=()
    for package in "$@"; do
        [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null) =~ (^|$'\n')installed ]] || missing+=("$package")
    done
    if ((${#missing[@]})); then
        echo "Installing ${missing[*]}" >&2
        apt_install "${missing[@]}"
    fi
    if [[ " $* " == *" libimgui-dev "* && ! -d /usr/share/doc/libimgui-dev/examples/backends ]]; then
        apt_install --reinstall libimgui-dev
    fi
}

# Builds the targets of the `preset`, with CMake's options in `configure_options`, and ccache where it is installed.
build() {
    export CCACHE_SLOPPINESS=pch_defines,time_macros
    configure_options+=("-DCMAKE_CXX_COMPILER_LAUNCHER=$(command -v ccache || true)")
    (cd "$root" && cmake --preset "$preset" --log-level=WARNING "${configure_options[@]}" &&
        cmake --build --preset "$preset" --parallel "$(nproc)" --target "$@") >&2
}
preset=release
configure_options=()

# Gives a machine that has no OpenCL device one on its CPU.
ensure_device() {
    [[ $("$root/build/release/talus" devices --json) == *'"index"'* ]] || install_packages pocl-opencl-icd
}

# Those of the tests, in build/venv. A build with these options has the Python package, in its folder python.
python_options=(-DTALUS_PYTHON=ON "-DPython_EXECUTABLE=$root/build/venv/bin/python")
install_python_packages() {
    install_packages python3-venv python3-dev
    cmp -s "$root/tests/requirements.txt" "$root/build/venv/requirements.txt" && return
    python3 -m venv "$root/build/venv"
    "$root/build/venv/bin/pip" install --quiet --disable-pip-version-check --no-compile -r "$root/tests/requirements.txt"
    cp "$root/tests/requirements.txt" "$root/build/venv/"
}
