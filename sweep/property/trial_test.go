package property

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/samber/lo"
	"github.com/stretchr/testify/require"

	"sweeper/config"
	"sweeper/sweep"
	"sweeper/sweep/cloud"
	"sweeper/sweep/plan"
	"sweeper/sweep/sim"
)

// callLimit is far more calls than any run on these accounts needs. Virtual time alone would never end a loop.
const callLimit = 10_000

// trial is a scenario brought to life, inside a synctest bubble.
type trial struct {
	scenario
	t              *testing.T
	world          *sim.World
	region         *sim.Region
	transport      http.RoundTripper
	state          string
	bold, cautious *oracle
	// may and must bound what a sweep deletes, as of the start of the trial.
	may, must *reading

	mu     sync.Mutex
	faults *[]string
}

// begin builds the account and lives through the earlier scan, if there is one.
func begin(t *testing.T, s scenario, faults *[]string) *trial {
	world := sim.New(sim.Options{
		Seed: uint64(s.Dice[0]), ReadLatency: 40 * time.Millisecond, WriteLatency: 100 * time.Millisecond,
		DeleteDelay: 3 * time.Second, DrainDelay: lo.Ternary(s.Dice[0]%3 == 0, drainTime, 5*time.Second),
	})
	tr := &trial{
		scenario: s, t: t, world: world, region: world.Region(account, region), transport: world, state: t.TempDir(), faults: faults,
		bold: &oracle{policy: s.Policy, bold: true}, cautious: &oracle{policy: s.Policy},
	}
	for _, it := range s.Items {
		if it.Presence != arrivesAfter {
			it.addTo(tr.region)
		}
	}
	if s.Scanned {
		tr.consult(true)
		tr.run(t.Context(), sweep.Request{})
		time.Sleep(scanGap)
	}
	for _, it := range s.Items {
		switch it.Presence {
		case arrivesAfter:
			it.addTo(tr.region, sim.Aged(time.Minute))
		case leavesAfter:
			tr.region.Remove(it.Key)
		}
	}
	tr.consult(!s.Policy.Named.given())
	world.Before(tr.judgeOrder)
	return tr
}

func (tr *trial) consult(byRules bool) {
	now := gather(tr.region.Resources())
	tr.may, tr.must = tr.bold.read(now, byRules), tr.cautious.read(now, byRules)
}

func (tr *trial) fault(format string, args ...any) {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	*tr.faults = append(*tr.faults, fmt.Sprintf(format, args...))
}

func (tr *trial) request(deleting bool) sweep.Request {
	return sweep.Request{Named: plan.Named(tr.Policy.Named), Delete: deleting}
}

func (tr *trial) plan() *sweep.Result { return tr.run(tr.t.Context(), tr.request(false)) }

func (tr *trial) sweep() *sweep.Result { return tr.run(tr.t.Context(), tr.request(true)) }

// run makes one pass with a new engine, as a new process would. The world then logs only its calls.
func (tr *trial) run(ctx context.Context, request sweep.Request) *sweep.Result {
	tr.world.ResetCalls()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var calls atomic.Int64
	defer tr.world.Before(func(context.Context, sim.Call) error {
		if calls.Add(1) == callLimit {
			tr.fault("the run does not end")
			stop()
		}
		return nil
	})()
	engine := newEngine(tr.t, tr.transport, fmt.Sprintf("accounts: [{id: %q}]\nstate: %q\n%s", account, tr.state, tr.Policy.yaml()))
	result := engine.Run(ctx, request)

	allowed := sweep.Actions(lo.Ternary(request.Named.IsEmpty(), engine.Config, config.Default()), !request.Delete)
	for _, call := range lo.UniqBy(tr.world.Calls(), func(c sim.Call) string { return c.Action }) {
		if !slices.Contains(allowed, call.Action) || call.Write && !request.Delete {
			tr.fault("outside the IAM policy: %s", call.Action)
		}
	}
	return result
}

// newEngine reaches nothing but the transport, with the simulator's fake key.
func newEngine(t *testing.T, transport http.RoundTripper, yaml string) *sweep.Engine {
	yaml = fmt.Sprintf("regions: [%s]\nwait: %s\n%s", region, waitLimit, yaml)
	cfg, err := config.Parse(filepath.Join(os.TempDir(), "sweeper.yaml"), []byte(yaml), sweep.Vocabulary())
	require.NoError(t, err)
	engine, err := sweep.NewEngine(t.Context(), cfg, cloud.Options{
		Simulation: &cloud.Simulation{Transport: transport, AccessKey: sim.AccessKey(account), Region: region},
	})
	require.NoError(t, err)
	return engine
}
