package state

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"slices"
	"sync"

	"sweeper/sweep/resource"
)

// maxLine is far above any event. It bounds the memory that a file of rubbish can take.
const maxLine = 64 << 20

// maxUnreadable segments in a row mean that the store is out of reach, and each further one could cost a timeout.
const maxUnreadable = 3

type scanBuffer [128 << 10]byte

var scanBuffers = sync.Pool{New: func() any { return new(scanBuffer) }}

// findings are the matching events of one segment, and what was wrong with it.
type findings struct {
	day    day
	events []*resource.Event
	faults []error
	// unreadable is set when the segment could not be read to its end.
	unreadable bool
}

// History yields the events that match, oldest first. It holds only a few days' matches in memory.
// A damaged line or unreadable file yields an error that names it, and iteration goes on,
// unless several files in a row are unreadable.
func (s *Store) History(ctx context.Context, filter Filter) iter.Seq2[resource.Event, error] {
	return func(yield func(resource.Event, error) bool) {
		var current findings
		// Concurrent runs interleave, so a day is sorted once all of it has been read.
		finishDay := func() bool {
			slices.SortStableFunc(current.events, func(a, b *resource.Event) int { return a.Time.Compare(b.Time) })
			for _, event := range current.events {
				if !yield(*event, nil) {
					return false
				}
			}
			return true
		}
		unreadable := 0
		for found := range s.search(ctx, filter) {
			if ctx.Err() != nil {
				break
			}
			if found.day != current.day {
				if !finishDay() {
					return
				}
				current = findings{day: found.day}
			}
			current.events = append(current.events, found.events...)
			for _, fault := range found.faults {
				if !yield(resource.Event{}, fault) {
					return
				}
			}
			if !found.unreadable {
				unreadable = 0
			} else if unreadable++; unreadable == maxUnreadable {
				break
			}
		}
		if ctx.Err() != nil {
			yield(resource.Event{}, fmt.Errorf("stopped reading %s: %w", s.backend.locate(historyFolder), context.Cause(ctx)))
			return
		}
		finishDay()
	}
}

// search scans several segments at once, and yields their findings in order.
func (s *Store) search(ctx context.Context, filter Filter) iter.Seq[findings] {
	return func(yield func(findings) bool) {
		var scanners sync.WaitGroup
		defer scanners.Wait()
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()

		var window []chan findings
		for next, err := range s.segments(ctx, dayOf(filter.Since), dayOf(filter.Until)) {
			result := make(chan findings, 1)
			if err != nil {
				result <- findings{faults: []error{err}}
			} else {
				scanners.Go(func() { result <- s.scan(ctx, next, filter) })
			}
			if window = append(window, result); len(window) == s.backend.parallelism() {
				if !yield(<-window[0]) {
					return
				}
				window = window[1:]
			}
		}
		for _, result := range window {
			if !yield(<-result) {
				return
			}
		}
	}
}

func (s *Store) scan(ctx context.Context, from segment, filter Filter) findings {
	found := findings{day: from.day}
	buffer := scanBuffers.Get().(*scanBuffer)
	defer scanBuffers.Put(buffer)
	quick := filter.prefilter()
	err := s.backend.readHistory(ctx, from.name, func(r io.Reader) error {
		lines := bufio.NewScanner(r)
		lines.Buffer(buffer[:], maxLine)
		for number := 1; lines.Scan(); number++ {
			if len(lines.Bytes()) == 0 || quick.rulesOut(lines.Bytes()) {
				continue
			}
			event, err := s.decodeLine(lines.Bytes(), from, number)
			switch {
			case err == nil && filter.matches(event):
				found.events = append(found.events, event)
			case err != nil && lines.Err() == nil: // a line cut by a failed read is not damaged
				found.faults = append(found.faults, err)
			}
		}
		return lines.Err()
	})
	if err != nil {
		found.faults, found.unreadable = append(found.faults, err), true
	}
	return found
}

func (s *Store) decodeLine(text []byte, from segment, number int) (*resource.Event, error) {
	var line historyLine
	if err := json.Unmarshal(text, &line); err == nil && line.Format == format {
		return &line.Event, nil
	}
	where := fmt.Sprintf("line %d of %s", number, s.backend.locate(from.name))
	if line.Format > format {
		return nil, newerFormat(where, line.Format)
	}
	return nil, fmt.Errorf("%s %w and was skipped: remove the line to end this error", where, ErrDamaged)
}
