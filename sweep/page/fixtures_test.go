package page_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"sweeper/config"
	"sweeper/sweep"
	"sweeper/sweep/cloud"
	"sweeper/sweep/page"
	"sweeper/sweep/resource"
	"sweeper/sweep/sim"
)

const (
	markup   = `tf-acc-<script>document.title="run"</script><img src=x>"'` + "\x1b[2J\u202e"
	settings = `{accounts: [{id: 111122223333, name: acceptance}], regions: [us-west-2], min_age: 0s, state: state, protect: [{tags: {keep: "*"}}],
  rules: [{name: acceptance-tests, kinds: [vpc, cloudformation-stack], match: {name: tf-acc-*}},
          {name: kubernetes-enis, kinds: [network-interface], match: {description: aws-K8S-*}}]}`
)

var now = time.Date(2030, 3, 14, 9, 30, 0, 0, time.UTC)

// demo sweeps the demo account with the real engine, after prepare has changed it.
func demo(t *testing.T, prepare func(*sim.Region)) (result *sweep.Result, activity page.Activity) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		cfg, err := config.Parse(filepath.Join(t.TempDir(), "sweeper.yaml"), []byte(settings), sweep.Vocabulary())
		require.NoError(t, err)
		world := sim.Demo()
		prepare(world.Region(sim.DemoAccount, sim.DemoRegion))
		engine, err := sweep.NewEngine(t.Context(), cfg, cloud.Options{Simulation: &cloud.Simulation{Transport: world, AccessKey: sim.AccessKey(sim.DemoAccount), Region: sim.DemoRegion}})
		require.NoError(t, err)
		result = engine.Run(t.Context(), sweep.Request{Delete: true, Quotas: true})
		activity, err = page.ReadActivity(t.Context(), engine.Store, time.Now())
		require.NoError(t, err)
	})
	return result, activity
}

// estate makes up a plan with 30 rows in each region.
func estate(accounts, regions int) (*sweep.Result, page.Activity) {
	random := rand.New(rand.NewPCG(1, 2)) //nolint:gosec // The fixture must be the same each time.
	rules := []string{"acceptance-tests", "lambda-enis", "cluster-leftovers", "nightly-load-tests-of-the-payments-platform"}
	outcomes := []resource.Outcome{resource.Planned, resource.Planned, resource.Young, resource.Young, resource.Blocked, resource.Draining, resource.Protected}
	reasons := map[resource.Outcome]string{
		resource.Planned: "nothing that stays uses it", resource.Young: "it has been seen idle for under min_age 2h", resource.Protected: "protect matches its tag keep",
		resource.Blocked: "instance i-0def4567890abcdef (load-test) runs in subnet-0123456789abcdef0", resource.Draining: "Lambda has yet to release eni-0123456789abcdef0",
	}
	result := &sweep.Result{Started: now.Add(-5 * time.Minute), Finished: now.Add(-4 * time.Minute)}
	for i := range accounts * regions {
		region := &sweep.Region{
			Target:      resource.Target{Account: fmt.Sprint(111122220000 + i/regions), Region: fmt.Sprint("ap-southeast-", i%regions+1)},
			AccountName: fmt.Sprint("team-", i/regions, "-tests"),
		}
		for _, kind := range sweep.QuotaKinds() {
			limit := map[resource.Kind]int{resource.Interface: 4995, resource.Group: 2495}[kind] + 5
			used := random.IntN(limit + 1)
			region.Quotas = append(region.Quotas, sweep.Usage{Kind: kind, Used: used, Limit: limit, Freeable: random.IntN(used + 1), Assumed: random.IntN(20) == 0})
		}
		for range 3 {
			row := sweep.Row{VPC: fmt.Sprintf("vpc-0%016x", random.Uint64()), Rule: rules[random.IntN(1+random.IntN(len(rules)))], Outcome: outcomes[random.IntN(len(outcomes))]}
			row.Kind, row.ID, row.Name, row.Reason = resource.VPC, row.VPC, fmt.Sprint("tf-acc-test-", random.Int32()), reasons[row.Outcome]
			row.BlockedSince = now.Add(-time.Duration(random.ExpFloat64() * float64(24*time.Hour)))
			for range 10 {
				region.Rows = append(region.Rows, row)
				row.Kind, row.ID = resource.Subnet, fmt.Sprintf("subnet-0%016x", random.Uint64())
			}
		}
		if result.Regions = append(result.Regions, region); i%regions == 16 && i%7 == 0 {
			result.Errors = append(result.Errors, sweep.Fault{Target: region.Target, Message: "ec2:DescribeNetworkInterfaces denied"})
		}
	}
	activity := page.Activity{Rules: map[string]int{}}
	for i := range 30 {
		day := page.Day{Date: now.AddDate(0, 0, i-29), Deleted: random.IntN(accounts * 40)}
		activity.Days = append(activity.Days, day)
		activity.Rules[rules[i%7%len(rules)]] += day.Deleted
	}
	return result, activity
}

var status = page.Status{
	Version: "1.0.0", Now: now, Deleting: true, Schedule: "0 3 * * *", Next: now.Add(1050 * time.Minute),
	Last: page.Run{Finished: now.Add(-6 * time.Hour), Summary: "Deleted 212 VPCs, 1,840 subnets. Staying: 7,310 blocked."},
}

func onePass(t *testing.T, result *sweep.Result, activity page.Activity) string {
	t.Helper()
	var out bytes.Buffer
	require.NoError(t, page.Write(&out, result, activity))
	return out.String()
}

func daemonPage(t *testing.T, result *sweep.Result, activity page.Activity, status page.Status) string {
	t.Helper()
	var out bytes.Buffer
	require.NoError(t, page.WriteStatus(&out, result, activity, status))
	return out.String()
}
