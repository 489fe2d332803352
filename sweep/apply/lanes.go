package apply

import (
	"container/heap"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/samber/lo"

	"sweeper/sweep/plan"
	"sweeper/sweep/resource"
)

// filling is how long a call that takes many resources waits for more of them.
const filling = 100 * time.Millisecond

// ticket is a write that waits for its token.
type ticket struct {
	unit *unit
	step *plan.Step
	// repeat is set when an earlier attempt may have taken effect.
	repeat bool
	// expiry is when the reading that cleared it runs out.
	expiry time.Time
	// Once done is closed, either the write was withheld, or err is its result.
	done     chan struct{}
	withheld *ending
	err      error
}

// queue is a heap of the tickets for one action, the most urgent unit's first.
type queue []*ticket

func (q queue) Len() int           { return len(q) }
func (q queue) Less(i, j int) bool { return q[i].unit.rank < q[j].unit.rank }
func (q queue) Swap(i, j int)      { q[i], q[j] = q[j], q[i] }
func (q *queue) Push(t any)        { *q = append(*q, t.(*ticket)) }
func (q *queue) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}

// lanes has one queue for each token bucket. Choosing the write only once its token
// is in hand finishes units one after another, which keeps the later buckets busy too.
type lanes struct {
	run    *run
	mu     sync.Mutex
	queues map[string]*queue
}

// submit makes one write, and returns when it has been answered or withheld.
func (l *lanes) submit(ctx context.Context, u *unit, step *plan.Step, repeat bool) *ticket {
	t := &ticket{unit: u, step: step, repeat: repeat, done: make(chan struct{})}
	method := l.run.Cloud.Method(step.Resource.Kind, step.Op)
	l.mu.Lock()
	if l.queues[method.Action] == nil {
		l.queues[method.Action] = &queue{}
		go l.drive(ctx, method)
	}
	heap.Push(l.queues[method.Action], t)
	l.mu.Unlock()
	<-t.done
	return t
}

// drive serves one queue until it is empty.
func (l *lanes) drive(ctx context.Context, method resource.Method) {
	for !l.retire(method.Action) {
		// Both end early only with ctx, and then every ticket is withheld.
		_ = l.run.Cloud.Admit(ctx, method.Action)
		if method.Batch > 1 {
			_ = sleep(ctx, filling)
		}
		var batch []*ticket
		for len(batch) < method.Batch {
			t := l.next(method.Action)
			if t == nil {
				break
			}
			// The queue alone can outlast a reading, so this check comes after the token.
			if t.expiry, t.withheld = t.unit.clear(ctx, t.step); t.withheld != nil {
				close(t.done)
			} else {
				batch = append(batch, t)
			}
		}
		if len(batch) > 0 {
			go l.send(ctx, method, batch)
		}
	}
}

func (l *lanes) next(action string) *ticket {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.queues[action].Len() == 0 {
		return nil
	}
	return heap.Pop(l.queues[action]).(*ticket)
}

func (l *lanes) retire(action string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.queues[action].Len() > 0 {
		return false
	}
	delete(l.queues, action)
	return true
}

// send makes one call, and records it before and after.
func (l *lanes) send(ctx context.Context, method resource.Method, batch []*ticket) {
	r := l.run
	defer func() {
		for _, t := range batch {
			close(t.done)
		}
	}()
	for _, t := range batch {
		r.intend(t.step)
	}
	r.record(lo.Map(batch, func(t *ticket, _ int) resource.Event { return event(t.step, method, resource.Started, nil) })...)
	if ctx.Err() != nil {
		for _, t := range batch {
			t.withheld = stopped()
		}
		r.record(lo.Map(batch, func(t *ticket, _ int) resource.Event { return event(t.step, method, resource.Refused, errNotSent) })...)
		return
	}
	expiry := lo.EarliestBy(batch, func(t *ticket) time.Time { return t.expiry }).expiry
	errs := r.Cloud.Do(r.sent, expiry, lo.Map(batch, func(t *ticket, _ int) resource.Change { return t.step.Change }))
	r.record(lo.Map(batch, func(t *ticket, i int) resource.Event {
		t.err = errs[i]
		phase := t.phase()
		if phase != resource.Refused {
			r.noteCut(t.step)
		}
		return event(t.step, method, phase, lo.Ternary(errors.Is(t.err, resource.ErrGone), nil, t.err))
	})...)
}

func (t *ticket) phase() resource.Phase {
	switch gone := errors.Is(t.err, resource.ErrGone); {
	case t.err == nil, gone && t.repeat:
		return resource.Succeeded
	case gone:
		return resource.Needless
	case errors.Is(t.err, resource.ErrUnanswered), errors.Is(t.err, context.Canceled):
		return resource.Unanswered
	}
	return resource.Refused
}

var errNotSent = errors.New("not sent, as the run had stopped")

func event(step *plan.Step, method resource.Method, phase resource.Phase, err error) resource.Event {
	e := resource.Event{Phase: phase, Rule: step.Rule, Op: step.Op, Action: method.Action, Resource: step.Resource}
	for _, carried := range step.With {
		e.With = append(e.With, carried.Ref)
	}
	if err != nil {
		e.Error = err.Error()
	}
	return e
}

// record stops the run if history cannot be written.
func (r *run) record(events ...resource.Event) {
	if err := r.Record(r.sent, events...); err != nil {
		r.stop(fmt.Errorf("nothing is deleted while history cannot be written: %w", err))
	}
}
