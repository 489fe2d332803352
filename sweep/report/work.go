package report

import (
	"fmt"
	"sync"

	"sweeper/sweep/resource"
)

// work counts deletes, for either kind of progress.
type work struct {
	mu          sync.Mutex
	total, done int
	// waits numbers each wait in hand, so that the oldest can be named.
	waits  map[*resource.Resource]int
	serial int
}

func (w *work) plan(going int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.total += going
}

func (w *work) deleted(r *resource.Resource) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if !r.BuiltIn() {
		w.done++
	}
}

func (w *work) wait(r *resource.Resource) (ended func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.waits == nil {
		w.waits = map[*resource.Resource]int{}
	}
	w.serial++
	w.waits[r] = w.serial
	return func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		delete(w.waits, r)
	}
}

func (w *work) status() (done, left int, waitsFor string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	var oldest *resource.Resource
	for r, serial := range w.waits {
		if oldest == nil || serial < w.waits[oldest] {
			oldest = r
		}
	}
	if oldest != nil {
		waitsFor = Noun(oldest.Kind) + " " + oldest.ID
		if oldest.Origin != nil && oldest.Origin.Lingers > 0 {
			waitsFor = oldest.Origin.Service + " to release " + oldest.ID
		}
		if more := len(w.waits) - 1; more > 0 {
			waitsFor += fmt.Sprintf(" and %d more", more)
		}
	}
	return w.done, w.total - w.done, Clean(waitsFor)
}
