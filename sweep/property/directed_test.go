package property

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/samber/lo"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"sweeper/sweep"
	"sweeper/sweep/resource"
	"sweeper/sweep/sim"
)

// These are cases that random accounts reach seldom or never.

const (
	aVPC    = "vpc-0000000a"
	aSubnet = "subnet-0000000a"
	aGroup  = "sg-0000000a"
)

var inNetwork = sim.In(aSubnet, aGroup)

func called(name string) map[string]string { return map[string]string{"Name": name} }

// inVPC is a VPC of that name with a matched subnet and group, under a rule for all that is called test-*.
func inVPC(name string, items ...item) scenario {
	return scenario{
		Policy: policy{Rules: []rule{{Kinds: ruleKinds, Match: conditions{Name: "test-*"}}}},
		Items: []item{
			{Key: aVPC, Spec: sim.VPC{}, Tags: called(name)},
			{Key: aSubnet, Spec: sim.Subnet{VPC: aVPC}, Tags: called("test-subnet")},
			{Key: aGroup, Spec: sim.Group{VPC: aVPC, Name: "test-group"}},
		},
	}.with(items...)
}

func (s scenario) protecting(entry conditions) scenario {
	s.Policy.Protect = []conditions{entry}
	return s
}

func (s scenario) afterAnEarlierScan() scenario {
	s.Scanned, s.Policy.Rules[0].MinAge = true, shortAge
	return s
}

func matchedENI(key string, eni sim.Interface) item {
	eni.Subnet, eni.Groups = aSubnet, []string{aGroup}
	return item{Key: key, Spec: eni, Tags: called("test-eni")}
}

// direct runs a test's own steps in a trial, and expects the judges to find nothing.
func direct(t *testing.T, s scenario, steps func(*trial)) {
	assert.Empty(t, property(func(s scenario, begin func(scenario) *trial) { steps(begin(s)) }).faultsIn(t, s))
}

func TestPropertyHoldsInRareAccounts(t *testing.T) {
	const otherVPC, otherGroup = "vpc-0000000b", "sg-0000000b"
	function := func(f sim.Function) item { return item{Key: sim.Key(sim.KindFunction, f.Name), Spec: f} }
	occupant := item{Key: "eni-0000000f", Spec: sim.Interface{Subnet: aSubnet, InUse: true}}
	leaving := occupant
	leaving.Presence = leavesAfter
	peered := []item{
		{Key: otherVPC, Spec: sim.VPC{}, Tags: called("test-peer")},
		{Key: otherGroup, Spec: sim.Group{VPC: otherVPC, Name: "prod"}},
		{Key: "pcx-0000000a", Spec: sim.Peering{Requester: aVPC, Accepter: otherVPC}, Tags: called("test-link")},
	}
	for name, s := range map[string]scenario{
		"a published version": inVPC("test", function(sim.Function{Name: "prod", Versions: []sim.Placement{inNetwork}, Inactive: true})),
		"a service's spare": inVPC("prod",
			matchedENI("eni-0000000a", sim.Interface{Description: "ES logs", RequesterManaged: true}),
			matchedENI("eni-0000000b", sim.Interface{Description: "ES logs", RequesterManaged: true, InUse: true})),
		"an inactive function's ENI": inVPC("prod",
			function(sim.Function{Name: "prod", In: inNetwork, Inactive: true}),
			matchedENI("eni-0000000a", sim.Interface{Description: "AWS Lambda VPC ENI-other", Type: "lambda"})),
		"an ENI that only shows as available": inVPC("test-vpc",
			matchedENI("eni-0000000a", sim.Interface{Type: "lambda", DrainsIn: drainTime, ShowsAvailable: true, Leaks: true}),
			item{Key: "rtb-0000000a", Spec: sim.RouteTable{VPC: aVPC}}),
		"a rule in a peered VPC that stays": inVPC("test-vpc", peered...).with(
			item{Key: "cagw-0000000a", Spec: sim.CarrierGateway{VPC: otherVPC}},
			item{Key: "sgr-0000000a", Spec: sim.Rule{Group: otherGroup, Peer: aGroup}}),
		"a peer that never drains": inVPC("test-vpc", peered...).with(
			matchedENI("eni-0000000a", sim.Interface{Type: "lambda", DrainsIn: neverDrain})),
		"a held VPC that a failed stack retains": inVPC("test-vpc", occupant,
			item{Key: sim.Key(sim.KindStack, "test-stack"), Spec: sim.Stack{Name: "test-stack", Status: "DELETE_FAILED", Retained: []string{aVPC}}}),
		"an available ENI that outlives its owner": inVPC("prod",
			item{Key: "i-0000000a", Spec: sim.Instance{In: inNetwork}, Tags: called("test-box")},
			item{Key: "eni-0000000a", Spec: sim.Interface{Subnet: aSubnet, Description: "aws-K8S-i-0000000a"}}),
		"a healthy nested stack that a rule matches": inVPC("prod",
			item{Key: sim.Key(sim.KindStack, "test-nested"), Spec: sim.Stack{Name: "test-nested", Members: []string{aVPC}}},
			item{Key: sim.Key(sim.KindStack, "prod"), Spec: sim.Stack{Name: "prod", Members: []string{sim.Key(sim.KindStack, "test-nested")}}}),
		"an address beside an endless drain": inVPC("test-vpc",
			matchedENI("eni-0000000a", sim.Interface{Type: "lambda", DrainsIn: neverDrain}),
			matchedENI("eni-0000000b", sim.Interface{}),
			item{Key: "eipalloc-0000000a", Spec: sim.Address{Interface: "eni-0000000b"}, Tags: called("test-address")}),
		"a stack's ENI in a held subnet": inVPC("prod", occupant,
			item{Key: "eni-0000000a", Spec: sim.Interface{Subnet: aSubnet, Groups: []string{aGroup}}},
			item{Key: sim.Key(sim.KindStack, "test-stack"), Spec: sim.Stack{Name: "test-stack", Status: "DELETE_FAILED", Members: []string{aGroup}}}),
		"a protected volume": inVPC("test-vpc",
			item{Key: "i-0000000a", Spec: sim.Instance{In: inNetwork}, Tags: called("test-box")},
			item{Key: "vol-0000000a", Spec: sim.Volume{Instance: "i-0000000a"}, Tags: called("data")},
		).protecting(conditions{Name: "DATA"}),
		"an ENI in a protected VPC":    inVPC("prod", matchedENI("eni-0000000a", sim.Interface{})).protecting(conditions{ID: aVPC}),
		"a default VPC":                inVPC("prod", item{Key: otherVPC, Spec: sim.VPC{Default: true}, Tags: called("test-default")}),
		"an occupant who has now left": inVPC("test-vpc", leaving).afterAnEarlierScan(),
		"a part that is new": inVPC("test-vpc",
			item{Key: "rtb-0000000a", Spec: sim.RouteTable{VPC: aVPC}, Presence: arrivesAfter}).afterAnEarlierScan(),
	} {
		t.Run(name, func(t *testing.T) { assert.Empty(t, property(sweepsExactly).faultsIn(t, s)) })
	}
}

func TestPropertyBeingHeldResetsTheIdleClock(t *testing.T) {
	direct(t, inVPC("test-vpc").afterAnEarlierScan(), func(tr *trial) {
		require.Contains(tr.t, tr.promised(tr.plan()), aVPC)
		visitor := tr.region.Add(sim.Interface{Subnet: aSubnet, InUse: true})
		tr.plan()
		tr.region.Remove(visitor)
		assert.Contains(tr.t, tr.rows(tr.sweep(), resource.Young), aVPC)
		assert.Empty(tr.t, tr.world.Writes())
	})
}

func TestPropertyAKillAtEachStepOfATeardownLosesNothing(t *testing.T) {
	s := inVPC("test-vpc",
		item{Key: "igw-0000000a", Spec: sim.InternetGateway{VPC: aVPC}},
		item{Key: "vgw-0000000a", Spec: sim.VPNGateway{VPC: aVPC}},
		item{Key: "eipalloc-0000000a", Spec: sim.Address{}},
		item{Key: "nat-0000000a", Spec: sim.NATGateway{Subnet: aSubnet, Address: "eipalloc-0000000a"}},
	).afterAnEarlierScan()
	s.Policy.Rules = append(s.Policy.Rules, rule{Kinds: ruleKinds, Match: conditions{VPC: &conditions{Name: "test-*"}}, MinAge: shortAge})
	const writes = 9
	for nth := 1; nth <= writes; nth++ {
		direct(t, s, func(tr *trial) {
			tr.sweepUntilKilled(nth, true)
			tr.catchUp()
		})
	}
}

func TestPropertyConsentNeverPassesToANewerNamesake(t *testing.T) {
	key := sim.Key(sim.KindFunction, "test-function")
	direct(t, inVPC("prod", item{Key: key, Spec: sim.Function{Name: "test-function"}}), func(tr *trial) {
		shown := tr.plan()
		require.Contains(tr.t, tr.promised(shown), key)
		tr.region.Remove(key)
		tr.region.Add(sim.Function{Name: "test-function"}, sim.Aged(0))
		unshown := tr.region.VPC("test-late")
		tr.run(tr.t.Context(), sweep.Request{Delete: true, Consent: shown.Consent()})
		assert.False(tr.t, tr.region.Aimed(key))
		assert.False(tr.t, tr.region.Aimed(unshown))
		assert.True(tr.t, tr.region.Gone(aSubnet))
	})
}

func TestPropertyHistoryOwnsADeleteWhoseAnswersWereAllLost(t *testing.T) {
	direct(t, inVPC("prod"), func(tr *trial) {
		var attempts atomic.Int64
		tr.world.Before(func(_ context.Context, call sim.Call) error {
			if call.Action != "ec2:DeleteSubnet" {
				return nil
			}
			return lo.Ternary(attempts.Add(1) == 1, sim.ErrLostReply, sim.ErrReset)
		})
		result := tr.sweep()
		assert.Contains(tr.t, tr.rows(result, resource.Deleted), aSubnet)
		tr.judgeSweep(result)
	})
}

func TestPropertyHistoryOwnsABatchDeleteWhoseAnswerWasLost(t *testing.T) {
	direct(t, inVPC("test-vpc", item{Key: "vpce-0000000a", Spec: sim.Endpoint{VPC: aVPC}}), func(tr *trial) {
		var lost atomic.Bool
		tr.world.Before(func(_ context.Context, call sim.Call) error {
			return lo.Ternary(call.Action == "ec2:DeleteVpcEndpoints" && !lost.Swap(true), sim.ErrLostReply, nil)
		})
		result := tr.sweep()
		tr.judgeSweep(result)
		tr.judgeLeftovers(result)
	})
}

func TestPropertyNothingGoesWhileAHolderCannotBeListed(t *testing.T) {
	s := inVPC("test-vpc", item{Key: sim.Key(sim.KindProject, "build"), Spec: sim.Project{Name: "build", In: inNetwork}})
	direct(t, s, func(tr *trial) {
		tr.world.Deny("codebuild:ListProjects", "AccessDeniedException")
		assert.True(tr.t, tr.sweep().Failed())
		tr.judgeHarm()
	})
}

func TestPropertyOnlyListedAccountsAreScanned(t *testing.T) {
	const active, suspended = "222233334444", "333344445555"
	for name, c := range map[string]struct {
		accounts string
		swept    []string
	}{
		"another account's credentials": {accounts: fmt.Sprintf("accounts: [{id: %q}]", active)},
		"an organization":               {accounts: fmt.Sprintf("organization: {units: [%s], role: Sweeper}", sim.RootUnit), swept: []string{active}},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				world := sim.New(sim.Options{})
				world.Organize(account)
				for id, state := range map[string]string{account: "ACTIVE", active: "ACTIVE", suspended: "SUSPENDED"} {
					world.AddMember(sim.Member{ID: id, State: state})
					world.Region(id, region).Network("test-vpc")
				}
				engine := newEngine(t, world, fmt.Sprintf("%s\nstate: %q\n%s", c.accounts, t.TempDir(), inVPC("").Policy.yaml()))
				result := engine.Run(t.Context(), sweep.Request{Delete: true})

				scanned := lo.FilterMap(world.Calls(), func(c sim.Call, _ int) (string, bool) { return c.Account, strings.HasPrefix(c.Action, "ec2:") })
				assert.ElementsMatch(t, c.swept, lo.Uniq(scanned))
				assert.Equal(t, len(c.swept) == 0, result.Failed(), result.Errors)
			})
		})
	}
}
