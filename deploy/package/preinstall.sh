#!/bin/sh
# Before unpacking, because this user and group own some of the files.
set -e
getent group sweeper >/dev/null || groupadd --system sweeper
getent passwd sweeper >/dev/null ||
	useradd --system --gid sweeper --home-dir /var/lib/sweeper --no-create-home --shell /usr/sbin/nologin sweeper
