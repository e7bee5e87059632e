#!/usr/bin/env bash
# check_packages.sh BUILD: packs a build, and uses the packages as a user would, far from it.
set -euo pipefail
here=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")
root=$(readlink -f "$here/../..")
build=$(readlink -f "$1")
work=$(mktemp -d)
hidden=$build-hidden
programs=(cleave cleave-bench cleave-recon cleave-stencil)

clean_up() {
    [[ ! -d $hidden ]] || mv -T "$hidden" "$build"
    rm -rf "$work"
}
trap clean_up EXIT

fail() {
    echo "check_packages: $*" >&2
    exit 1
}

# prints PATTERN COMMAND...
prints() {
    local output
    output=$("${@:2}" 2>&1) || fail "'${*:2}' failed: $output"
    grep -qE -- "$1" <<<"$output" || fail "'${*:2}' did not print '$1', but: $output"
}

quietly() {
    prints '' "$@"
}

check_libraries() {
    local name library strays
    for name in cleave cleave_fatbin cleave_mpi; do
        library=$prefix/lib/lib$name.so
        prints "soname: \[lib$name.so.1\]" readelf --dynamic "$library"
        prints ' T cleave_' nm --dynamic --defined-only "$library"
        strays=$(nm --dynamic --defined-only "$library" | awk '$3 !~ /^cleave_/')
        [[ -z $strays ]] || fail "lib$name exports $strays"
    done
    strays=$(readelf --dynamic "$prefix/lib/libcleave.so" | grep -iE 'NEEDED.*(cuda|mpi|nv)' || :)
    [[ -z $strays ]] || fail "libcleave would not start on a machine without $strays"
    strays=$(grep -rlF "$root" "$prefix/lib/cmake" "$prefix/lib/pkgconfig" || :)
    [[ -z $strays ]] || fail "these name the checkout: $strays"
}

check_headers() {
    local header flags strict=(-Wall -Wextra -Wpedantic -Werror -fsyntax-only -I"$prefix/include")
    for header in "$prefix"/include/cleave/*.h; do
        case ${header##*/} in
        cuda.h) flags=(-isystem "$toolkit/include") ;;
        mpi.h) read -ra flags <<<"-DOMPI_SKIP_MPICXX $(pkg-config --cflags mpi)" ;;
        *) flags=() ;;
        esac
        echo "#include <cleave/${header##*/}>" >alone.c
        cc -std=c11 "${strict[@]}" "${flags[@]}" alone.c
        c++ -std=c++11 "${strict[@]}" "${flags[@]}" -x c++ alone.c
    done
    printf '%s\n' '#include <cleave/cleave.h>' \
        'cleave_arg read(cleave_array *a) { return CLEAVE_READS(a, .reach = {1}); }' >used.cpp
    c++ -std=c++20 "${strict[@]}" used.cpp
}

check_programs() {
    local program page flag warnings
    for program in "${programs[@]}"; do
        prints "^$program $(pkg-config --modversion cleave)\$" "$prefix/bin/$program" --version
        prints "^[Uu]sage: $program" "$prefix/bin/$program" --help
        page=$prefix/share/man/man1/$program.1
        warnings=$(groff -man -Tascii -ww -z "$page" 2>&1)
        [[ -z $warnings ]] || fail "$warnings"
        groff -man -Tascii -P-cbou -rLL=200n "$page" >page.txt
        for flag in $("$prefix/bin/$program" --help | grep -oE -- '--[a-z][a-z-]+'); do
            grep -qF -- "$flag" page.txt || fail "the page of $program lacks $flag"
        done
    done
}

check_manual() {
    local page link
    for page in "$prefix"/share/doc/cleave/{README.md,docs/*.md}; do
        while read -r link; do
            [[ -e $(dirname "$page")/$link ]] || fail "${page##*/} links to $link, which is missing"
        done < <(grep -oP '\]\(\K(?!https?:)[^)#]+' "$page")
    done
}

# check_cleave_run PREFIX
check_cleave_run() {
    prints ' ok ' "$1/bin/cleave" run --split always --report report.json -- ./heat2d 96 3
    prints '"pieces": 3' cat report.json
    rm report.json
}

# In the folder where it was built.
check_outside_project() (
    cd "$1"
    prints '^back after 48 steps on 3 partitions$' ./glider
    prints '^back after 48 steps on 6 partitions$' \
        mpirun --allow-run-as-root --oversubscribe --bind-to none -n 2 ./glider_on_ranks
    prints '^65025 in 3 pieces$' ./squares
)

# build_with_cmake FOLDER OPTION...
build_with_cmake() {
    quietly cmake -G Ninja -S outside -B "$@"
    quietly cmake --build "$1"
}

cd "$work"
(cd "$build" && quietly cpack -B "$work/packages")
tar -xf packages/*.tar.gz
prefix=$work/moved
mv cleave-*-linux-* "$prefix"
dpkg-deb --extract packages/*.deb deb
prints 'libhwloc' dpkg-deb --field packages/*.deb Depends
cp -r "$here/outside" "$root/samples/programs/heat2d.cu" .

# The toolkit may be one that quickstart fetched into the build.
toolkit=$(sed -n 's|^CUDAToolkit_NVCC_EXECUTABLE:[A-Z]*=\(.*\)/bin/nvcc$|\1|p' "$build/CMakeCache.txt")
toolkit=${toolkit/#"$build"/$hidden}
mv -T "$build" "$hidden"
export PATH=$toolkit/bin:$PATH PKG_CONFIG_PATH=$prefix/lib/pkgconfig
export CLEAVE_DEVICES=cpu:3 CLEAVE_CACHE_DIR=$work/cache
export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_btl_vader_single_copy_mechanism=none

check_libraries
check_headers
check_programs
check_manual
nvcc -arch=sm_75 -cudart shared heat2d.cu -o heat2d
check_cleave_run "$prefix"
check_cleave_run deb/usr
prints 'Gcell/s' "$prefix/bin/cleave-stencil" heat2d --size 40 --steps 2
echo "the packages work with the build gone"

build_with_cmake found -DCMAKE_PREFIX_PATH="$prefix"
check_outside_project found
cp -r outside made
quietly make -C made
check_outside_project made
rm -r "$prefix"
build_with_cmake fetched -DCLEAVE_URL="file://$root" -DCLEAVE_TAG="$(git -C "$root" rev-parse HEAD)"
check_outside_project fetched
echo "a project builds and runs by find_package, pkg-config and FetchContent"
