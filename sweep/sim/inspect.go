package sim

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/samber/lo"
)

// Resource is a copy of what the world knows about one resource.
type Resource struct {
	Account, Region string
	Kind            Kind
	// Key is what Add returned. ID is AWS's ID, or the name where it has none.
	Key, ID string
	// Name is the Name tag, or else the resource's own name.
	Name, Owner, VPC, State string
	// Parent is the key of the resource that it came with, and goes with.
	Parent  string
	Tags    map[string]string
	Created time.Time
	Spec    Spec
	// Hidden is true for a managed resource.
	Hidden bool
	// Gone is true however it went. Changed is true if a call altered it or began
	// its deletion. Aimed is true if a write named it, whatever the answer.
	Gone, Changed, Aimed bool
}

// Call is one request that reached the world.
type Call struct {
	At              time.Time
	Account, Region string
	// Action is the IAM action, such as "ec2:DeleteSubnet".
	Action string
	Write  bool
	// Targets are the keys that a write named.
	Targets []string
	// Code is the error code, empty on success and in hooks.
	Code string
	// Throttled is true if a rate limit refused the call.
	Throttled bool
}

// Calls returns the calls so far, in the order in which they took effect.
func (w *World) Calls() []Call {
	defer w.lock()()
	return slices.Clone(w.calls)
}

// Writes returns the calls that tried to change something.
func (w *World) Writes() []Call {
	return lo.Filter(w.Calls(), func(c Call, _ int) bool { return c.Write })
}

// ResetCalls empties the log of calls.
func (w *World) ResetCalls() {
	defer w.lock()()
	w.calls = nil
}

// Resources returns every resource that any region has or had.
func (w *World) Resources() []Resource {
	defer w.lock()()
	return lo.FlatMap(w.regions, func(r *Region, _ int) []Resource { return r.resources() })
}

// Resources returns every resource that the region has or had, oldest first.
func (r *Region) Resources() []Resource {
	defer r.world.lock()()
	return r.resources()
}

// Get returns one resource, gone or not.
func (r *Region) Get(key string) Resource {
	defer r.world.lock()()
	return r.resource(r.must(key))
}

// Gone reports whether a resource no longer exists.
func (r *Region) Gone(key string) bool { return r.Get(key).Gone }

// Changed reports whether a call altered a resource or began its deletion.
func (r *Region) Changed(key string) bool { return r.Get(key).Changed }

// Aimed reports whether any write named a resource, even one that was refused.
func (r *Region) Aimed(key string) bool { return r.Get(key).Aimed }

// Find returns the keys of the existing resources of a kind that refer to key,
// such as a VPC's groups or a subnet's ENIs, or that came with it, such as an owner's ENIs.
func (r *Region) Find(kind Kind, key string) []string {
	defer r.world.lock()()
	found := lo.Union(r.referrers(kind, key), r.childrenOf(r.must(key), kind))
	return lo.FilterMap(found, func(n *node, _ int) (string, bool) { return n.key, !n.gone })
}

// DefaultGroup returns the ID of a VPC's default security group.
func (r *Region) DefaultGroup(vpc string) string {
	defer r.world.lock()()
	return r.vpcDefault(vpc, KindGroup).id
}

// ARN returns a resource's ARN, which for a stack is its stack ID.
func (r *Region) ARN(key string) string {
	defer r.world.lock()()
	return r.arn(r.must(key))
}

func (r *Region) resources() []Resource {
	return lo.FilterMap(r.all, func(n *node, _ int) (Resource, bool) {
		return r.resource(n), n.kind != kindRouteAssociation && n.kind != kindACLAssociation
	})
}

func (r *Region) resource(n *node) Resource {
	return Resource{
		Account: r.Account, Region: r.Name, Kind: n.kind, Key: n.key, ID: n.id,
		Name: cmp.Or(n.tags["Name"], n.name), Owner: n.owner, VPC: n.vpc, State: n.state,
		Parent: lo.FromPtr(n.parent).key, Tags: maps.Clone(n.tags), Created: n.created, Spec: n.spec,
		Hidden: n.hidden, Gone: n.gone, Changed: n.changed, Aimed: n.aimed,
	}
}
