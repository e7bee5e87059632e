#!/bin/bash
# carry.sh REGEX : packs the build with the GPU tests that match
set -e
R=/tmp/w/lead/main; S=/tmp/stage; C=/work/main/.carry; rm -rf $S $C; mkdir -p $S/libs $S/shared/ct $C; cd $R
ctest --test-dir build -L '^gpu$' -R "$1" --show-only=json-v1 | python3 -c "
import json,sys
for t in json.load(sys.stdin)['tests']: print(t['name'],*t['command'])" > $C/tests
{ find build/bin build/lib build/programs build/sim ! -type d ! -name '*.a'; awk '{print $2}' $C/tests | sed "s|$R/||"
  [ -n "$ALL" ] && find build/tests build/samples -name CMakeFiles -prune -o -path build/tests/bin -prune -o -path build/tests/cache -prune -o ! -type d ! -name '*.a' ! -name '*.cmake' ! -name '*.c' ! -name '*.d' ! -name '*.h' -print
  [ -n "$ALL" ] && find build/tests/bin -type f ! -name 'test_*'; true; } | sort -u | xargs cp -a --parents -t $S
find $S -type f -perm -u+x | xargs ldd 2>/dev/null | awk '/=> \//{print $3}' | sort -u | grep -vE "^$R|^$S|cuda|libmpi|libopen-|libevent|/lib(c|m|dl|rt|pthread|stdc\+\+|gcc_s)\.so" | xargs cp -L -t $S/libs
cp -r /work/shared/ct/{htc2022,tooth,cylinder} $S/shared/ct; [ -d /work/shared/programs ] && cp -r /work/shared/programs $S/shared; chmod -R u+w $S
[ -d /tmp/extra ] && cp -a /tmp/extra/. $S/build/
tar -C $S -cf - . | gzip -3 > $C/all.tgz
cat > $C/env <<'X'
C=$PWD/.carry; mkdir -p /tmp/w/lead/main; cp -r $(ls -d * | grep -v '^build\|^shared') /tmp/w/lead/main; cd /tmp/w/lead/main; tar xzf $C/all.tgz; mv shared ..
export LD_LIBRARY_PATH=$PWD/libs:$LD_LIBRARY_PATH PATH=$PWD/build/bin:$PATH CLEAVE_CACHE_DIR=/tmp/cache
one() { n=$1; shift; s=$SECONDS; timeout ${T:-100} "$@" > $OUT/$n.log 2>&1; echo "$n rc=$? $((SECONDS-s))s"; }; export -f one
suite() { grep -E "^($1)" $C/tests | grep -vE "^(${2:-none})" | xargs -L1 -P ${P:-4} bash -c 'one "$@"' _; }
X
du -sh $C
