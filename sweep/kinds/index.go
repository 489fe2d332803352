package kinds

import (
	"slices"

	"sweeper/sweep/resource"
)

// index finds the items of a scan.
type index struct {
	byKey  map[resource.Key]*item
	byKind map[resource.Kind][]*item
	gone   map[resource.Key]bool
	// byVPC, byAlias and byStack are built for a kind when it is first asked about.
	byVPC, byAlias, byStack map[resource.Kind]map[string][]*item
}

func newIndex(items []*item, gone map[resource.Key]bool) *index {
	x := &index{
		byKey: make(map[resource.Key]*item, len(items)), byKind: map[resource.Kind][]*item{}, gone: gone,
		byVPC: map[resource.Kind]map[string][]*item{}, byAlias: map[resource.Kind]map[string][]*item{}, byStack: map[resource.Kind]map[string][]*item{},
	}
	for _, it := range items {
		x.byKey[it.Key] = it
		x.byKind[it.Kind] = append(x.byKind[it.Kind], it)
	}
	return x
}

func idKey(kind resource.Kind, id string) resource.Key {
	return resource.Key{Ref: resource.Ref{Kind: kind, ID: id}}
}

// get returns the item of a kind whose IDs AWS assigns, or nil.
func (x *index) get(kind resource.Kind, id string) *item { return x.byKey[idKey(kind, id)] }

// in returns the items of a kind that are in, or attached to, a VPC.
func (x *index) in(kind resource.Kind, vpc string) []*item {
	return x.grouped(x.byVPC, kind, func(it *item) []string {
		vpcs := []string{it.VPC}
		for _, used := range it.Uses {
			if used.Kind == resource.VPC {
				vpcs = append(vpcs, used.ID)
			}
		}
		return vpcs
	})[vpc]
}

// called returns the items of a kind with this ID, own name, ARN or address.
func (x *index) called(kind resource.Kind, alias string) []*item {
	return x.grouped(x.byAlias, kind, func(it *item) []string { return []string{it.ID, it.Name, it.ARN, it.Address} })[alias]
}

// taggedFor returns the items that have a stack's tags.
func (x *index) taggedFor(stackID string) []*item {
	var tagged []*item
	for kind := range x.byKind {
		tagged = append(tagged, x.grouped(x.byStack, kind, func(it *item) []string { return []string{it.Tags[stackIDTag]} })[stackID]...)
	}
	return tagged
}

func (x *index) grouped(cache map[resource.Kind]map[string][]*item, kind resource.Kind, keys func(*item) []string) map[string][]*item {
	if cache[kind] == nil {
		cache[kind] = map[string][]*item{}
		for _, it := range x.byKind[kind] {
			for _, key := range slices.Compact(keys(it)) {
				if key != "" {
					cache[kind][key] = append(cache[kind][key], it)
				}
			}
		}
	}
	return cache[kind]
}

// assignOwners gives each ENI the owners that claim one of its marks.
func (x *index) assignOwners() {
	claimants := map[mark][]resource.Ref{}
	for _, k := range sortedKinds() {
		for _, it := range x.byKind[k.name] {
			for _, claim := range it.claims {
				if refs := claimants[claim]; len(refs) == 0 || refs[len(refs)-1] != it.Ref {
					claimants[claim] = append(refs, it.Ref)
				}
			}
		}
	}
	for _, eni := range x.byKind[resource.Interface] {
		eni.Owners = nil
		for _, m := range eni.marks {
			if eni.Owners = claimants[m]; eni.Owners != nil {
				break
			}
		}
	}
}
