package sim

import (
	"maps"
	"slices"

	"github.com/samber/lo"
)

// Fleet is an AppStream fleet. It runs, with ENIs, unless it is Stopped.
type Fleet struct {
	Name    string
	In      Placement
	Stopped bool
	// Stacks are the keys of the AppStream stacks that it is associated with.
	Stacks []string
	// IgnoredDisassociations is how many DisassociateFleet calls answer OK and do nothing.
	IgnoredDisassociations int
}

const (
	fleetRunning  = "RUNNING"
	fleetStopping = "STOPPING"
	fleetStopped  = "STOPPED"
)

func (f Fleet) shape() shape {
	return shape{
		kind: KindFleet, name: f.Name, state: lo.Ternary(f.Stopped, fleetStopped, fleetRunning),
		names: slices.Concat(f.In.keys(), f.Stacks),
	}
}

func (f Fleet) furnish(r *Region, n *node) {
	if !f.Stopped {
		r.plug(n, f.In, Interface{
			Description: "AppStream 2.0 - fleet: " + f.Name + " - 6c1f0b7d2e9a4358", AttachmentOwner: StrangerAccount,
		})
	}
}

func (f Fleet) destroy(r *Region, n *node) error {
	switch {
	case len(f.Stacks) > 0:
		return refuse("ResourceInUseException", "The fleet %s is associated with a stack.", n.id)
	case n.state != fleetStopped:
		return refuse("ResourceInUseException", "The fleet %s is %s, and must be stopped first.", n.id, n.state)
	}
	r.delete(n)
	return nil
}

func (r *Region) stopFleet(n *node) {
	if n.state == fleetStopped {
		return
	}
	n.changed, n.state = true, fleetStopping
	r.world.after(r.world.options.DeleteDelay, func() { n.state = fleetStopped })
	r.drainInterfaces(n, r.world.options.DeleteDelay)
}

// AppStreamStack is an AppStream stack. Fleet.Stacks associates it.
type AppStreamStack struct{ Name string }

func (s AppStreamStack) shape() shape { return shape{kind: KindAppStreamStack, name: s.Name} }

func (AppStreamStack) destroy(r *Region, n *node) error {
	if len(r.referrers(KindFleet, n.key)) > 0 {
		return refuse("ResourceInUseException", "The stack %s is associated with a fleet.", n.id)
	}
	r.delete(n)
	return nil
}

var appStreamPages = pageSizes{least: 1, most: 25, usual: 25}

var appStreamOperations = operations{
	"DescribeFleets":       {run: describeFleets},
	"DescribeStacks":       {run: describeAppStreamStacks},
	"ListAssociatedStacks": {run: listAssociatedStacks},
	"ListAssociatedFleets": {run: listAssociatedFleets},
	"ListTagsForResource":  {run: listAppStreamTags},

	"StopFleet": write(KindFleet, inputName, func(q *request, n *node) error {
		q.stopFleet(n)
		return nil
	}),
	"DisassociateFleet": {disassociateFleet, func(q *request) []string {
		return []string{Key(KindFleet, q.input.FleetName), Key(KindAppStreamStack, q.input.StackName)}
	}},
	"DeleteFleet": deletion(KindFleet, inputName),
	"DeleteStack": deletion(KindAppStreamStack, inputName),
}

func disassociateFleet(q *request) (reply, error) {
	fleet, err := q.target(KindFleet, q.input.FleetName)
	if err != nil {
		return nil, err
	}
	stack, err := q.target(KindAppStreamStack, q.input.StackName)
	if err != nil {
		return nil, err
	}
	edit(q.Region, fleet, func(f *Fleet) {
		if f.IgnoredDisassociations > 0 {
			f.IgnoredDisassociations--
		} else if slices.Contains(f.Stacks, stack.key) {
			f.Stacks = lo.Without(f.Stacks, stack.key)
			fleet.changed, stack.changed = true, true
		}
	})
	return struct{}{}, nil
}

// wireAppStream is a fleet or a stack.
type wireAppStream struct {
	Name, Arn   string
	CreatedTime timestamp
	State       string         `json:",omitempty"`
	VpcConfig   *wireVPCConfig `json:",omitempty"`
}

type wireAppStreamPage struct {
	Fleets, Stacks []wireAppStream `json:",omitempty"`
	Names          []string        `json:",omitempty"`
	NextToken      string          `json:",omitempty"`
}

func (q *request) renderAppStream(n *node) (wireAppStream, bool) {
	out := wireAppStream{Name: n.id, Arn: q.arn(n), CreatedTime: timestamp(n.created), State: n.state}
	if f, ok := n.spec.(Fleet); ok {
		out.VpcConfig = &wireVPCConfig{Subnets: f.In.Subnets, Groups: f.In.Groups}
	}
	return out, true
}

func describeFleets(q *request) (reply, error) {
	fleets, next, err := pageNamed(q, q.inputCursor(appStreamPages), KindFleet, q.input.Names, q.renderAppStream)
	return wireAppStreamPage{Fleets: fleets, NextToken: next}, err
}

func describeAppStreamStacks(q *request) (reply, error) {
	stacks, next, err := pageNamed(q, q.inputCursor(appStreamPages), KindAppStreamStack, q.input.Names, q.renderAppStream)
	return wireAppStreamPage{Stacks: stacks, NextToken: next}, err
}

func listAssociatedStacks(q *request) (reply, error) {
	var stacks []*node
	if fleet := q.live(Key(KindFleet, q.input.FleetName)); fleet != nil {
		stacks = lo.Map(fleet.spec.(Fleet).Stacks, func(key string, _ int) *node { return q.must(key) })
	}
	return q.pageOfNames(inOrder(stacks))
}

func listAssociatedFleets(q *request) (reply, error) {
	return q.pageOfNames(q.referrers(KindFleet, Key(KindAppStreamStack, q.input.StackName)))
}

func (q *request) pageOfNames(nodes []*node) (reply, error) {
	names, next, err := page(q, q.inputCursor(appStreamPages), nodes, renderID)
	return wireAppStreamPage{Names: names, NextToken: next}, err
}

func renderID(n *node) (string, bool) { return n.id, true }

func listAppStreamTags(q *request) (reply, error) {
	n, err := q.byARN(q.input.ResourceArn, KindFleet, KindAppStreamStack)
	if err != nil {
		return nil, err
	}
	return struct {
		Tags map[string]string `json:",omitempty"`
	}{maps.Clone(n.tags)}, nil
}
