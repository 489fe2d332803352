package sim

import "time"

// drop makes n and whatever came with it cease to exist.
func (r *Region) drop(n *node) {
	if n.gone {
		return
	}
	n.gone, n.deleting = true, false
	for _, child := range r.children[n] {
		if !child.deleting {
			r.drop(child)
		}
	}
	if r.world.options.Lag == 0 {
		r.settle(n)
		return
	}
	r.world.after(r.world.options.Lag, func() { r.settle(n) })
}

// A leaver lets go of other resources once its own is gone.
type leaver interface{ leave(*Region, *node) }

func (r *Region) settle(n *node) {
	n.settled = true
	n.state = traits[n.kind].tombstone
	r.block(n, nil)
	if l, ok := n.spec.(leaver); ok {
		l.leave(r, n)
	}
}

// delete is drop at a client's request.
func (r *Region) delete(n *node) {
	r.condemn(n)
	r.drop(n)
}

func (r *Region) condemn(n *node) {
	n.changed = true
	for _, child := range r.children[n] {
		if !child.gone {
			r.condemn(child)
		}
	}
}

// deleteUnblocked is the synchronous delete of most EC2 resources.
func (r *Region) deleteUnblocked(n *node) error {
	if r.blockers[n.key] > 0 {
		if n.kind == KindGroup {
			return refuse("DependencyViolation", "resource %s has a dependent object", n.id)
		}
		return refuse("DependencyViolation", "The %s '%s' has dependencies and cannot be deleted.", n.kind, n.id)
	}
	r.delete(n)
	return nil
}

// deleteSlowly shows n in a passing state, and deletes it after the delay.
func (r *Region) deleteSlowly(n *node, state string) {
	if n.deleting || n.gone {
		return
	}
	r.condemn(n)
	n.deleting, n.state = true, state
	r.world.after(r.world.options.DeleteDelay, func() { r.drop(n) })
}

// drainInterfaces lets an owner's ENIs outlive it by the drain delay, counted from start.
func (r *Region) drainInterfaces(owner *node, start time.Duration) {
	for _, eni := range r.childrenOf(owner, KindInterface) {
		eni.changed = true
		r.drain(eni, start+r.world.options.DrainDelay)
	}
}

func (r *Region) drain(eni *node, delay time.Duration) {
	eni.deleting = true
	r.world.after(delay, func() {
		eni.deleting = false
		if eni.spec.(Interface).Leaks {
			r.detach(eni)
		} else {
			r.drop(eni)
		}
	})
}

func (r *Region) detach(eni *node) {
	edit(r, eni, func(i *Interface) { i.InUse, i.Instance, i.PublicIP = false, "", false })
}

// A destroyer has a delete call that can refuse or take time. Both that call
// and CloudFormation go through it.
type destroyer interface{ destroy(*Region, *node) error }

func (r *Region) destroy(n *node) error {
	if n.owner != r.Account {
		return notYours(n)
	}
	if d, ok := n.spec.(destroyer); ok {
		return d.destroy(r, n)
	}
	return r.deleteUnblocked(n)
}

func notYours(n *node) error {
	return refuse("UnauthorizedOperation", "%s belongs to account %s", n.id, n.owner)
}
