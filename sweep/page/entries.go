package page

import (
	"cmp"
	"slices"
	"time"

	"github.com/samber/lo"

	"sweeper/sweep"
	"sweeper/sweep/resource"
)

const (
	stuckShown   = 25
	entriesShown = 50
)

// entry is one line of a table: a resource, with the others that share its fate.
type entry struct {
	*sweep.Row
	Region *sweep.Region
	// Parts counts what is inside a VPC and has its outcome.
	Parts int
	// Alike counts further resources of the same kind, VPC, outcome and reason.
	Alike int
}

// listEntries fills the three tables. What needs a person comes first in each.
func (v *view) listEntries() {
	var stuck, going, staying []entry
	for _, region := range v.Result.Regions {
		for _, e := range fold(region) {
			switch e.Outcome {
			case resource.Failed, resource.Blocked:
				stuck = append(stuck, e)
			case resource.Young, resource.Protected:
				staying = append(staying, e)
			default:
				going = append(going, e)
			}
		}
	}
	slices.SortStableFunc(stuck, func(a, b entry) int {
		return cmp.Or(first(a.Outcome == resource.Failed, b.Outcome == resource.Failed), compareKnown(a.BlockedSince, b.BlockedSince))
	})
	slices.SortStableFunc(going, func(a, b entry) int { return b.Parts + b.Alike - a.Parts - a.Alike })
	slices.SortStableFunc(staying, func(a, b entry) int { return compareKnown(a.Eligible, b.Eligible) })
	v.Stuck, v.Going, v.Staying = topOf(stuck, stuckShown), topOf(going, entriesShown), topOf(staying, entriesShown)
}

// fold makes one entry of a VPC and its parts, and one of resources that differ only in name. Failures stay apart.
func fold(region *sweep.Region) []entry {
	type likeness struct {
		kind              resource.Kind
		outcome           resource.Outcome
		vpc, rule, reason string
	}
	var entries []entry
	vpcs, groups := map[string]int{}, map[likeness]int{}
	for i := range region.Rows {
		if row := &region.Rows[i]; row.Kind == resource.VPC {
			vpcs[row.ID] = len(entries)
			entries = append(entries, entry{Row: row, Region: region})
		}
	}
	for i := range region.Rows {
		row := &region.Rows[i]
		if row.BuiltIn || row.Kind == resource.VPC {
			continue
		}
		like := likeness{row.Kind, row.Outcome, row.VPC, row.Rule, row.Reason}
		vpc, inListedVPC := vpcs[row.VPC]
		group, hasLike := groups[like]
		foldable := row.Outcome != resource.Failed && row.Remedy == nil
		switch {
		case foldable && inListedVPC && entries[vpc].Outcome == row.Outcome:
			entries[vpc].Parts++
		case foldable && hasLike:
			entries[group].Alike++
		default:
			groups[like] = len(entries)
			entries = append(entries, entry{Row: row, Region: region})
		}
	}
	return entries
}

// first orders what is true before what is not.
func first(a, b bool) int { return lo.Ternary(b, 1, 0) - lo.Ternary(a, 1, 0) }

// compareKnown orders times, with unknown ones last.
func compareKnown(a, b time.Time) int { return cmp.Or(first(!a.IsZero(), !b.IsZero()), a.Compare(b)) }

// table is what the template for a list of entries needs.
type table struct {
	top[entry]
	Page *view
}

// Table pairs a list with the page, whose clock its rows use.
func (v *view) Table(entries top[entry]) table { return table{entries, v} }
