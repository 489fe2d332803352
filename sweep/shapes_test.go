package sweep_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/samber/lo"
	"github.com/stretchr/testify/require"

	"sweeper/sweep/resource"
	"sweeper/sweep/sim"
)

// shape builds n of something leaked, and returns the longest chain of work that no client can shorten.
type shape struct {
	name  string
	n     int
	build func(f *fixture, n int) time.Duration
}

var write = realistic.WriteLatency

func leakName(i int) string { return fmt.Sprintf("tf-acc-%d", i) }

var shapes = []shape{
	{"VPCs", 300, func(f *fixture, n int) time.Duration {
		for i := range n {
			net := f.Network(leakName(i))
			f.Interface("AWS Lambda VPC ENI-gone", net.Subnets[0], net.Groups[0])
		}
		return 4 * write
	}},
	{"VPCs with NAT gateways and endpoints", 100, func(f *fixture, n int) time.Duration {
		for i := range n {
			net := f.Network(leakName(i))
			f.Add(sim.NATGateway{Subnet: net.Subnets[0], Address: f.Add(sim.Address{})})
			f.Add(sim.Endpoint{In: net.Placement})
			f.Add(sim.Endpoint{VPC: net.VPC, RouteTables: net.RouteTables})
		}
		return queued("ec2:DeleteNatGateway", n) + realistic.DeleteDelay + 2*write
	}},
	{"endpoints in one VPC", 500, func(f *fixture, n int) time.Duration {
		net := f.Network(leakName(0))
		for range n {
			f.Add(sim.Endpoint{In: sim.In(net.Subnets[0], net.Groups[0])})
		}
		return queued("ec2:DeleteVpcEndpoints", (n+24)/25) + realistic.DeleteDelay + 2*write
	}},
	{"loose ENIs", 3000, func(f *fixture, n int) time.Duration {
		subnet := f.Subnet(f.VPC("shared"))
		for i := range n {
			f.Add(sim.Interface{Subnet: subnet}, sim.Named(leakName(i)))
		}
		return write
	}},
	{"groups in a chain", 300, func(f *fixture, n int) time.Duration {
		groups := leakedGroups(f, n)
		for i := 1; i < n; i++ {
			f.Allow(groups[i-1], groups[i])
		}
		return time.Duration(n+1) * write
	}},
	{"groups in a ring", 300, func(f *fixture, n int) time.Duration {
		groups := leakedGroups(f, n)
		for i := range n {
			f.Allow(groups[i], groups[(i+1)%n])
		}
		return 3 * write
	}},
	{"groups that all name each other", 60, func(f *fixture, n int) time.Duration {
		groups := leakedGroups(f, n)
		for _, from := range groups {
			for _, to := range groups {
				f.Allow(from, to)
			}
		}
		return queued("ec2:RevokeSecurityGroupIngress", n-1) + 3*write
	}},
	{"functions in 20 VPCs", 2000, func(f *fixture, n int) time.Duration {
		nets := lo.Times(20, func(i int) sim.Network { return f.Network(leakName(i)) })
		for i := range n {
			f.Add(sim.Function{Name: leakName(i), In: nets[i%len(nets)].Placement})
		}
		return queued("lambda:DeleteFunction", n) + realistic.DrainDelay + 2*write
	}},
	{"failed stacks", 50, func(f *fixture, n int) time.Duration {
		for i := range n {
			vpc := f.VPC("app")
			subnet := f.Subnet(vpc)
			f.Add(sim.SageMakerInterface("gone", subnet))
			f.Add(sim.Stack{Name: leakName(i), Status: "DELETE_FAILED", Members: []string{subnet, vpc}})
		}
		// Each stack's members and template must be read before it is retried.
		return queued("cloudformation", n)*3 + 2*write + realistic.DeleteDelay
	}},
}

func leakedGroups(f *fixture, n int) []string {
	vpc := f.VPC(leakName(0))
	return lo.Times(n, func(i int) string { return f.Group(vpc, fmt.Sprint("group-", i)) })
}

// queued is how long AWS's published token bucket makes the last of n calls wait.
func queued(action string, n int) time.Duration {
	bucket, special := map[string][2]float64{
		"ec2:DeleteNetworkInterface": {100, 5}, "ec2:DeleteNatGateway": {10, 1}, "ec2:DeleteVpcEndpoints": {4, 0.3},
		"lambda:DeleteFunction": {15, 15}, "cloudformation": {10, 10},
	}[action]
	if !special {
		bucket = [2]float64{50, 5}
	}
	return time.Duration(max(float64(n)-bucket[0], 0) / bucket[1] * float64(time.Second))
}

// TestShapes sweeps accounts of many shapes in virtual time, and logs each sweep's ratio to its floor:
// one read, plus the longest chain or the slowest bucket of deletes. SWEEPER_FULL_SIZE=1 makes them ten times larger.
func TestShapes(t *testing.T) {
	for _, s := range shapes {
		n := lo.Ternary(os.Getenv("SWEEPER_FULL_SIZE") == "", s.n/10, s.n)
		scenario(t, s.name, func(f *fixture) {
			floor := s.build(f, n)
			result := f.sweep(everythingRule)

			require.Empty(f.t, result.Errors)
			for _, row := range result.Rows() {
				require.Equal(f.t, resource.Deleted, row.Outcome, "%s: %s", row.ID, row.Reason)
			}
			require.GreaterOrEqual(f.t, result.Count(resource.Deleted), n)
			require.Zero(f.t, f.answers("DependencyViolation"))
			calls := f.world.Calls()
			throttled := lo.CountBy(calls, func(call sim.Call) bool { return call.Throttled })
			require.LessOrEqual(f.t, throttled, len(calls)/50)

			for action, made := range lo.CountValuesBy(calls, func(call sim.Call) string { return call.Action }) {
				if strings.HasPrefix(action, "ec2:Delete") && action != "ec2:DeleteVpcEndpoints" {
					floor = max(floor, queued(action, made)+write)
				}
			}
			floor += realistic.ReadLatency
			took := result.Finished.Sub(result.Started)
			f.t.Logf("%5d %-38s floor %7.1fs  took %7.1fs  %.2fx  %d calls, %d throttled",
				n, s.name, floor.Seconds(), took.Seconds(), took.Seconds()/floor.Seconds(), len(calls), throttled)
		})
	}
}
