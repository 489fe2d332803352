package property

import (
	"fmt"
	"slices"
	"time"

	"github.com/samber/lo"
	"pgregory.net/rapid"

	"sweeper/sweep/sim"
)

var scenarios = rapid.Custom(func(t *rapid.T) scenario {
	d := &drawer{t: t}
	d.Scanned = d.chance(50)
	d.drawAccount()
	d.drawPolicy()
	for i := range d.Dice {
		d.Dice[i] = d.below(1 << 10)
	}
	return d.scenario
})

// drawer builds a scenario from random draws.
type drawer struct {
	scenario
	t      *rapid.T
	serial int
	// family starts most names in the VPC being drawn, so that whole networks often match.
	family string
}

// below is uniform. rapid's integers favour small values, which would make rare things common.
func (d *drawer) below(n int) int {
	value := 0
	for range 12 {
		value = value<<1 | lo.Ternary(rapid.Bool().Draw(d.t, "bit"), 1, 0)
	}
	return value % n
}

func (d *drawer) chance(percent int) bool { return d.below(100) < percent }

func oneOf[T any](d *drawer, choices ...T) T { return choices[d.below(len(choices))] }

func someOf[T any](d *drawer, percent int, choices []T) []T {
	return lo.Filter(choices, func(T, int) bool { return d.chance(percent) })
}

func (d *drawer) name() string {
	d.serial++
	return fmt.Sprintf("%s-%03d", lo.Ternary(d.chance(85), d.family, oneOf(d, "test", "ci", "prod", "TEST")), d.serial)
}

// add adds something that has an ID and a Name tag.
func (d *drawer) add(prefix string, spec sim.Spec) string {
	name := d.name()
	key := d.addKeyed(fmt.Sprintf("%s-%08d", prefix, d.serial), spec)
	if !is[sim.Group](spec) && !is[sim.LaunchTemplate](spec) && !is[sim.Rule](spec) && (is[sim.VPC](spec) || d.chance(80)) {
		d.last().Tags["Name"] = name
	}
	return key
}

func (d *drawer) addKeyed(key string, spec sim.Spec) string {
	tags := map[string]string{}
	if !is[sim.Rule](spec) {
		if d.chance(3) {
			tags[oneOf(d, "keep", "Keep")] = "yes"
		}
		if d.chance(25) {
			tags["run"] = oneOf(d, "7", "7", "77")
		}
	}
	d.Items = append(d.Items, item{Key: key, Spec: spec, Tags: tags})
	return key
}

func (d *drawer) last() *item { return &d.Items[len(d.Items)-1] }

// drain outlasts the earlier scan, if there is one.
func (d *drawer) drain() time.Duration {
	return lo.Ternary(d.chance(8), neverDrain, drainTime+lo.Ternary(d.Scanned, scanGap, 0))
}

func (d *drawer) drawPolicy() {
	for i := range 1 + d.below(3) {
		r := rule{Kinds: someOf(d, oneOf(d, 100, 100, 80, 50), ruleKinds), Match: conditions{Name: "test-*"}}
		if i > 0 {
			r.Match = d.conditions()
		}
		if len(r.Kinds) == 0 {
			r.Kinds = networkKinds
		}
		if d.chance(lo.Ternary(d.Scanned, 75, 10)) {
			r.MinAge = lo.Ternary(d.chance(85), shortAge, longAge)
		}
		d.Policy.Rules = append(d.Policy.Rules, r)
	}
	if d.chance(50) {
		d.Policy.Protect = append(d.Policy.Protect, conditions{Tags: map[string]string{"keep": "*"}})
	}
	if d.chance(20) {
		d.Policy.Protect = append(d.Policy.Protect, oneOf(d, conditions{ID: d.anyID()}, conditions{Name: "CI-*"}, conditions{VPC: &conditions{Name: "ci-*"}}))
	}
	if d.chance(20) {
		d.drawTargets()
	}
}

func (d *drawer) conditions() conditions {
	return oneOf(d,
		conditions{Name: "ci-*"},
		conditions{Description: oneOf(d, "AWS Lambda VPC ENI*", "SageMaker*", "aws-K8S-*", "ES *")},
		conditions{Tags: map[string]string{"run": "7"}},
		conditions{Name: "test-*", Tags: map[string]string{"ru*": "7*"}},
		conditions{VPC: &conditions{Name: "test-*"}},
		conditions{VPC: &conditions{Name: oneOf(d, "test-*", "ci-*", "prod-*")}},
		conditions{ID: d.anyID()},
	)
}

func (d *drawer) anyID() string {
	return oneOf(d, slices.Concat(specsOf[sim.VPC](d.scenario), specsOf[sim.Subnet](d.scenario), specsOf[sim.Group](d.scenario))...).Key
}

func (d *drawer) drawTargets() {
	named := &d.Policy.Named
	for _, it := range d.Items {
		switch spec := it.Spec.(type) {
		case sim.VPC:
			named.IDs = append(named.IDs, someOf(d, 60, []string{it.Key})...)
		case sim.Subnet, sim.Group, sim.Interface, sim.Address, sim.Peering, sim.VPNGateway, sim.Function, sim.Instance, sim.LoadBalancer:
			named.IDs = append(named.IDs, someOf(d, lo.Ternary(it.Presence == leavesAfter, 0, 20), []string{it.Key})...)
		case sim.Stack:
			named.Stacks = append(named.Stacks, someOf(d, 70, []string{spec.Name})...)
		}
	}
	named.Tags = someOf(d, 30, []string{"run=7"})
	named.WithOwners = named.given() && d.chance(50)
}
