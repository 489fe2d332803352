package daemon

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"sweeper/config"
	"sweeper/sweep"
	"sweeper/sweep/cloud"
	"sweeper/sweep/sim"
)

const (
	account  = "111122223333"
	vpcQuota = "L-F678F1CE"
	// west and east are the labels of the two regions.
	west = `account="111122223333",region="us-west-2"`
	east = `account="111122223333",region="us-east-1"`
)

// rig runs a daemon against a simulated AWS. In a bubble, the clock starts at midnight UTC.
type rig struct {
	*testing.T
	world      *sim.World
	west, east *sim.Region
	// transport is the world, unless a test puts something in front of it.
	transport http.RoundTripper
	path      string
	logs      *observer.ObservedLogs
	options   Options
	hangups   chan os.Signal
	daemon    *daemon
	stop      func()

	mu   sync.Mutex
	told []string
}

func newRig(t *testing.T) *rig {
	t.Helper()
	core, logs := observer.New(zap.InfoLevel)
	r := &rig{T: t, world: sim.New(sim.Options{}), path: filepath.Join(t.TempDir(), "sweeper.yaml"), logs: logs, hangups: make(chan os.Signal)}
	r.west, r.east, r.transport = r.world.Region(account, "us-west-2"), r.world.Region(account, "us-east-1"), r.world
	r.options = Options{Log: zap.New(core), Reload: r.hangups, Version: "test", Load: func(ctx context.Context) (*sweep.Engine, error) {
		cfg, err := config.Load(r.path, sweep.Vocabulary())
		if err != nil {
			return nil, err
		}
		return sweep.NewEngine(ctx, cfg, cloud.Options{Simulation: &cloud.Simulation{Transport: r.transport, AccessKey: sim.AccessKey(account), Region: "us-west-2"}})
	}}
	return r
}

// virtual runs a test in virtual time, and fails it if the daemon leaves a goroutine behind.
func virtual(t *testing.T, test func(*rig)) {
	t.Helper()
	t.Parallel()
	synctest.Test(t, func(t *testing.T) { test(newRig(t)) })
}

// configure writes the config. Each extra line replaces the default for its key.
func (r *rig) configure(daemon string, extra ...string) {
	if !strings.Contains(daemon, "listen:") {
		daemon += ", listen: off"
	}
	lines := slices.Concat(extra, []string{"daemon: {" + daemon + "}"})
	for _, line := range []string{
		"accounts: [{id: " + account + "}]", "regions: [us-west-2]", "min_age: 0s", "state: state",
		"rules: [{name: tests, kinds: [vpc], match: {name: tf-acc-*}}]",
	} {
		key, _, _ := strings.Cut(line, " ")
		if !slices.ContainsFunc(extra, func(given string) bool { return strings.HasPrefix(given, key) }) {
			lines = append(lines, line)
		}
	}
	require.NoError(r, os.WriteFile(r.path, []byte(strings.Join(lines, "\n")), 0o600))
}

func (r *rig) start(daemon string, extra ...string) {
	r.configure(daemon, extra...)
	r.daemon = newDaemon(r.options)
	r.daemon.systemd = supervisor{watched: true, pingEvery: longestNap, send: func(state string) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.told = append(r.told, state)
	}}
	ctx, cancel := context.WithCancel(context.Background())
	stopped := make(chan error, 1)
	go func() { stopped <- r.daemon.run(ctx) }()
	r.stop = sync.OnceFunc(func() {
		cancel()
		require.NoError(r, <-stopped)
	})
	r.Cleanup(r.stop)
}

func (r *rig) reload(daemon string, extra ...string) {
	r.configure(daemon, extra...)
	r.hangups <- syscall.SIGHUP
}

// pass lets virtual time go by, and a little more for the work that then falls due.
func (r *rig) pass(d time.Duration) {
	time.Sleep(d + 20*time.Second)
	synctest.Wait()
}

func (r *rig) request(method, host, path string) *httptest.ResponseRecorder {
	response, request := httptest.NewRecorder(), httptest.NewRequestWithContext(r.Context(), method, path, nil)
	request.Host = host
	r.daemon.server.handler.ServeHTTP(response, request)
	return response
}

func (r *rig) get(path string) string {
	return r.request(http.MethodGet, "localhost", path).Body.String()
}

// metric returns the value of the series with this name and these labels, or -1 if there is none.
func (r *rig) metric(name string, labels ...string) int {
	for line := range strings.Lines(r.get("/metrics")) {
		series, value, _ := strings.Cut(strings.TrimSpace(line), " ")
		lacks := func(label string) bool { return !strings.Contains(series, label) }
		if found, _, _ := strings.Cut(series, "{"); found == name && !slices.ContainsFunc(strings.Split(strings.Join(labels, ","), ","), lacks) {
			parsed, err := strconv.ParseFloat(value, 64)
			require.NoError(r, err)
			return int(parsed)
		}
	}
	return -1
}

func (r *rig) runs(m mode, result string) int {
	return r.metric("sweeper_runs_total", fmt.Sprintf("mode=%q,result=%q", m, result))
}

func (r *rig) logged(snippet string) int { return r.logs.FilterMessageSnippet(snippet).Len() }

// heard returns what systemd was told since it was last asked.
func (r *rig) heard() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	told := r.told
	r.told = nil
	return told
}

// draining adds a matched VPC that cannot go until Lambda releases an ENI.
func draining(region *sim.Region, d time.Duration) string {
	vpc := region.VPC("tf-acc-draining")
	eni := sim.LambdaInterface("gone", region.Subnet(vpc), region.Group(vpc, "function"))
	eni.DrainsIn = d
	region.Add(eni)
	return vpc
}
