package sweep_test

import (
	"fmt"
	"io"
	"testing"

	"github.com/stretchr/testify/require"

	"sweeper/sweep"
	"sweeper/sweep/plan"
	"sweeper/sweep/report"
	"sweeper/sweep/sim"
)

// crowd fills a region with VPCs of 100 ENIs each, of which every other one has an instance. It returns one that does.
func crowd(f *fixture, enis int) (live string) {
	for i := range enis / 100 {
		net := f.Network(leakName(i))
		for j := range 100 {
			f.Interface(fmt.Sprintf("aws-K8S-i-%08x", j), net.Subnets[j%2], net.Groups...)
		}
		if i%2 == 0 {
			f.Add(sim.Instance{In: net.Placement})
			live = net.VPC
		}
	}
	return live
}

// BenchmarkCommands times the work of each command that only reads, from its first call to its report.
// The simulator answers at once, so this is processor time, the simulator's included.
func BenchmarkCommands(b *testing.B) {
	for _, enis := range []int{200, 5_000, 50_000} {
		f := newFixture(b, sim.Options{NoThrottle: true})
		live := crowd(f, enis)
		for _, command := range []struct {
			name    string
			request sweep.Request
			write   func(io.Writer, *sweep.Result, report.Options) error
		}{
			{"plan", sweep.Request{}, report.Text},
			{"plan-json", sweep.Request{}, func(w io.Writer, result *sweep.Result, _ report.Options) error { return report.JSON(w, result) }},
			{"explain", sweep.Request{Named: plan.Named{IDs: []string{live}}, Explain: true}, report.Explanation},
			{"quotas", sweep.Request{Quotas: true}, report.Quotas},
		} {
			b.Run(fmt.Sprintf("%s/%d-ENIs", command.name, enis), func(b *testing.B) {
				for b.Loop() {
					result := f.engine(networkRule).Run(b.Context(), command.request)
					require.Empty(b, result.Errors)
					require.NoError(b, command.write(io.Discard, result, report.Options{}))
					f.world.ResetCalls()
				}
			})
		}
	}
}
