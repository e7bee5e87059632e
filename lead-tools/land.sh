#!/bin/bash
# rebase this clone on /work/main and fast-forward it
set -e
exec 9>/tmp/land.lock; flock 9
git pull -q --rebase --autostash /work/main main
git -C /work/main pull -q --ff-only "$(git rev-parse --show-toplevel)" "$(git rev-parse --abbrev-ref HEAD)"
git -C /work/main log --oneline -1
