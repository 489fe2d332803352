package state

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"sweeper/sweep/resource"
)

// historyLine carries its own format, so that different releases can add to the same day.
type historyLine struct {
	Format int `json:"format"`
	resource.Event
}

// journal gathers the events that arrive during one write into the next.
type journal struct {
	mu      sync.Mutex
	next    *batch
	writing bool
}

type batch struct {
	lines map[day][]byte
	done  chan struct{}
	err   error // set before done is closed
}

// Record adds events to the history, durably by the time it returns nil. An event with no time gets the present.
// Concurrent calls share one write. To record the outcome of an interrupted call, pass a context that has not ended.
func (s *Store) Record(ctx context.Context, events ...resource.Event) error {
	if len(events) == 0 {
		return nil
	}
	lines, err := encodeEvents(events)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, s.limits.operation)
	defer cancel()
	if ctx.Err() == nil {
		joined := s.enqueue(lines)
		select {
		case <-joined.done:
			return joined.err
		case <-ctx.Done():
		}
	}
	return fmt.Errorf("stopped waiting to write %s: %w", s.backend.locate(historyFolder), context.Cause(ctx))
}

func encodeEvents(events []resource.Event) (map[day][]byte, error) {
	lines := map[day][]byte{}
	for _, event := range events {
		if event.Time.IsZero() {
			event.Time = time.Now()
		}
		event.Time = event.Time.UTC()
		line, err := json.Marshal(historyLine{format, event})
		if err != nil {
			return nil, fmt.Errorf("cannot encode the history of %s: %w", event.Action, err)
		}
		on := dayOf(event.Time)
		lines[on] = append(append(lines[on], line...), '\n')
	}
	return lines, nil
}

func (s *Store) enqueue(lines map[day][]byte) *batch {
	j := &s.journal
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.next == nil {
		j.next = &batch{lines: map[day][]byte{}, done: make(chan struct{})}
	}
	for on, more := range lines {
		j.next.lines[on] = append(j.next.lines[on], more...)
	}
	if !j.writing {
		j.writing = true
		go s.writeBatches()
	}
	return j.next
}

// dequeue takes the waiting batch. When there is none, the writer must stop.
func (j *journal) dequeue() *batch {
	j.mu.Lock()
	defer j.mu.Unlock()
	taken := j.next
	j.next, j.writing = nil, taken != nil
	return taken
}

func (s *Store) writeBatches() {
	for b := s.journal.dequeue(); b != nil; b = s.journal.dequeue() {
		for _, on := range slices.Sorted(maps.Keys(b.lines)) {
			// A batch serves many callers, so no one caller's context may end it.
			if b.err = s.backend.appendHistory(context.Background(), on, b.lines[on]); b.err != nil {
				break
			}
		}
		close(b.done)
	}
}
