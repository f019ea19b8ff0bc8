#!/usr/bin/env bash
# Installs the crates as a user would, and runs the README's program without its .cl file.
set -euo pipefail
cd "$(dirname "$0")/.."

readme=$PWD/README.md
lock=$PWD/Cargo.lock
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$PWD/target}/install
root=$(mktemp -d)
trap 'rm -rf "$root"' EXIT

# The README's first block in a language.
block() {
    awk -v start='```'"$1" '$0 == start { on = 1; next } on && $0 == "```" { exit } on' "$readme"
}

# Takes the project's name, the rest of its manifest, and a sed script for its program.
check() {
    local project="$root/my projects/$1" printed
    mkdir -p "$project/src" "$project/kernels"
    printf '[package]\nname = "%s"\nedition = "2024"\n\n[dependencies]\n%s\n' "$1" "$2" >"$project/Cargo.toml"
    cp "$lock" "$project"
    block c >"$project/kernels/particles.cl"
    block rust | sed "${3:-}" >"$project/src/main.rs"
    (cd "$project" && cargo build --quiet)
    rm -r "$project"
    printed=$("$CARGO_TARGET_DIR/debug/$1")
    if ! awk -v y="$printed" 'BEGIN { exit !(y > -0.0491 && y < -0.0489) }'; then
        echo "$1 printed $printed, not -0.049" >&2
        exit 1
    fi
    echo "The README's program runs: $1"
}

cargo package --quiet --locked --allow-dirty --no-verify -p cl-syntax -p cl-check -p cl-macros -p cl-runtime
version=$(cargo pkgid -p cl-runtime | sed 's/.*[#@]//')
patches='[patch.crates-io]'
for crate in cl-syntax cl-check cl-macros cl-runtime; do
    tar -C "$root" -xzf "$CARGO_TARGET_DIR/package/$crate-$version.crate"
    for licence in LICENSE-MIT LICENSE-APACHE; do cmp "$licence" "$root/$crate-$version/$licence"; done
    patches+=$'\n'"$crate = { path = \"$root/$crate-$version\" }"
done
check packaged "cl-runtime = \"$version\""$'\n'"$patches"
check renamed "opencl = { package = \"cl-runtime\", version = \"$version\" }"$'\n'"$patches" \
    's/cl_runtime::/opencl::/; s/^#\[repr(C)\]/& #[cl(crate = opencl)]/; s/particles.cl"/&, crate = opencl/'

# A repository of the files as they are now, committed or not.
mkdir "$root/repository"
tar -c --exclude=target Cargo.toml README.md LICENSE-* cl-* docs examples tests |
    tar -x -C "$root/repository"
git -C "$root/repository" init --quiet
git -C "$root/repository" add --all
git -C "$root/repository" -c user.name=test -c user.email=test@example.invalid commit --quiet --message=test
check cloned "cl-runtime = { git = \"file://$root/repository\", default-features = false }"
