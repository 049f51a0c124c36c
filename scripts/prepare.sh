# shellcheck shell=sh
# The set-up that ./streamcheck, scripts/test and scripts/lint share. They set $checkout first.

preset=${STREAMCHECK_PRESET:-default}
build_folder=${checkout:?}/build/$preset

say() { printf 'streamcheck: %s\n' "$*" >&2; }

refuse() {
  printf 'streamcheck: %s\n  %s\n' "$1" "$2" >&2
  exit 2
}

has() { command -v "$1" >/dev/null; }

as_root() {
  if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# Shows the command's output only if it fails.
quietly() {
  output=$("$@" 2>&1 </dev/null) && return
  printf '%s\n' "$output" | tail -n 30 >&2
  return 1
}

apt_get() {
  quietly as_root env DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=300 "$@"
}

apt_install() {
  if [ "$(id -u)" != 0 ] && ! has sudo; then
    refuse "these packages are missing, and there is no sudo: $*" "As root, run: apt-get install $*"
  fi
  say "installing $*"
  # An unreachable third-party source fails the update, and need not fail the install.
  apt_get update || true
  apt_get install --yes --no-install-recommends "$@" ||
    refuse "cannot install the packages" "As root, run: apt-get install $*"
}

# Takes stages of scripts/debian-packages.txt. On other distributions CMake names what is missing.
install_packages() {
  has dpkg-query || return 0
  missing=$(dpkg-query --show --showformat='${db:Status-Status} ${Package}\n' |
    awk -v stages=" $* " '
      FILENAME == "-" { if ($1 == "installed") installed[$2]; next }
      NF && index(stages, " " $1 " ") && !($2 in installed) { print $2 }
    ' - "$checkout/scripts/debian-packages.txt")
  # shellcheck disable=SC2086 # one word for each package
  [ -z "$missing" ] || apt_install $missing
}

has_recent_server() {
  has pg_config && [ -x "$(pg_config --bindir)/postgres" ] &&
    [ -f "$(pg_config --includedir-server)/storage/read_stream.h" ]
}

# The program provisions its default server through a conda tool. Without one, it takes pg_config.
provide_postgresql() {
  if has micromamba || has mamba || has conda || has_recent_server 2>/dev/null; then return; fi
  has apt-cache || return 0
  if [ "$(id -u)" = 0 ] && ! apt-cache show postgresql >/dev/null 2>&1; then apt_get update || true; fi
  major=$(LC_ALL=C apt-cache policy postgresql | sed -n 's/^ *Candidate: \([0-9]*\).*/\1/p')
  [ "${major:-0}" -ge 17 ] ||
    refuse "there is no PostgreSQL 17 or later here, and this distribution has none to install" \
      "Put micromamba on PATH, which fetches 18.6 from conda-forge, or give --pg an install."
  apt_install "postgresql-$major" "postgresql-server-dev-$major"
}

is_built() {
  [ "$(cat "$build_folder/.built-$1" 2>/dev/null)" = "$checkout" ] &&
    [ -z "$(cd "$checkout" && find CMake* cmake faults framework properties targets tests benchmarks \
      -newer "$build_folder/.built-$1" -print -quit)" ]
}

# Takes `streamcheck` or `all`, then any options for CMake.
build() {
  goal=$1
  shift
  if [ $# = 0 ] && is_built "$goal"; then return; fi
  { mkdir -p "$build_folder" 2>/dev/null && [ -w "$build_folder" ]; } ||
    refuse "cannot write to $build_folder" "Use a checkout that you own, or an installed copy."
  (
    flock 9
    if [ $# = 0 ] && is_built "$goal"; then exit 0; fi
    say "building in $build_folder; the first time takes a few minutes"
    printf '%s' "$checkout" >"$build_folder/.building"
    # CMake refuses a build folder that has moved.
    grep -qsxF "CMAKE_HOME_DIRECTORY:INTERNAL=$checkout" "$build_folder/CMakeCache.txt" ||
      set -- --fresh -DBUILD_TESTING=OFF "$@"
    [ "$goal" != all ] || set -- "$@" -DBUILD_TESTING=ON
    quietly cmake -S "$checkout" --preset "$preset" "$@" &&
      quietly cmake --build "$build_folder" --target "$goal" --parallel "$(nproc)" &&
      mv "$build_folder/.building" "$build_folder/.built-$goal"
  ) 9>"$build_folder/.lock" || refuse "the build failed" "Correct what the lines above name."
}
