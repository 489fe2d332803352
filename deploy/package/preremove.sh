#!/bin/sh
# An upgrade runs this too. For a removal, dpkg passes "remove" and rpm passes 0.
case $1 in
remove | 0)
	systemctl disable sweeper.service sweeper-once.timer 2>/dev/null || true
	if [ -d /run/systemd/system ]; then
		systemctl stop sweeper.service sweeper-once.timer sweeper-once.service || true
	fi
	;;
esac
