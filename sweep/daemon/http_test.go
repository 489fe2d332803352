package daemon

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"sweeper/config"
	"sweeper/sweep/sim"
)

func TestHostNames(t *testing.T) {
	settings := config.Daemon{Listen: "bastion.internal:9464", Hosts: []string{"sweeper.example.com"}}
	for _, host := range []string{"127.0.0.1:9464", "[::1]:9464", "[::1]", "192.0.2.7", "localhost", "LocalHost.:1", "bastion.internal:80", "Sweeper.example.com", ""} {
		assert.True(t, answersTo(settings, host), host)
	}
	for _, host := range []string{"other.example", "localhost.other.example", "127.0.0.1.other.example:9464", "www.sweeper.example.com", ":9464", "."} {
		assert.False(t, answersTo(settings, host), host)
	}
}

func TestServesReadOnlyUnderItsOwnNames(t *testing.T) {
	virtual(t, func(r *rig) {
		r.start(nightly)
		r.pass(0)
		for _, path := range []string{"/", "/metrics", "/healthz"} {
			served := r.request(http.MethodGet, "localhost", path)
			assert.Equal(r, http.StatusOK, served.Code)
			assert.Contains(r, served.Header().Get("Content-Security-Policy"), "default-src 'none'")
			assert.Equal(r, http.StatusMethodNotAllowed, r.request(http.MethodPost, "localhost", path).Code)
			assert.Equal(r, http.StatusMisdirectedRequest, r.request(http.MethodGet, "other.example", path).Code)
		}
		assert.Equal(r, http.StatusNotFound, r.request(http.MethodGet, "localhost", "/other").Code)
		r.reload(nightly + ", hosts: [other.example]")
		r.pass(0)
		assert.Equal(r, http.StatusOK, r.request(http.MethodGet, "other.example", "/").Code)
	})
}

func TestMetricsFollowTheEstate(t *testing.T) {
	virtual(t, func(r *rig) {
		const settings = "observe: 1h, schedule: '@yearly'"
		held := r.east.VPC("tf-acc-held")
		r.east.Add(sim.Instance{In: sim.In(r.east.Subnet(held))})
		var throttled atomic.Bool
		r.world.Before(func(_ context.Context, call sim.Call) error {
			if call.Action == "ec2:DescribeVpcs" && !throttled.Swap(true) {
				return sim.Deny("RequestLimitExceeded")
			}
			return nil
		})
		r.start(settings, twoRegions)
		r.pass(time.Hour)
		assert.Equal(r, 1, r.metric("sweeper_resources", east, `kind="vpc",outcome="blocked"`))
		assert.Positive(r, r.metric("sweeper_oldest_blocked_age_seconds", east))
		assert.Zero(r, r.metric("sweeper_oldest_blocked_age_seconds", west))
		assert.Equal(r, 5, r.metric("sweeper_quota_limit", east, `kind="vpc"`))
		assert.Equal(r, 1, r.metric("sweeper_aws_throttles_total", "ec2:DescribeVpcs"))
		assert.Positive(r, r.metric("sweeper_next_run_timestamp_seconds"))
		assert.Zero(r, r.metric("sweeper_errors", east))
		assert.NotContains(r, r.get("/metrics"), held)

		allow := r.world.Deny("sts:GetCallerIdentity", "ExpiredToken")
		r.pass(time.Hour)
		assert.Equal(r, 1, r.metric("sweeper_errors", `region=""`))
		assert.Equal(r, -1, r.metric("sweeper_resources"), "nothing stale passes for current")
		assert.Zero(r, r.metric("sweeper_deleted_total", east), "a counter outlasts an outage")
		assert.Equal(r, "ok\n", r.get("/healthz"), "a restart would not help")

		allow()
		r.reload(settings)
		r.pass(0)
		assert.NotContains(r, r.get("/metrics"), "us-east-1")
		assert.Equal(r, -1, r.metric("sweeper_errors", `region=""`))
	})
}

// eventually waits in real time, for the tests that need real sockets.
func (r *rig) eventually(condition func() bool) {
	r.Helper()
	require.Eventually(r, condition, time.Minute, 5*time.Millisecond)
}

func TestReloadMovesTheListener(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	answers := func() bool {
		entries := r.logs.FilterMessage("listening").All()
		url, _ := entries[len(entries)-1].ContextMap()["url"].(string)
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url+"/healthz", nil)
		require.NoError(t, err)
		response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
		return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
	}
	r.start("observe: 0s")
	r.eventually(func() bool { return r.logged("started") == 1 })
	r.reload("observe: 0s, listen: '127.0.0.1:0'")
	r.eventually(func() bool { return r.logged("reloaded") == 1 })
	assert.True(t, answers())

	taken := httptest.NewServer(http.NotFoundHandler())
	defer taken.Close()
	r.reload("observe: 0s, listen: '" + taken.Listener.Addr().String() + "'")
	r.eventually(func() bool { return r.logged("reload refused") == 1 })
	assert.True(t, answers())
	assert.ErrorContains(t, Run(t.Context(), r.options), "daemon.listen")
}

func TestSlowWebhookCostsNoSweep(t *testing.T) {
	t.Parallel()
	posts, release := make(chan string, noticeBacklog), make(chan struct{})
	webhook := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		posts <- string(body)
		<-release
	}))
	t.Cleanup(webhook.Close)
	defer close(release)
	r := newRig(t)
	r.west.VPC("tf-acc-1")
	r.start(nightly+", schedule: '@every 1s'", "notify: {webhook: '"+webhook.URL+"/secret'}")
	r.eventually(func() bool { return len(posts) > 0 })
	assert.Contains(t, <-posts, "Deleted 1 VPC")
	second := r.west.VPC("tf-acc-2")
	r.eventually(func() bool { return r.west.Gone(second) })
}
