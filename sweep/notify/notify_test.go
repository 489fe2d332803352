package notify_test

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"sweeper/config"
	"sweeper/sweep"
	"sweeper/sweep/cloud"
	"sweeper/sweep/notify"
	"sweeper/sweep/plan"
	"sweeper/sweep/sim"
	"sweeper/sweep/state"
)

const (
	account  = "111122223333"
	vpcQuota = "L-F678F1CE"
	overADay = 25 * time.Hour
	settings = `{accounts: [{id: 111122223333}], regions: [us-west-2], min_age: 0s, state: state,
  rules: [{name: tests, kinds: [vpc, subnet], match: {name: tf-acc-*}}]}`
)

var (
	observing = sweep.Request{Quotas: true}
	sweeping  = sweep.Request{Quotas: true, Delete: true}
)

// rig runs the engine in virtual time, against a webhook that is outside the bubble.
type rig struct {
	*testing.T
	world  *sim.World
	west   *sim.Region
	engine *sweep.Engine
	status atomic.Int32
	texts  chan string
}

func virtual(t *testing.T, test func(*rig)) {
	t.Helper()
	t.Parallel()
	r := &rig{texts: make(chan string, 10)}
	r.status.Store(http.StatusOK)
	webhook := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		var body struct{ Text string }
		assert.NoError(t, json.NewDecoder(request.Body).Decode(&body))
		if r.status.Load() == http.StatusOK {
			r.texts <- body.Text
		}
		w.Header().Set("Connection", "close")
		w.Header().Set("Location", "/moved")
		w.WriteHeader(int(r.status.Load()))
	}))
	defer webhook.Close()
	synctest.Test(t, func(t *testing.T) {
		cfg, err := config.Parse(filepath.Join(t.TempDir(), "sweeper.yaml"), []byte(settings), sweep.Vocabulary())
		require.NoError(t, err)
		cfg.Notify.Webhook = webhook.URL + "/secret"
		r.T, r.world = t, sim.New(sim.Options{})
		r.west = r.world.Region(account, "us-west-2")
		r.engine, err = sweep.NewEngine(t.Context(), cfg, cloud.Options{Simulation: &cloud.Simulation{Transport: r.world, AccessKey: sim.AccessKey(account), Region: "us-west-2"}})
		require.NoError(t, err)
		test(r)
	})
}

func (r *rig) send(result *sweep.Result) error {
	return notify.Send(r.Context(), r.engine.Config, r.engine.Store, result)
}

// after waits, makes a pass, and returns what was told of it.
func (r *rig) after(d time.Duration, request sweep.Request) string {
	r.Helper()
	time.Sleep(d + time.Second)
	require.NoError(r, r.send(r.engine.Run(r.Context(), request)))
	if len(r.texts) == 0 {
		return ""
	}
	return <-r.texts
}

func (r *rig) block(name string) (vpc, subnet, instance string) {
	vpc = r.west.VPC(name)
	subnet = r.west.Subnet(vpc, sim.Named("tf-acc-subnet"))
	return vpc, subnet, r.west.Add(sim.Instance{In: sim.In(subnet)})
}

func TestDeletionsAreToldEachTime(t *testing.T) {
	virtual(t, func(r *rig) {
		for range 2 {
			r.west.VPC("tf-acc-1")
			assert.Empty(r, r.after(0, observing))
			assert.Contains(r, r.after(0, sweeping), "111122223333 us-west-2: 1 VPC")
		}
		assert.Empty(r, r.after(0, sweeping))
	})
}

func TestFailuresAreToldOnce(t *testing.T) {
	for _, action := range []string{"ec2:DeleteVpc", "ec2:DescribeVpcs", "sts:GetCallerIdentity"} {
		t.Run(action, func(t *testing.T) {
			virtual(t, func(r *rig) {
				r.west.VPC("tf-acc-1")
				allow := r.world.Deny(action, "UnauthorizedOperation")
				assert.Empty(r, r.after(0, observing))
				assert.Contains(r, r.after(0, sweeping), action)
				assert.Empty(r, r.after(0, observing))
				assert.Empty(r, r.after(0, sweeping))
				allow()
				assert.Contains(r, r.after(0, sweeping), "Deleted 1 VPC")
				r.west.VPC("tf-acc-2")
				r.world.Deny(action, "UnauthorizedOperation")
				assert.Contains(r, r.after(0, sweeping), action)
			})
		})
	}
}

func TestLongBlockIsToldOnceUntilItClears(t *testing.T) {
	virtual(t, func(r *rig) {
		vpc, subnet, instance := r.block("tf-acc-1")
		assert.Empty(r, r.after(0, observing))
		text := r.after(overADay, observing)
		assert.Contains(r, text, instance)
		assert.Equal(r, 1, strings.Count(text, "us-west-2"), "the VPC speaks for its subnet")

		// None of these could have seen the block.
		r.engine.Config.Accounts[0].Regions = []string{"us-east-1"}
		assert.Empty(r, r.after(0, observing))
		r.engine.Config.Accounts[0].Regions = []string{"us-west-2"}
		r.after(0, sweep.Request{Named: plan.Named{IDs: []string{r.west.VPC("other")}}})
		allow := r.world.Deny("ec2:DescribeVpcs", "UnauthorizedOperation")
		r.after(0, sweep.Request{})
		allow()
		assert.Empty(r, r.after(overADay, observing))

		r.west.Set(vpc, sim.Named("adopted"))
		r.west.Set(subnet, sim.Named("adopted"))
		assert.Empty(r, r.after(0, observing))
		r.west.Set(vpc, sim.Named("tf-acc-1"))
		assert.Empty(r, r.after(0, observing))
		assert.Contains(r, r.after(overADay, observing), vpc)
	})
}

func TestQuotaThatStaysFull(t *testing.T) {
	virtual(t, func(r *rig) {
		r.west.SetQuota(vpcQuota, 2)
		vpc := r.west.VPC("other")
		assert.Empty(r, r.after(0, observing), "a test run may fill it for a while")
		assert.Contains(r, r.after(time.Hour, observing), "2 of 2 VPCs")
		assert.Empty(r, r.after(0, sweep.Request{}), "a pass that measures nothing clears nothing")
		assert.Empty(r, r.after(time.Hour, sweeping))
		r.west.Remove(vpc)
		assert.Empty(r, r.after(0, observing))
		r.west.VPC("other")
		assert.Contains(r, r.after(0, sweeping), "2 of 2 VPCs", "a sweep that frees nothing tells at once")
	})
}

func TestAssumedLimitIsNotTold(t *testing.T) {
	virtual(t, func(r *rig) {
		for range 6 {
			r.west.VPC("other")
		}
		r.world.Deny("servicequotas:GetServiceQuota", "AccessDeniedException")
		assert.Empty(r, r.after(0, sweeping))
	})
}

func TestUndeliveredCauseIsToldLater(t *testing.T) {
	virtual(t, func(r *rig) {
		r.west.SetQuota(vpcQuota, 1)
		result := r.engine.Run(r.Context(), sweeping)
		for _, status := range []int32{http.StatusNotFound, http.StatusFound, http.StatusInternalServerError} {
			r.status.Store(status)
			err := r.send(result)
			require.ErrorContains(r, err, http.StatusText(int(status)))
			assert.NotRegexp(r, "secret|127.0.0.1", err.Error())
		}
		r.status.Store(http.StatusOK)
		assert.Contains(r, r.after(0, sweeping), "1 of 1 VPC")
	})
}

func TestTextFromAWSStaysText(t *testing.T) {
	virtual(t, func(r *rig) {
		for range 10 {
			r.block("tf-acc-```<!channel> @here <https://example.com|link> &lt;\n\x1b[2J")
		}
		r.west.SetQuota(vpcQuota, 100)
		r.after(0, observing)
		text := r.after(overADay, observing)
		assert.Contains(r, text, "&lt;!channel&gt;")
		assert.Contains(r, text, "&amp;lt;")
		assert.NotRegexp(r, "[<>\x1b]|@here", text)
		assert.Equal(r, 2, strings.Count(text, "```"))
		assert.Contains(r, text, "and 2 more")
	})
}

func TestBrokenStore(t *testing.T) {
	virtual(t, func(r *rig) {
		r.block("tf-acc-1")
		r.after(0, observing)
		time.Sleep(overADay)
		observed := r.engine.Run(r.Context(), observing)
		require.NoError(r, os.RemoveAll(r.engine.Config.State))
		require.NoError(r, os.WriteFile(r.engine.Config.State, nil, 0o600))
		require.Error(r, r.send(observed))
		assert.Empty(r, r.texts, "every observation would repeat it")
		require.Error(r, r.send(r.engine.Run(r.Context(), sweeping)))
		assert.Len(r, r.texts, 1)
	})
}

func TestDeadWebhook(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	silent := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) {
		_, _ = io.Copy(io.Discard, request.Body)
		cancel()
		<-request.Context().Done()
	}))
	defer silent.Close()
	rude := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	defer rude.Close()

	cfg, store := config.Default(), state.OpenFolder(t.TempDir())
	failed := &sweep.Result{Deleting: true, Errors: []sweep.Fault{{Message: "denied"}}}
	require.NoError(t, notify.Send(ctx, cfg, nil, failed), "without a webhook, not even the store is touched")
	for _, webhook := range []*httptest.Server{rude, silent} {
		cfg.Notify.Webhook = webhook.URL + "/secret"
		err := notify.Send(ctx, cfg, store, failed)
		require.ErrorContains(t, err, "not delivered")
		assert.NotRegexp(t, "secret|127.0.0.1", err.Error())
	}
}
