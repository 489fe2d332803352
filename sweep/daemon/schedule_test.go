package daemon

import (
	"context"
	"net/http"
	"runtime"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/robfig/cron/v3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/zap"

	"sweeper/sweep/page"
	"sweeper/sweep/resource"
	"sweeper/sweep/sim"
	"sweeper/sweep/state"
)

const (
	nightly    = "observe: 0s, delete: true"
	twoRegions = "regions: [us-west-2, us-east-1]"
)

func TestReportsOnlyByDefault(t *testing.T) {
	virtual(t, func(r *rig) {
		r.west.VPC("tf-acc-1")
		r.west.SetQuota(vpcQuota, 2)
		r.start("observe: 2h, sweep_above: 80%")
		r.pass(0)
		assert.Zero(r, r.metric("sweeper_last_success_timestamp_seconds"), "an observation is not a run")
		r.pass(3 * time.Hour)
		assert.Empty(r, r.world.Writes())
		assert.Equal(r, 1, r.logged("report only"))
		assert.Equal(r, 1, r.runs(modePlan, "success"))
		assert.Positive(r, r.metric("sweeper_last_success_timestamp_seconds"))
		assert.Zero(r, r.metric("sweeper_delete_enabled"))
		assert.Equal(r, 1, r.metric("sweeper_resources", west, `kind="vpc",outcome="planned"`))
	})
}

func TestObservationsAgeWhatTheScheduleDeletes(t *testing.T) {
	virtual(t, func(r *rig) {
		vpc := r.west.VPC("tf-acc-1")
		r.start("observe: 2h, delete: true, timezone: America/Sao_Paulo", "min_age: 2h")
		r.pass(4 * time.Hour)
		assert.False(r, r.west.Aimed(vpc), "it is not yet 03:00 in that zone")
		r.pass(time.Hour)
		assert.True(r, r.west.Gone(vpc))
		assert.Equal(r, 1, r.metric("sweeper_deleted_total", west, `kind="vpc"`))
		assert.Equal(r, 1, r.metric("sweeper_aws_calls_total", "ec2:DeleteVpc"))
		assert.Contains(r, r.get("/"), "Deleted 1 VPC.")
		assert.Contains(r, r.get("/"), "1 in 30 days")
	})
}

func TestLongDrain(t *testing.T) {
	virtual(t, func(r *rig) {
		vpc := draining(r.west, 54*time.Minute)
		r.start(`schedule: "10,30 0 * * *", observe: 15m, delete: true`)
		r.pass(45 * time.Minute)
		assert.Equal(r, 3, r.runs(modeObserve, "success"), "observations go on")
		assert.Equal(r, 1, r.logged("pass started"), "sweeps never overlap")
		assert.Equal(r, 1, r.logged("skipping"))
		assert.Contains(r, r.get("/"), "under way")
		r.pass(10 * time.Minute)
		assert.True(r, r.west.Gone(vpc))
		assert.Equal(r, 1, r.runs(modeSweep, "success"))
		assert.Zero(r, r.logged("stuck"))
	})
}

func TestMissedRunsAreMadeUpOnce(t *testing.T) {
	virtual(t, func(r *rig) {
		restart := func(down time.Duration, settings string) int {
			time.Sleep(down)
			r.start(settings)
			defer r.stop()
			r.pass(time.Minute)
			return r.runs(modeSweep, "success")
		}
		assert.Zero(r, restart(12*time.Hour, nightly), "a first start has missed nothing")
		assert.Equal(r, 1, restart(72*time.Hour, nightly))
		assert.Zero(r, restart(time.Hour, nightly))
		assert.Positive(r, r.metric("sweeper_last_success_timestamp_seconds"), "it outlives the process")
		assert.Zero(r, restart(72*time.Hour, nightly+`, schedule: "0 4 * * *"`), "nor has a new schedule")
	})
}

func TestShardsKeepTheirOwnRecords(t *testing.T) {
	names := map[string]bool{}
	for index := range 3 {
		d := newDaemon(Options{})
		d.Selection.Shard.Index, d.Selection.Shard.Count = index, index+1
		names[d.recordName()] = true
	}
	assert.Len(t, names, 3)
}

func TestClockSetBack(t *testing.T) {
	now := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	table := timetable{schedule: cron.Every(time.Hour), run: now.AddDate(5, 0, 0)}
	assert.False(t, table.runDue(now))
	assert.True(t, table.runDue(now.Add(time.Hour)))
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(request *http.Request) (*http.Response, error) { return f(request) }

func TestPanicCostsOnePass(t *testing.T) {
	virtual(t, func(r *rig) {
		r.world.Organize(account)
		r.world.AddMember(sim.Member{ID: "444455556666"})
		vpc := r.world.Region("444455556666", "us-west-2").VPC("tf-acc-1")
		var panicked atomic.Bool
		r.transport = roundTripper(func(request *http.Request) (*http.Response, error) {
			if request.Header.Get("X-Amz-Target") != "" && !panicked.Swap(true) {
				panic("a bug")
			}
			return r.world.RoundTrip(request)
		})
		r.start(nightly+", schedule: '@every 1h'", "accounts: []", "organization: {units: ["+sim.RootUnit+"], role: Sweeper}")
		r.pass(time.Hour)
		assert.Equal(r, 1, r.logged("panicked"))
		assert.Equal(r, 1, r.runs(modeSweep, "failure"))
		assert.Zero(r, r.metric("sweeper_last_success_timestamp_seconds"))
		r.pass(time.Hour)
		assert.True(r, r.world.Region("444455556666", "us-west-2").Gone(vpc))
	})
}

func TestSweepAbove(t *testing.T) {
	const settings = "observe: 15m, delete: true, sweep_above: 80%"
	t.Run("only the full region", func(t *testing.T) {
		virtual(t, func(r *rig) {
			full, roomy := r.west.VPC("tf-acc-1"), r.east.VPC("tf-acc-2")
			r.west.SetQuota(vpcQuota, 2)
			r.start(settings, twoRegions)
			r.pass(0)
			assert.True(r, r.west.Gone(full))
			assert.False(r, r.east.Aimed(roomy))
			assert.Equal(r, 1, r.runs(modeQuota, "success"))
			assert.Equal(r, 1, r.metric("sweeper_quota_used", west, `kind="vpc"`))
			assert.Equal(r, 2, r.metric("sweeper_quota_used", east, `kind="vpc"`), "the other region stays on the board")
			assert.Zero(r, r.metric("sweeper_last_run_timestamp_seconds"))
		})
	})
	t.Run("not when nothing is planned", func(t *testing.T) {
		virtual(t, func(r *rig) {
			r.west.VPC("tf-acc-young")
			r.west.SetQuota(vpcQuota, 2)
			r.start(settings, "min_age: 2h")
			r.pass(0)
			assert.Zero(r, r.logged("pass started"))
		})
	})
	t.Run("not on an assumed limit", func(t *testing.T) {
		virtual(t, func(r *rig) {
			for range 6 {
				r.west.VPC("tf-acc-1")
			}
			r.world.Deny("servicequotas:GetServiceQuota", "AccessDeniedException")
			r.start(settings)
			r.pass(0)
			assert.Empty(r, r.world.Writes())
			assert.Equal(r, 1, r.runs(modeObserve, "success"))
			assert.Equal(r, -1, r.metric("sweeper_quota_limit"))
			assert.Contains(r, r.get("/"), "7 / 5*")
		})
	})
	t.Run("beside a drain, but never in its region", func(t *testing.T) {
		virtual(t, func(r *rig) {
			draining(r.west, 20*time.Minute)
			r.west.SetQuota(vpcQuota, 2)
			r.east.SetQuota(vpcQuota, 2)
			r.start(settings+`, schedule: "1 0 * * *"`, twoRegions)
			r.pass(2 * time.Minute)
			busy, free := r.west.VPC("tf-acc-1"), r.east.VPC("tf-acc-2")
			r.pass(15 * time.Minute)
			assert.True(r, r.east.Gone(free))
			assert.False(r, r.west.Aimed(busy))
			assert.Zero(r, r.runs(modeQuota, "failure"))
		})
	})
	t.Run("the schedule waits for it", func(t *testing.T) {
		virtual(t, func(r *rig) {
			r.west.VPC("tf-acc-1")
			draining(r.west, 2*time.Minute)
			r.west.SetQuota(vpcQuota, 3)
			r.start(settings + `, schedule: "1 0 * * *"`)
			r.pass(3 * time.Minute)
			assert.Equal(r, 1, r.runs(modeQuota, "success"))
			assert.Equal(r, 1, r.runs(modeSweep, "success"))
		})
	})
}

func TestHistoryIsPrunedDaily(t *testing.T) {
	virtual(t, func(r *rig) {
		r.start("observe: 0s, schedule: '@yearly'", "history_retention: 1d")
		r.pass(0)
		engine, err := r.options.Load(r.Context())
		require.NoError(r, err)
		deleted := func(store *state.Store) int {
			activity, err := page.ReadActivity(r.Context(), store, time.Now())
			require.NoError(r, err)
			return activity.Rules["tests"]
		}
		require.NoError(r, engine.Store.Record(r.Context(), resource.Event{
			Phase: resource.Succeeded, Op: resource.Delete, Rule: "tests", Resource: &resource.Resource{Key: resource.Key{Ref: resource.Ref{Kind: resource.VPC, ID: "vpc-1"}}},
		}))
		assert.Equal(r, 1, deleted(engine.Store))
		r.pass(49 * time.Hour)
		assert.Zero(r, deleted(engine.Store))
	})
}

// It is not parallel, since it measures the whole process.
func TestAThousandPassesLeaveNothingBehind(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t)
		r.options.Log = zap.NewNop()
		r.world.Before(func(context.Context, sim.Call) error {
			r.world.ResetCalls()
			return nil
		})
		measure := func(tenths int) (goroutines, heap int) {
			for range tenths {
				r.west.VPC("tf-acc-1")
				time.Sleep(soakPasses / 10 * time.Minute)
			}
			r.pass(0)
			r.heard()
			runtime.GC()
			runtime.GC() // The second empties the pools.
			var memory runtime.MemStats
			runtime.ReadMemStats(&memory)
			return runtime.NumGoroutine(), int(memory.HeapAlloc) //nolint:gosec // A heap fits in an int.
		}
		r.start("schedule: '@every 10m', observe: 1m, delete: true")
		goroutines, heap := measure(1)
		laterGoroutines, laterHeap := measure(9)
		t.Logf("goroutines: %d, then %d; heap: %d KiB, then %d KiB", goroutines, laterGoroutines, heap>>10, laterHeap>>10)
		assert.GreaterOrEqual(t, r.runs(modeObserve, "success")+r.runs(modeSweep, "success"), soakPasses)
		assert.Equal(t, 10, r.metric("sweeper_deleted_total", `kind="vpc"`))
		assert.LessOrEqual(t, laterGoroutines, goroutines)
		assert.Less(t, laterHeap-heap, 256<<10)
	})
}
