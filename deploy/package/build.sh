#!/bin/sh
# Packs a built binary as a .deb, an .rpm and a tarball. `make package` runs it from the top of the checkout.
set -eu

export VERSION="$1" ARCH="$2"
binary=$3
dist=$4
nfpm=github.com/goreleaser/nfpm/v2/cmd/nfpm@v2.45.2
name=sweeper_${VERSION}_linux_$ARCH

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export STAGE="$work/$name"
export MAINTAINER="${MAINTAINER:-Unnamed builder <builder@example.invalid>}"

umask 022
mkdir -p "$STAGE/completions" "$STAGE/systemd" "$STAGE/doc/deploy"
cp "$binary" "$STAGE/sweeper"
cp systemd/*.service systemd/*.timer "$STAGE/systemd"
# Laid out as in the checkout, so that the manual's links work.
find . -maxdepth 1 -name '*.md' -exec cp {} "$STAGE/doc" \;
cp -R docs sweeper.yaml "$STAGE/doc"
cp -R deploy/cloudformation deploy/github deploy/kubernetes deploy/prometheus "$STAGE/doc/deploy"
cat sweeper.yaml deploy/package/state.yaml >"$STAGE/sweeper.yaml"
# Built again for this machine, since the packed binary may be for another.
for shell in bash zsh fish; do
	go run ./cmd/sweeper completion $shell >"$STAGE/completions/sweeper.$shell"
done
chmod -R u=rwX,go=rX "$STAGE"

for format in deb rpm; do
	go run $nfpm package --config deploy/package/nfpm.yaml --packager $format --target "$dist"
done
tar -C "$work" --owner=0 --group=0 -czf "$dist/$name.tar.gz" "$name"
echo "created tarball: $dist/$name.tar.gz"
