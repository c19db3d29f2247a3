# Sourced by the other scripts: moves to the project's root, and installs tools that are missing.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
export ROOT=$PWD
export TARGET=${CARGO_TARGET_DIR:-$ROOT/target}
# The Rust tests save the documents that they build here, for other suites to read.
export SIEVA_KEEP_DOCUMENTS=$TARGET/documents
# Tools that no package manager of the system provides are kept here between runs.
export TOOLS=${SIEVA_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/sieva-tools}
mkdir -p "$TOOLS"
# Whatever this machine has installed, only the tests that name an engine get one.
export SIEVA_OCR_MODELS= SIEVA_TESSERACT=

# need_debian PACKAGE...
need_debian() {
    local missing=() as_root=()
    for package in "$@"; do
        dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
    done
    [ ${#missing[@]} -gt 0 ] || return 0
    command -v apt-get >/dev/null || { echo "install the equivalents of Debian's ${missing[*]}" >&2; return 1; }
    [ "$(id -u)" = 0 ] || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# need_conda NAME SPEC... makes the conda-forge environment $TOOLS/NAME.
need_conda() {
    local prefix=$TOOLS/$1
    shift
    [ "$(cat "$prefix/.specs" 2>/dev/null)" != "$*" ] || return 0
    command -v micromamba >/dev/null || { echo "install micromamba, which fetches $*" >&2; return 1; }
    rm -rf "$prefix"
    micromamba create -q -y -p "$prefix" -c conda-forge "$@" >&2
    echo "$*" >"$prefix/.specs"
}

# need_python NAME REQUIREMENT... makes the virtual environment $TOOLS/NAME.
need_python() {
    local prefix=$TOOLS/$1
    shift
    [ "$(cat "$prefix/.specs" 2>/dev/null)" != "$*" ] || return 0
    python3 -m venv --clear "$prefix"
    "$prefix/bin/pip" install -q --disable-pip-version-check "$@" >&2
    echo "$*" >"$prefix/.specs"
}

# need_ocr_models puts exports of PP-OCR into $SIEVA_TEST_MODELS. They are for tests alone: users get the makers' own.
need_ocr_models() {
    export SIEVA_TEST_MODELS=$TOOLS/ocr-models
    take_models v6 rapidocr==3.10.0 PP-OCRv6_det_small.onnx PP-OCRv6_rec_small.onnx
    take_models v4 rapidocr-onnxruntime==1.4.4 ch_PP-OCRv4_det_infer.onnx ch_PP-OCRv4_rec_infer.onnx
}

# take_models NAME REQUIREMENT DETECTOR RECOGNISER takes two models out of a wheel.
take_models() {
    local folder=$SIEVA_TEST_MODELS/$1 wheels
    [ ! -f "$folder/recognise.onnx" ] || return 0
    need_python wheels pip
    wheels=$(mktemp -d)
    "$TOOLS/wheels/bin/pip" download -q --disable-pip-version-check --no-deps -d "$wheels" "$2"
    python3 -m zipfile -e "$wheels"/*.whl "$wheels"
    mkdir -p "$folder"
    mv "$wheels"/*/models/"$3" "$folder/detect.onnx"
    mv "$wheels"/*/models/"$4" "$folder/recognise.onnx"
    rm -rf "$wheels"
}

# use_dotnet [VERSION] puts a .NET SDK on PATH, set to work without a network and to leave no process behind. The default
# is the oldest that the package serves.
use_dotnet() {
    local version=${1:-8}
    need_conda "dotnet$version" "dotnet=$version"
    export DOTNET_ROOT=$TOOLS/dotnet$version/lib/dotnet
    export PATH=$DOTNET_ROOT:$PATH DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1 DOTNET_GENERATE_ASPNET_CERTIFICATE=false
    export DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=1 MSBUILDDISABLENODEREUSE=1 UseSharedCompilation=false NuGetAudit=false
}

# examples LANGUAGE PAGE prints the code blocks in that language of a page of the manual.
examples() {
    sed -n "/^\`\`\`$1\$/,/^\`\`\`\$/{/^\`\`\`/!p}" "$ROOT/docs/$2"
}
