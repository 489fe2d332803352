package daemon

import (
	"context"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"sweeper/sweep"
	"sweeper/sweep/sim"
)

const everyFiveMinutes = nightly + ", schedule: '@every 5m'"

func TestBadConfigAtStart(t *testing.T) {
	virtual(t, func(r *rig) {
		r.configure("shedule: '@daily'")
		assert.ErrorContains(r, Run(r.Context(), r.options), "shedule")
	})
}

func TestRefusedReloadKeepsTheOldConfig(t *testing.T) {
	virtual(t, func(r *rig) {
		vpc := r.west.VPC("tf-acc-1")
		r.start(everyFiveMinutes)
		r.pass(0)
		r.reload("delete: perhaps")
		r.pass(5 * time.Minute)
		assert.True(r, r.west.Gone(vpc))
		assert.Equal(r, 1, r.logged("reload refused"))
		assert.Zero(r, r.metric("sweeper_config_last_reload_successful"))
		assert.Contains(r, r.get("/"), "perhaps")

		r.reload("observe: 0s")
		r.pass(0)
		assert.Equal(r, 1, r.metric("sweeper_config_last_reload_successful"))
		assert.Zero(r, r.metric("sweeper_delete_enabled"))
	})
}

func TestReloadProtectsWhatIsDraining(t *testing.T) {
	virtual(t, func(r *rig) {
		kept, swept := draining(r.west, 7*time.Minute), draining(r.west, 7*time.Minute)
		r.start(everyFiveMinutes)
		r.pass(5 * time.Minute)
		r.reload(everyFiveMinutes, "protect: [{id: "+kept+"}]")
		r.pass(3 * time.Minute)
		assert.False(r, r.west.Aimed(kept))
		assert.True(r, r.west.Gone(swept), "the run starts again under the new config")
		assert.Zero(r, r.runs(modeSweep, "failure"))
	})
}

func TestStoppedSweepResumesAtStart(t *testing.T) {
	virtual(t, func(r *rig) {
		vpc := draining(r.west, 6*time.Minute)
		r.start(everyFiveMinutes)
		r.pass(5 * time.Minute)
		r.stop()
		assert.Zero(r, r.logged("without waiting"))
		assert.Contains(r, r.heard(), "STOPPING=1")
		r.pass(time.Minute)
		assert.Empty(r, r.world.Writes())
		r.start(everyFiveMinutes)
		r.pass(0)
		assert.True(r, r.west.Gone(vpc))
	})
}

func TestStuckPass(t *testing.T) {
	virtual(t, func(r *rig) {
		r.west.VPC("tf-acc-1")
		release := make(chan struct{})
		defer close(release)
		r.world.Before(func(_ context.Context, call sim.Call) error {
			if call.Write {
				<-release
			}
			return nil
		})
		r.start("schedule: '@every 1m', observe: 5m, delete: true")
		r.pass(5 * time.Minute)
		assert.Contains(r, r.heard(), "WATCHDOG=1")
		assert.Equal(r, "ok\n", r.get("/healthz"))
		r.pass(10 * time.Minute)
		r.heard()
		r.pass(5 * time.Minute)
		assert.NotContains(r, r.heard(), "WATCHDOG=1", "lively observations must not hide it")
		assert.Equal(r, http.StatusServiceUnavailable, r.request(http.MethodGet, "localhost", "/healthz").Code)
		r.stop()
		assert.Equal(r, 1, r.logged("without waiting"))
		r.Cleanup(func() { r.pass(0) })
	})
}

func TestStuckLoop(t *testing.T) {
	virtual(t, func(r *rig) {
		release, load := make(chan struct{}), r.options.Load
		defer close(release)
		r.options.Load = func(ctx context.Context) (*sweep.Engine, error) {
			if r.daemon.engine != nil {
				<-release
			}
			return load(ctx)
		}
		r.start(nightly)
		r.hangups <- syscall.SIGHUP
		r.pass(0)
		r.heard()
		r.pass(longestSilence)
		assert.Empty(r, r.heard())
		assert.Contains(r, r.get("/healthz"), "stuck")
		r.stop()
		r.Cleanup(func() { r.pass(0) })
	})
}

func TestSpeaksToSystemd(t *testing.T) {
	// A socket's path must be short.
	folder, err := os.MkdirTemp("", "notify") //nolint:usetesting // See above.
	require.NoError(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(folder) })
	socket, err := net.ListenUnixgram("unixgram", &net.UnixAddr{Name: filepath.Join(folder, "socket")})
	require.NoError(t, err)
	t.Cleanup(func() { _ = socket.Close() })
	t.Setenv("NOTIFY_SOCKET", socket.LocalAddr().String())
	t.Setenv("WATCHDOG_USEC", "60000000")
	await := func(prefix string) string {
		for buffer := make([]byte, 4096); ; {
			require.NoError(t, socket.SetReadDeadline(time.Now().Add(time.Minute)))
			n, err := socket.Read(buffer)
			require.NoError(t, err, prefix)
			if message := string(buffer[:n]); strings.HasPrefix(message, prefix) {
				return message
			}
		}
	}

	r := newRig(t)
	r.configure("observe: 0s")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	stopped := make(chan error, 1)
	go func() { stopped <- Run(ctx, r.options) }()
	await("READY=1")
	await("STATUS=Report only. Next run")
	await("WATCHDOG=1")
	r.hangups <- syscall.SIGHUP
	assert.Regexp(t, `\nMONOTONIC_USEC=\d+`, await("RELOADING=1"))
	await("READY=1")
	cancel()
	await("STOPPING=1")
	require.NoError(t, <-stopped)
}
