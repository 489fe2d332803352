package sweep

import (
	"context"
	"fmt"
	"slices"

	"sweeper/sweep/plan"
	"sweeper/sweep/resource"
)

// maxRemedies bounds the further plans made for one region's report.
const maxRemedies = 20

// Remedy is a command that would delete a resource along with what holds it.
type Remedy struct {
	// Command shows its plan and asks before it deletes.
	Command []string
	// Owners are the owners, templates, links and stacks that it would delete as well.
	Owners []resource.Ref
}

// Explanation says what stands in the way of one named target.
type Explanation struct {
	plan.Obstacle
	// Remedy is nil where no sweeper command would delete it.
	Remedy *Remedy
}

// advise finds remedies for blocked stacks and named resources, and explains them if asked.
func (v *visitor) advise(ctx context.Context, planned *plan.Plan) {
	if v.Explain {
		for _, key := range planned.Matched() {
			top := planned.Explain(key)
			alone := plan.Named{IDs: []string{top.Rule}}
			if v.in.Catalog[key.Kind].Role == resource.Stack {
				alone = plan.Named{Stacks: []string{key.ID}}
			}
			v.out.Explanations = append(v.out.Explanations, Explanation{Obstacle: top, Remedy: v.remedy(ctx, alone, key)})
		}
		return
	}
	tried := 0
	kept, _ := planned.Kept()
	for d := range kept {
		named := v.Named
		if named.IsEmpty() && v.in.Catalog[d.Resource.Kind].Role == resource.Stack && d.Resource.Guard.Why == "" {
			named.Stacks = []string{d.Resource.ID}
		}
		if named.IsEmpty() || d.Outcome != resource.Blocked || len(d.Blockers) == 0 || tried == maxRemedies {
			continue
		}
		tried++
		if remedy := v.remedy(ctx, named, d.Resource.Key); remedy != nil {
			if v.out.remedies == nil {
				v.out.remedies = map[resource.Key]*Remedy{}
			}
			v.out.remedies[d.Resource.Key] = remedy
		}
	}
}

// remedy names more and more of what holds key, and returns the command if the planner then lets key go.
func (v *visitor) remedy(ctx context.Context, named plan.Named, key resource.Key) *Remedy {
	in := v.in
	in.Consent = nil
	for widened := true; widened; {
		in.Named = named
		v.gather(ctx, v.scan, &in, nil)
		for kind, gap := range in.Snapshot.Gaps {
			if v.in.Snapshot.Gaps[kind] == nil && ctx.Err() == nil {
				v.warn(v.out.Target, fmt.Errorf("no command can be suggested for %s: %w", key.ID, gap))
			}
		}
		v.in.Snapshot = in.Snapshot
		planned := plan.Build(in)
		if d, _ := planned.Decision(key); d.Goes() {
			return &Remedy{
				Command: slices.Concat([]string{"sweeper", "sweep"}, named.Arguments(), v.place(), v.Flags),
				Owners:  liveThings(in.Catalog, planned, key),
			}
		}
		named, widened = planned.Widen(key)
	}
	return nil
}

// place pins a command to this account and region. An ambient region that the config lacks cannot be given as a flag.
func (v *visitor) place() []string {
	if (Selection{Regions: []string{v.out.Region}}).Check(v.Config) != nil {
		return []string{"--account", v.out.Account}
	}
	return []string{"--account", v.out.Account, "--region", v.out.Region}
}

func liveThings(catalog resource.Catalog, planned *plan.Plan, asked resource.Key) []resource.Ref {
	var live []resource.Ref
	for _, unit := range planned.Units {
		for _, d := range unit.Decisions {
			if catalog[d.Resource.Kind].Role >= resource.Link && d.Resource.Key != asked && d.Resource.GoesWith.IsZero() {
				live = append(live, d.Resource.Ref)
			}
		}
	}
	return live
}
