package sweep

import (
	"cmp"
	"iter"
	"slices"
	"time"

	"github.com/samber/lo"

	"sweeper/sweep/plan"
	"sweeper/sweep/resource"
)

// Result is all that one pass found and did. It holds no listing, only what a report shows.
type Result struct {
	Started, Finished time.Time
	// Deleting tells a sweep from a plan.
	Deleting    bool
	Interrupted bool
	Named       plan.Named
	// State is where the idle clocks are stored.
	State string
	// Regions are all that were scanned, by account and region.
	Regions []*Region
	// Errors make the run a failure. Warnings do not.
	Errors, Warnings []Fault
	// Unmatched are the rules or named targets that matched nothing.
	Unmatched []string
}

// Fault is something that went wrong, in one sentence. Its account and region are empty where it is wider than one.
type Fault struct {
	resource.Target
	Message string `json:"message"`
}

// Region is the result in one region of one account.
type Region struct {
	resource.Target
	AccountName string
	// Identity is the ARN of the caller.
	Identity string
	// Swept is set if deletes were begun.
	Swept bool
	// Rows are what goes, in order, and then the matched resources that stay.
	Rows []Row
	// LeftAllocated are addresses that stay although what they were bound to goes.
	LeftAllocated []Address
	Quotas        []Usage
	EmptyVPCs     []EmptyVPC
	Explanations  []Explanation

	remedies map[resource.Key]*Remedy
}

// Row is one resource in a report.
type Row struct {
	resource.Key
	Name, Description string
	// VPC is the VPC that it is or is in, if any.
	VPC, VPCName string
	// Stack names the failed stack that it is, or goes on account of.
	Stack    string
	Rule     string
	Outcome  resource.Outcome
	Reason   string
	Blockers []resource.Ref
	// Matched tells a resource that was asked for from one that goes with such a resource.
	Matched bool
	// BuiltIn marks a VPC's default group, default ACL and main route table.
	BuiltIn bool
	// Eligible is when a young resource comes of age.
	Eligible time.Time
	// BlockedSince is when scans by rules first found it blocked. It is zero for an ENI in use.
	BlockedSince time.Time
	Remedy       *Remedy
}

// Address is an Elastic IP.
type Address struct {
	ID string `json:"id"`
	IP string `json:"ip"`
}

func (r *Region) fill(planned *plan.Plan, going []plan.Decision, ledger resource.Ledger) {
	kept, staying := planned.Kept()
	r.Rows = make([]Row, 0, len(going)+staying)
	for _, decisions := range []iter.Seq[plan.Decision]{slices.Values(going), kept} {
		for d := range decisions {
			row := Row{
				Key: d.Resource.Key, Name: d.Resource.DisplayName(), Description: d.Resource.Description,
				Stack: d.Stack, Rule: d.Rule, Outcome: d.Outcome, Reason: d.Reason, Blockers: d.Blockers, Matched: d.Matched,
				BuiltIn: d.Resource.BuiltIn(), Eligible: d.Eligible,
				BlockedSince: ledger[d.Resource.Key].BlockedSince, Remedy: r.remedies[d.Resource.Key],
			}
			if d.VPC != nil {
				row.VPC, row.VPCName = d.VPC.ID, d.VPC.DisplayName()
			}
			r.Rows = append(r.Rows, row)
		}
	}
	outcomes := lo.SliceToMap(going, func(d plan.Decision) (resource.Key, resource.Outcome) { return d.Resource.Key, d.Outcome })
	for _, freed := range planned.Freed {
		if outcome := outcomes[freed.From]; outcome != resource.Blocked && outcome != resource.Failed && outcome != resource.Protected {
			r.LeftAllocated = append(r.LeftAllocated, Address{ID: freed.Address.ID, IP: freed.Address.Address})
		}
	}
	for i := range r.Quotas {
		r.Quotas[i].count(outcomes)
	}
}

func compareTargets(a, b resource.Target) int {
	return cmp.Or(cmp.Compare(a.Account, b.Account), cmp.Compare(a.Region, b.Region))
}

func (r *Result) sort() {
	slices.SortFunc(r.Regions, func(a, b *Region) int { return compareTargets(a.Target, b.Target) })
	for _, faults := range []*[]Fault{&r.Errors, &r.Warnings} {
		slices.SortFunc(*faults, func(a, b Fault) int {
			return cmp.Or(compareTargets(a.Target, b.Target), cmp.Compare(a.Message, b.Message))
		})
		*faults = slices.Compact(*faults)
	}
}

// Warn adds a warning about the run as a whole.
func (r *Result) Warn(message string) { r.Warnings = append(r.Warnings, Fault{Message: message}) }

// Rows yields every row, with its region.
func (r *Result) Rows() iter.Seq2[*Region, *Row] {
	return func(yield func(*Region, *Row) bool) {
		for _, region := range r.Regions {
			for i := range region.Rows {
				if !yield(region, &region.Rows[i]) {
					return
				}
			}
		}
	}
}

// Count is the number of resources with an outcome, a VPC's own defaults aside.
func (r *Result) Count(outcome resource.Outcome) int {
	n := 0
	for _, row := range r.Rows() {
		if row.Outcome == outcome && !row.BuiltIn {
			n++
		}
	}
	return n
}

// Failed reports whether a delete failed or anything was not fully scanned.
func (r *Result) Failed() bool { return len(r.Errors) > 0 || r.Count(resource.Failed) > 0 }

// Stuck reports whether anything is still blocked or draining.
func (r *Result) Stuck() bool { return r.Count(resource.Blocked)+r.Count(resource.Draining) > 0 }

// Consent is all that a plan shows as going.
func (r *Result) Consent() map[resource.Target]plan.Consent {
	consent := map[resource.Target]plan.Consent{}
	for region, row := range r.Rows() {
		if row.Outcome == resource.Planned || row.Outcome == resource.Draining {
			if consent[region.Target] == nil {
				consent[region.Target] = plan.Consent{}
			}
			consent[region.Target][row.Key] = true
		}
	}
	return consent
}

// Complete adds what the plan that was agreed to found in the regions where there was nothing to delete.
func (r *Result) Complete(shown *Result) {
	swept := shown.Consent()
	r.Regions = append(r.Regions, lo.Filter(shown.Regions, func(region *Region, _ int) bool { return swept[region.Target] == nil })...)
	r.Errors = append(r.Errors, lo.Filter(shown.Errors, func(fault Fault, _ int) bool { return swept[fault.Target] == nil })...)
	r.Warnings, r.Unmatched = append(r.Warnings, shown.Warnings...), shown.Unmatched
	r.sort()
}
