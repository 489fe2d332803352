package property

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"

	"sweeper/sweep/sim"
)

const (
	account = "111122223333"
	region  = "us-west-2"

	// The times are far enough apart that nothing comes of age while a scenario's runs follow each other.
	shortAge   = 4 * time.Hour
	scanGap    = 6 * time.Hour
	longAge    = 24 * time.Hour
	drainTime  = 3 * time.Minute
	waitLimit  = 8 * time.Minute
	neverDrain = 1000 * time.Hour

	// defaultGroupOf, followed by a VPC's key, names a group whose ID only the simulator knows.
	defaultGroupOf = "default group of "
)

// scenario is one account and what is asked of it, as plain data.
type scenario struct {
	Items  []item
	Policy policy
	// Scanned has a plan start the idle clocks, scanGap before the sweep.
	Scanned bool
	// Dice decide whatever else a property varies.
	Dice [6]int
}

// presence says when an item exists, relative to the earlier scan.
type presence string

const (
	always       presence = ""
	leavesAfter  presence = "leaves after the earlier scan"
	arrivesAfter presence = "arrives after the earlier scan"
)

type item struct {
	Key             string
	Spec            sim.Spec
	Tags            map[string]string
	Foreign, Hidden bool
	Presence        presence
}

func (it item) String() string {
	template, _ := it.Spec.(sim.LaunchTemplate)
	return strings.Join(lo.Compact([]string{
		fmt.Sprintf("%s %T%+v", it.Key, it.Spec, it.Spec), lo.Ternary(len(it.Tags) > 0, fmt.Sprint(it.Tags), ""),
		lo.Ternary(template.Latest != nil, fmt.Sprint("latest: ", template.Latest), ""),
		lo.Ternary(it.Foreign, "foreign", ""), lo.Ternary(it.Hidden, "hidden", ""), string(it.Presence),
	}), " ")
}

func (it item) mentions(key string) bool { return it.Key != key && strings.Contains(it.String(), key) }

func (it item) addTo(r *sim.Region, options ...sim.Option) {
	options = append(options, sim.WithID(it.Key))
	for key, value := range it.Tags {
		options = append(options, sim.Tagged(key, value))
	}
	if it.Foreign {
		options = append(options, sim.OwnedBy(sim.StrangerAccount))
	}
	if it.Hidden {
		options = append(options, sim.Hidden())
	}
	if rule, ok := it.Spec.(sim.Rule); ok {
		for _, group := range []*string{&rule.Group, &rule.Peer} {
			if vpc, isDefault := strings.CutPrefix(*group, defaultGroupOf); isDefault {
				*group = r.DefaultGroup(vpc)
			}
		}
		it.Spec = rule
	}
	r.Add(it.Spec, options...)
}

func (s scenario) String() string {
	lines := lo.Map(s.Items, func(it item, _ int) string { return it.String() })
	return fmt.Sprintf("%s\n%snamed: %+v, scanned earlier: %t, dice: %v", strings.Join(lines, "\n"), s.Policy.yaml(), s.Policy.Named, s.Scanned, s.Dice)
}

func (s scenario) with(items ...item) scenario {
	s.Items = slices.Concat(s.Items, items)
	return s
}

// without drops an item and all that is built on it. Items only mention earlier ones.
func (s scenario) without(key string) scenario {
	dropped := []string{key}
	s.Items = lo.FilterMap(s.Items, func(it item, _ int) (item, bool) {
		if stack, ok := it.Spec.(sim.Stack); ok {
			stack.Members, stack.Retained = lo.Without(stack.Members, dropped...), lo.Without(stack.Retained, dropped...)
			it.Spec = stack
		}
		if it.Key == key || slices.ContainsFunc(dropped, it.mentions) {
			dropped = append(dropped, it.Key)
			return it, false
		}
		return it, true
	})
	return s
}

// shrink drops whole resources and rules for as long as the scenario still fails.
// That takes tens of sweeps, where shrinking the random draws takes thousands.
func (s scenario) shrink(fails func(scenario) bool) scenario {
	try := func(smaller scenario) {
		if fails(smaller) {
			s = smaller
		}
	}
	for before := -1; before != len(s.Items); {
		before = len(s.Items)
		for _, it := range s.Items {
			if smaller := s.without(it.Key); len(smaller.Items) < len(s.Items) {
				try(smaller)
			}
		}
		for i := len(s.Policy.Rules) - 1; i >= 0 && len(s.Policy.Rules) > 1; i-- {
			smaller := s
			smaller.Policy.Rules = lo.DropByIndex(s.Policy.Rules, i)
			try(smaller)
		}
		for i := len(s.Policy.Protect) - 1; i >= 0; i-- {
			smaller := s
			smaller.Policy.Protect = lo.DropByIndex(s.Policy.Protect, i)
			try(smaller)
		}
	}
	return s
}

// specsOf returns the items whose spec is an S.
func specsOf[S sim.Spec](s scenario) []item {
	return lo.Filter(s.Items, func(it item, _ int) bool { return is[S](it.Spec) })
}

func is[S sim.Spec](spec sim.Spec) bool {
	_, ok := spec.(S)
	return ok
}
