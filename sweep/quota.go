package sweep

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/samber/lo"

	"sweeper/sweep/kinds"
	"sweeper/sweep/plan"
	"sweeper/sweep/resource"
)

// limitLifetime is how long an Engine remembers a limit that it has read.
const limitLifetime = 6 * time.Hour

// Usage is one quota in one region.
type Usage struct {
	Kind resource.Kind `json:"kind"`
	// Zone is the fullest availability zone, for a quota that is counted in each.
	Zone  string `json:"zone,omitempty"`
	Used  int    `json:"used"`
	Limit int    `json:"limit"`
	// Assumed is set when the limit could not be read, and is AWS's default.
	Assumed bool `json:"limit_assumed"`
	// Freeable is by how much a sweep now would lower Used. After a sweep, Used is already lower.
	Freeable int `json:"freeable"`

	// zones has the zone of each resource that counts.
	zones map[resource.Key]string
}

// Share is the part of the limit in use.
func (u Usage) Share() float64 { return float64(u.Used) / float64(max(u.Limit, 1)) }

// EmptyVPC is a VPC with no ENI that no rule matches. It fills a quota unseen.
type EmptyVPC struct {
	ID   string `json:"id"`
	Name string `json:"name,omitempty"`
}

// QuotaKinds are the kinds whose quotas are measured, networks first.
func QuotaKinds() []resource.Kind {
	catalog := kinds.Catalog()
	counted := lo.Filter(kinds.Deletable(), func(kind resource.Kind, _ int) bool { return catalog[kind].Quota != nil })
	slices.SortStableFunc(counted, func(a, b resource.Kind) int { return int(catalog[a].Role) - int(catalog[b].Role) })
	return append([]resource.Kind{resource.VPC}, lo.Without(counted, resource.VPC)...)
}

// measure notes what counts against each quota. A kind whose listing failed is left out.
func (r *Region) measure(ctx context.Context, v *visitor, planned *plan.Plan) {
	snapshot, occupied := v.in.Snapshot, map[string]bool{}
	byKind := lo.GroupBy(snapshot.Resources, func(listed *resource.Resource) resource.Kind { return listed.Kind })
	counted := lo.Filter(QuotaKinds(), func(kind resource.Kind, _ int) bool { return snapshot.Listed[kind] })
	r.Quotas = make([]Usage, len(counted))
	var reads sync.WaitGroup
	for i, kind := range counted {
		quota, usage := *v.in.Catalog[kind].Quota, &r.Quotas[i]
		usage.Kind, usage.zones = kind, map[resource.Key]string{}
		for _, listed := range byKind[kind] {
			if !listed.Foreign {
				usage.zones[listed.Key] = lo.Ternary(quota.PerZone, listed.Zone, "")
			}
		}
		reads.Go(func() { usage.Limit, usage.Assumed = v.limit(ctx, quota) })
	}
	reads.Wait()
	for _, eni := range byKind[resource.Interface] {
		occupied[eni.VPC] = true
	}
	for _, vpc := range byKind[resource.VPC] {
		d, _ := planned.Decision(vpc.Key)
		if snapshot.Listed[resource.Interface] && !occupied[vpc.ID] && d.Rule == "" && d.Outcome != resource.Protected {
			r.EmptyVPCs = append(r.EmptyVPCs, EmptyVPC{ID: vpc.ID, Name: vpc.DisplayName()})
		}
	}
	slices.SortFunc(r.EmptyVPCs, func(a, b EmptyVPC) int { return slices.Compare([]string{a.Name, a.ID}, []string{b.Name, b.ID}) })
}

// count works out the use now, and after all that is still to go.
func (u *Usage) count(outcomes map[resource.Key]resource.Outcome) {
	now, later := map[string]int{}, map[string]int{}
	for key, zone := range u.zones {
		switch outcomes[key] {
		case resource.Deleted:
		case resource.Planned, resource.Draining:
			now[zone]++
		default:
			now[zone]++
			later[zone]++
		}
	}
	for zone, used := range now {
		if used > u.Used || used == u.Used && zone < u.Zone {
			u.Used, u.Zone = used, zone
		}
	}
	u.Freeable, u.zones = u.Used-lo.Max(lo.Values(later)), nil
}

type limitKey struct {
	resource.Target
	resource.Quota
}

type knownLimit struct {
	limit int
	until time.Time
}

func (v *visitor) limit(ctx context.Context, quota resource.Quota) (limit int, assumed bool) {
	key := limitKey{v.out.Target, quota}
	if known, ok := v.limits.Load(key); ok && time.Now().Before(known.(knownLimit).until) {
		return known.(knownLimit).limit, false
	}
	limit, read := v.cloud.Limit(ctx, quota)
	if read {
		v.limits.Store(key, knownLimit{limit, time.Now().Add(limitLifetime)})
	}
	return limit, !read
}
