# build.sh sets the variables and fills $STAGE.
name: sweeper
version: ${VERSION}
arch: ${ARCH}
maintainer: ${MAINTAINER}
section: admin
description: |
  Deletes orphaned AWS networks
  Sweeper removes the VPCs, subnets, security groups and network interfaces
  that tests leave behind, and names what holds the rest.

contents:
  - {src: "${STAGE}/sweeper", dst: /usr/bin/sweeper, expand: true}
  - {src: "${STAGE}/systemd/*", dst: /usr/lib/systemd/system/, expand: true}
  # It may hold an external ID or a webhook's URL. The service reads it, and cannot change it.
  - src: ${STAGE}/sweeper.yaml
    dst: /etc/sweeper/sweeper.yaml
    type: config|noreplace
    file_info: {mode: 0640, owner: root, group: sweeper}
    expand: true
  - {dst: /etc/sweeper, type: dir}
  # Owned from the start, so that a `sudo sweeper plan` before the first run leaves it usable.
  - {dst: /var/lib/sweeper, type: dir, file_info: {mode: 0700, owner: sweeper, group: sweeper}}
  - {src: "${STAGE}/completions/sweeper.bash", dst: /usr/share/bash-completion/completions/sweeper, expand: true}
  - {src: "${STAGE}/completions/sweeper.fish", dst: /usr/share/fish/vendor_completions.d/sweeper.fish, expand: true}
  - {src: "${STAGE}/completions/sweeper.zsh", dst: /usr/share/zsh/vendor-completions/_sweeper, expand: true, packager: deb}
  - {src: "${STAGE}/completions/sweeper.zsh", dst: /usr/share/zsh/site-functions/_sweeper, expand: true, packager: rpm}
  - {src: "${STAGE}/doc", dst: /usr/share/doc/sweeper, type: tree, expand: true}

scripts:
  preinstall: deploy/package/preinstall.sh
  postinstall: deploy/package/postinstall.sh
  preremove: deploy/package/preremove.sh
  postremove: deploy/package/postremove.sh

overrides:
  deb: {depends: [ca-certificates, passwd]}
  rpm: {depends: [ca-certificates, shadow-utils]}

rpm:
  buildhost: localhost
