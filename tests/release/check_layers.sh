#!/usr/bin/env bash
# Each folder may include headers only of itself and of those before it.
set -euo pipefail
cd "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/../.."

layers=(base driver topology ptx compile plan balance infer interpreter backend reduce trace ranks exec api
    mpi fatbin cli cudart command)
found=0

# forbid FOLDER NAME...
forbid() {
    local IFS='|' status=0
    git grep --untracked -nE "^#include \"(\.\./)*(${*:2})/" -- "$1" || status=$?
    ((status <= 1)) || exit "$status"
    ((status == 1)) || found=1
}

for i in "${!layers[@]}"; do
    forbid "runtime/${layers[i]}" "${layers[@]:i+1}" samples common recon stencil bench launches tests
done
forbid samples "${layers[@]/#cli/runtime}" bench launches tests support
forbid bench tests support simulator
((found == 0)) || {
    echo "These includes run against the order of the layers." >&2
    exit 1
}
