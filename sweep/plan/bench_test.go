package plan_test

import (
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/samber/lo"
	"github.com/stretchr/testify/require"

	"sweeper/rules"
	"sweeper/sweep/kinds"
	"sweeper/sweep/plan"
	"sweeper/sweep/resource"
)

// account builds a snapshot.
type account struct{ resources []*resource.Resource }

func (a *account) add(kind resource.Kind, vpc, name string, uses ...*resource.Resource) *resource.Resource {
	r := &resource.Resource{VPC: vpc, Name: name, Uses: lo.Map(uses, func(used *resource.Resource, _ int) resource.Ref { return used.Ref })}
	r.Kind, r.ID = kind, fmt.Sprintf("%s%08x", kinds.Catalog()[kind].Prefix, uint32(len(a.resources))*2654435761)
	a.resources = append(a.resources, r)
	return r
}

// network adds ten resources and the ENIs, and returns the last of those.
func (a *account) network(name string, enis int) (eni *resource.Resource) {
	vpc := a.add(resource.VPC, "", name).ID
	subnets := lo.Times(6, func(int) *resource.Resource { return a.add(resource.Subnet, vpc, name) })
	groups := lo.Times(3, func(int) *resource.Resource { return a.add(resource.Group, vpc, name) })
	for i := range enis {
		eni = a.add(resource.Interface, vpc, "", subnets[i%6], groups[i%3])
	}
	return eni
}

var shapes = map[string]func(a *account, n int){
	"many leaked VPCs": func(a *account, n int) {
		for range n / 20 {
			a.network("tf-acc-999-leak", 10)
		}
	},
	"many live VPCs": func(a *account, n int) {
		for range n / 20 {
			a.network("tf-acc-999-live", 10).State = resource.InUse
		}
	},
	"one leaked VPC": func(a *account, n int) { a.network("tf-acc-999-leak", n) },
	"one VPC all in use": func(a *account, n int) {
		a.network("tf-acc-999-live", n)
		for _, r := range a.resources[10:] {
			r.State = resource.InUse
		}
	},
	"loose ENIs": func(a *account, n int) {
		a.network("shared", n)
		for _, r := range a.resources[10:] {
			r.Name = "tf-acc-999-eni"
		}
	},
	"a ring of groups": func(a *account, n int) {
		vpc := a.add(resource.VPC, "", "tf-acc-999-leak").ID
		groups := lo.Times(n, func(int) *resource.Resource { return a.add(resource.Group, vpc, "") })
		for i, group := range groups {
			group.References = []resource.Tie{{Op: resource.RevokeIngress, To: groups[(i+1)%n].Ref}}
		}
	},
}

// BenchmarkBuild plans each shape at two sizes, under a thousand rules.
func BenchmarkBuild(b *testing.B) {
	set, err := rules.Compile(lo.Times(1000, func(i int) rules.Rule {
		return rules.Rule{Name: fmt.Sprint(i), Kinds: kinds.Deletable(), Match: rules.Conditions{Name: []string{fmt.Sprintf("tf-acc-%d-*", i)}}}
	}), []rules.Conditions{{Tags: map[string][]string{"keep": {"*"}}}})
	require.NoError(b, err)
	listed := lo.MapValues(kinds.Catalog(), func(resource.KindInfo, resource.Kind) bool { return true })
	for _, name := range slices.Sorted(maps.Keys(shapes)) {
		for _, n := range []int{10_000, 100_000} {
			b.Run(fmt.Sprintf("%s/%d", name, n), func(b *testing.B) {
				var a account
				shapes[name](&a, n)
				in := plan.Input{Catalog: kinds.Catalog(), Rules: set, Now: time.Now(), Snapshot: resource.Snapshot{Resources: a.resources, Listed: listed}}
				b.ReportAllocs()
				for b.Loop() {
					planned := plan.Build(in)
					kept, _ := planned.Kept()
					require.NotZero(b, len(planned.Units)+len(slices.Collect(kept)))
				}
			})
		}
	}
}
