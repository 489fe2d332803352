package daemon

import (
	"time"

	systemd "github.com/coreos/go-systemd/v22/daemon"
	"github.com/samber/lo"
	"go.uber.org/zap"

	"sweeper/sweep/page"
)

// pingsPerTimeout leaves room for the loop to wait on a reload between two pings.
const pingsPerTimeout = 4

// supervisor speaks sd_notify. Outside systemd it does nothing.
type supervisor struct {
	send func(state string)
	// watched is set if the unit has a watchdog.
	watched   bool
	pingEvery time.Duration
	// described is the last status sent.
	described string
}

func findSupervisor(log *zap.Logger) supervisor {
	timeout, err := systemd.SdWatchdogEnabled(false)
	if err != nil {
		log.Warn("cannot read systemd's watchdog settings", zap.Error(err))
	}
	return supervisor{
		watched: timeout > 0, pingEvery: lo.Ternary(timeout > 0, timeout/pingsPerTimeout, longestNap),
		send: func(state string) {
			if _, err := systemd.SdNotify(false, state); err != nil {
				log.Warn("cannot notify systemd", zap.Error(err))
			}
		},
	}
}

func (s *supervisor) ready()    { s.send(systemd.SdNotifyReady) }
func (s *supervisor) stopping() { s.send(systemd.SdNotifyStopping) }

func (s *supervisor) reloading() {
	s.send(systemd.SdNotifyReloading + "\n" + systemd.SdNotifyMonotonicUsec())
}

func (s *supervisor) alive() {
	if s.watched {
		s.send(systemd.SdNotifyWatchdog)
	}
}

// describe sets the line that systemctl status shows.
func (s *supervisor) describe(status page.Status) {
	line := lo.Ternary(status.ReloadError == "", "", "Reload refused, old config running. ") + lo.Ternary(status.Deleting, "", "Report only. ")
	if status.Running.IsZero() {
		line += "Next run " + status.Next.In(status.Now.Location()).Format("Mon 2 Jan 15:04 MST") + "."
	} else {
		line += "Running."
	}
	if status.Last.Summary != "" {
		line += " Last run: " + status.Last.Summary
	}
	if line != s.described {
		s.described = line
		s.send("STATUS=" + line)
	}
}
