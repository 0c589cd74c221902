#!/usr/bin/env bash
# Records the public API of a release in api/, against which ./check compares each library.
# Usage: scripts/record-api.sh COMMIT
set -euo pipefail
# shellcheck source=scripts/toolchain.sh
source "$(dirname "$(readlink -f "$0")")/toolchain.sh"

commit=${1:?usage: scripts/record-api.sh COMMIT}
require_jdk
checkout=$root
root=$(mktemp -d)
trap 'rm -rf "$root"' EXIT
git -C "$checkout" archive "$commit" | tar -C "$root" -x
maven --quiet --projects core,arrow,spark -Dmaven.test.skip=true package

mkdir -p "$checkout/api"
for library in core:merapi arrow:merapi-arrow spark:merapi-spark; do
  classes=$root/${library%:*}/target/classes
  rm -rf "$classes/dev/merapi/internal"
  (cd "$classes" && find dev -name '*.class' | LC_ALL=C sort |
    xargs "$JAVA_HOME/bin/jar" --create --no-manifest --date 2000-01-01T00:00:00Z --file "$checkout/api/${library#*:}.jar")
done
