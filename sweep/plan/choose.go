package plan

import (
	"slices"
	"time"

	"github.com/samber/lo"

	"sweeper/rules"
	"sweeper/sweep/resource"
)

// choose finds the candidates: what is matched, and what would go with it.
func (g *graph) choose() {
	if g.Named.IsEmpty() {
		for _, n := range g.nodes {
			if n.role >= resource.Network {
				n.match = g.Rules.Match(n.Resource, n.homes())
			}
		}
	} else {
		g.matchNamed()
	}
	for _, n := range g.nodes {
		for _, rule := range n.match.Rules {
			g.matches[rule] = true
		}
		if !n.matched() {
			n.match = g.matchIntent(n)
		}
	}
	for _, n := range g.nodes {
		if n.matched() && !g.retainedFromRetry(n) {
			g.nominate(n, nil)
		}
	}
	for _, n := range g.nodes {
		if n.role == resource.Link && len(n.vpcs) > 1 && lo.EveryBy(n.vpcs, isCandidate) {
			g.nominate(n, n.vpcs[0])
		}
		if g.Named.WithOwners && n.isOwnerOrTemplate() {
			if around := n.doomedSurroundings(); len(around) > 0 {
				g.nominate(n, around[0])
			}
		}
	}
	for _, n := range g.nodes {
		n.passing = !n.candidate && g.transient(n)
	}
}

func isCandidate(n *node) bool { return n.candidate }

// homes are the VPCs that a rule's vpc condition is tried on. What is partly elsewhere has none.
func (n *node) homes() []*resource.Resource {
	if n.Elsewhere || !n.unlisted.IsZero() {
		return nil
	}
	return resources(n.vpcs)
}

// retainedFromRetry reports whether n is left behind by a stack that is to be retried.
// Were such a VPC a candidate, it would freeze the very subnets that the retry must delete.
func (g *graph) retainedFromRetry(n *node) bool {
	return n.Guard.Retained && slices.ContainsFunc(g.resolve(n.HeldBy), (*node).matched)
}

// nominate makes n a candidate, along with all that would go with it.
func (g *graph) nominate(n, cause *node) {
	if n.cause == nil && !n.standsAlone() {
		n.cause = cause
	}
	if !n.candidate {
		n.candidate = true
		g.nominateInside(n)
	}
	if cause != nil && cause.role == resource.Stack && (n.Kind == resource.Subnet || n.Kind == resource.Group) {
		for _, user := range n.users {
			if user.Kind == resource.Interface {
				g.nominate(user, n)
			}
		}
	}
}

func (g *graph) nominateInside(n *node) {
	if n.role == resource.Stack && n.Guard.Why != "" {
		return
	}
	for _, rider := range n.riders {
		g.nominate(rider, n)
	}
	for _, part := range n.contents {
		if part.role == resource.Network || part.role == resource.Part {
			g.nominate(part, n)
		}
	}
}

// doomedSurroundings returns the candidate VPCs, or else subnets, that n lies wholly inside.
func (n *node) doomedSurroundings() []*node {
	if len(n.homes()) == 0 {
		return nil
	}
	if lo.EveryBy(n.vpcs, isCandidate) {
		return n.vpcs
	}
	subnets := lo.Filter(n.uses, func(used *node, _ int) bool { return used.Kind == resource.Subnet })
	if lo.EveryBy(subnets, isCandidate) {
		return subnets
	}
	return nil
}

// rule names the rule or target on whose account n goes.
func (n *node) rule() string {
	switch {
	case n.matched():
		return n.match.Rules[0]
	case n.cause != nil:
		return n.cause.rule()
	}
	return ""
}

func (n *node) minAge() time.Duration {
	if n.cause == nil {
		return n.match.MinAge
	}
	return max(n.match.MinAge, n.cause.minAge())
}

// matchIntent matches what an earlier run cut loose, or was about to, and did not get to delete.
func (g *graph) matchIntent(n *node) rules.Match {
	intent := g.Ledger[n.Key].Intent
	if !g.wantsIntent(intent) || n.VPC != "" {
		return rules.Match{}
	}
	return rules.Match{Rules: []string{intent.Rule}, MinAge: intent.MinAge}
}

// wantsIntent keeps a run with named targets to the leftovers of those same targets.
func (g *graph) wantsIntent(intent resource.Intent) bool {
	return !intent.IsZero() && (g.Named.IsEmpty() || slices.Contains(g.Named.Labels(), intent.Rule) || slices.Contains(g.Named.IDs, intent.VPC))
}

// intents covers whatever would no longer be matched once the plan has cut it loose from its VPC.
func (g *graph) intents() map[resource.Key]resource.Intent {
	intents := map[resource.Key]resource.Intent{}
	for _, n := range g.nodes {
		if !n.goes() || n.VPC == "" || n.carrier != nil {
			continue
		}
		detaches := slices.ContainsFunc(n.Ties, func(tie resource.Tie) bool { return tie.Op == resource.Detach })
		if !detaches && n.role != resource.Address {
			continue
		}
		if !g.Named.IsEmpty() || len(g.Rules.Match(n.Resource, nil).Rules) == 0 {
			intents[n.Key] = resource.Intent{Rule: n.rule(), VPC: n.VPC, MinAge: n.minAge(), At: g.Now}
		}
	}
	return intents
}
