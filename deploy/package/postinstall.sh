#!/bin/sh
# Enables and starts nothing. A daemon that is already running moves to the new binary.
if [ -d /run/systemd/system ]; then
	systemctl daemon-reload || true
	systemctl try-restart sweeper.service || true
fi
