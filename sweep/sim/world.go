// Package sim is a simulated AWS that the real SDK clients can talk to.
//
// It refuses what AWS refuses, pages and throttles, and knows nothing of the
// engine that it tests. It starts no goroutines: delayed effects are applied
// when the world is next looked at, so it also runs inside testing/synctest.
// Every exported method is safe to call while the world is served, and from a
// Hook. A builder given an unknown key panics, since that is a bug in a test.
package sim

import (
	"math/rand/v2"
	"slices"
	"sort"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// Options set how slow and unreliable a World is.
// The zero value is instant and fault-free, with AWS's rate limits.
type Options struct {
	// Seed decides IDs, faults and empty pages.
	Seed uint64
	// ReadLatency and WriteLatency are the round trip of one call.
	ReadLatency, WriteLatency time.Duration
	// DeleteDelay is how long an asynchronous delete, detach or stop takes.
	DeleteDelay time.Duration
	// DrainDelay is how long ENIs outlive a function, balancer, fleet or SageMaker endpoint.
	DrainDelay time.Duration
	// Lag is how long a deleted thing is still listed and still blocks.
	Lag time.Duration
	// PageCap, if set, shortens every page to it and makes some pages empty.
	PageCap int
	// PageOrder picks the order of listings. Zero is oldest first.
	PageOrder uint16
	// BucketShare is the part of each rate limit that other clients leave. Zero means all.
	BucketShare float64
	// NoThrottle switches the rate limits off.
	NoThrottle bool
	// FaultRate is the share of calls that end in a 500, a reset or a lost reply.
	FaultRate float64
}

// World is a set of simulated accounts. It is an http.Handler and an http.RoundTripper.
type World struct {
	mu      sync.Mutex
	options Options
	random  *rand.Rand
	now     time.Time
	events  []event // soonest first
	regions []*Region
	places  map[place]*Region
	homes   map[string]*Region // by VPC ID
	buckets map[bucketKey]*rate.Limiter
	hooks   []*Hook
	calls   []Call
	directory
}

type place struct{ account, region string }

type event struct {
	at     time.Time
	happen func()
}

// New returns a world in which every account and region exists, with only a default VPC.
func New(options Options) *World {
	return &World{
		options:   options,
		random:    rand.New(rand.NewPCG(options.Seed, 0)),
		places:    map[place]*Region{},
		homes:     map[string]*Region{},
		buckets:   map[bucketKey]*rate.Limiter{},
		directory: newDirectory(),
	}
}

// Configure changes the options of a running world, and refills its rate limits.
func (w *World) Configure(change func(*Options)) {
	defer w.lock()()
	change(&w.options)
	clear(w.buckets)
}

// Region returns one region of an account, creating it on first use.
func (w *World) Region(account, name string) *Region {
	defer w.lock()()
	return w.region(account, name)
}

func (w *World) region(account, name string) *Region {
	at := place{account, name}
	if w.places[at] == nil {
		w.places[at] = newRegion(w, at)
		w.regions = append(w.regions, w.places[at])
	}
	return w.places[at]
}

// lock takes the world's lock and lets everything that is due happen.
// Each event sees its own time, so a chain of delays does not depend on who looks when.
func (w *World) lock() (unlock func()) {
	w.mu.Lock()
	now := time.Now()
	for len(w.events) > 0 && !w.events[0].at.After(now) {
		next := w.events[0]
		w.events = w.events[1:]
		w.now = next.at
		next.happen()
	}
	w.now = now
	return w.mu.Unlock
}

// after schedules an event. Those due at the same time keep their order.
func (w *World) after(delay time.Duration, happen func()) {
	at := w.now.Add(delay)
	i := sort.Search(len(w.events), func(i int) bool { return w.events[i].at.After(at) })
	w.events = slices.Insert(w.events, i, event{at, happen})
}
