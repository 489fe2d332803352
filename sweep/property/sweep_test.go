package property

import (
	"slices"
	"testing"

	"sweeper/sweep/resource"
	"sweeper/sweep/sim"
)

func TestPropertyOneSweepRemovesExactlyTheOrphans(t *testing.T) { check(t, 60, sweepsExactly) }

func sweepsExactly(s scenario, begin func(scenario) *trial) {
	tr := begin(s)
	shown := tr.plan()
	tr.judgeCalm(shown)
	if !s.Policy.Named.WithOwners {
		tr.judgeListing(shown)
	}
	request := tr.request(true)
	if s.Dice[1]%2 == 0 {
		request.Consent = shown.Consent()
	}
	result := tr.run(tr.t.Context(), request)
	if request.Consent != nil {
		result.Complete(shown)
	}
	tr.judgeSweep(result)
	tr.judgeCalm(result)
	tr.judgeLeftovers(result)

	promised := tr.promised(shown)
	for _, before := range tr.may.all {
		r := tr.region.Get(before.Key)
		switch {
		case r.Gone && r.Changed && !promised[r.Key] && r.Parent == "" && r.Kind != sim.KindVolume && !tr.may.letGo(before):
			tr.fault("deleted without being shown: %s (%s)", r.Key, tr.verdictOn(shown, r.Key))
		case promised[r.Key] && !r.Gone && !tr.drainsUnforeseeably():
			tr.fault("promised, but not deleted: %s (%s)", r.Key, tr.verdictOn(result, r.Key))
		}
	}

	if slices.ContainsFunc(tr.may.all, tr.newlyOrphaned) {
		return
	}
	again := tr.sweep()
	for _, call := range tr.world.Writes() {
		tr.fault("the second run wrote: %s %v (first: %s)", call.Action, call.Targets, tr.verdictOn(result, call.Targets[0]))
	}
	for key := range tr.rows(again, resource.Failed) {
		tr.fault("the second run failed: %s", key)
	}
}

// drainsUnforeseeably reports whether an ENI outlasts the wait, or stays behind unmatched. No plan can know either.
func (tr *trial) drainsUnforeseeably() bool {
	return slices.ContainsFunc(tr.may.all, func(r sim.Resource) bool {
		eni, _ := r.Spec.(sim.Interface)
		return neverDrains(r) || inUse(eni) && eni.Leaks && !tr.must.goes[r.Key] && !tr.may.held(r)
	})
}

// newlyOrphaned reports whether r was set free by something other than the run's own plan:
// a stack that retained it has gone, or it drained where the run had no cause to wait.
func (tr *trial) newlyOrphaned(r sim.Resource) bool {
	eni, _ := r.Spec.(sim.Interface)
	if address, ok := r.Spec.(sim.Address); ok {
		eni, _ = tr.may.byKey[address.Interface].Spec.(sim.Interface)
	}
	drained := eni.DrainsIn > 0 && eni.DrainsIn != neverDrain && !tr.must.goes[r.Key]
	return drained || tr.may.retained[r.Key] && tr.region.Gone(tr.may.stackOf[r.Key])
}
