# shellcheck shell=bash
# Sourced by the project's scripts: finds the JDK and Maven, and builds what is out of date. Sets $root.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
readonly NEEDED_JDK=25

fail() {
  echo "merapi: $*" >&2
  exit 1
}

is_new_jdk() {
  [ -x "$1/bin/javac" ] && [ -r "$1/release" ] || return 1
  local version
  version=$(sed -n 's/^JAVA_VERSION="\([0-9]*\).*/\1/p' "$1/release")
  [ "${version:-0}" -ge "$NEEDED_JDK" ]
}

# Exports JAVA_HOME: the first JDK that is new enough among JAVA_HOME, the PATH and the usual places.
find_jdk() {
  local home on_path=
  if command -v javac >/dev/null; then on_path=$(dirname "$(dirname "$(readlink -f "$(command -v javac)")")"); fi
  local places=(/usr/lib/jvm/* /usr/java/* /opt/java/* /opt/*jdk* ~/.sdkman/candidates/java/* ~/.jdks/*
    /Library/Java/JavaVirtualMachines/*/Contents/Home)
  if [ -n "${MERAPI_JDK_FOLDER:-}" ]; then places=("$MERAPI_JDK_FOLDER"/*); fi
  for home in "${JAVA_HOME:-}" "$on_path" "${places[@]}"; do
    if [ -n "$home" ] && is_new_jdk "$home"; then
      export JAVA_HOME=$home
      return
    fi
  done
  return 1
}

require_jdk() {
  find_jdk || fail "no JDK $NEEDED_JDK or newer was found. Install one (Eclipse Temurin $NEEDED_JDK, or your system's" \
    "openjdk-$NEEDED_JDK-jdk package), and set JAVA_HOME if it is in an unusual place."
}

# Some OpenCL drivers replace the JVM's signal handlers; this library of the JDK chains the two.
chain_signals() {
  if [ -e "$JAVA_HOME/lib/libjsig.so" ]; then export LD_PRELOAD=$JAVA_HOME/lib/libjsig.so${LD_PRELOAD:+:$LD_PRELOAD}; fi
}

# Runs Maven in the checkout. Two JVM options silence the JDK's warnings about Maven's own libraries. The third turns
# off the optimising JIT, which costs a build as much processor time as all its other work.
maven() {
  command -v mvn >/dev/null || fail "Maven was not found. Install Maven 3.8.7 or newer (your system's maven package)."
  local jvm="--enable-native-access=ALL-UNNAMED --sun-misc-unsafe-memory-access=allow -XX:TieredStopAtLevel=1"
  (cd "$root" && MAVEN_OPTS="$jvm ${MAVEN_OPTS:-}" mvn --batch-mode --no-transfer-progress "$@")
}

# build MODULE [MODULES IT USES...]: fills MODULE/target/lib with its class path, unless that is newer than all sources.
build() {
  local stamp=$root/$1/target/built sources=("$root/pom.xml") module log
  for module in "$@"; do sources+=("$root/$module/pom.xml" "$root/$module/src/main"); done
  if [ -e "$stamp" ] && [ -z "$(find "${sources[@]}" -newer "$stamp" -print -quit)" ]; then return; fi
  echo "merapi: building (the first build also downloads its tools)" >&2
  mkdir -p "$root/$1/target"
  rm -rf "$stamp" "$root/$1/target/lib"
  touch "$stamp.begun"
  if ! log=$(maven --quiet --projects "$1" --also-make -Dmaven.test.skip=true package </dev/null); then
    [ -z "$log" ] || echo "$log" >&2
    fail "the build failed."
  fi
  mv "$stamp.begun" "$stamp"
}
