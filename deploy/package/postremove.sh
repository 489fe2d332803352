#!/bin/sh
# The user and the state stay: history is the record of what was deleted.
if [ -d /run/systemd/system ]; then
	systemctl daemon-reload || true
fi
