package daemon

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"github.com/samber/lo"

	"sweeper/config"
	"sweeper/sweep"
	"sweeper/sweep/page"
	"sweeper/sweep/resource"
)

// board holds the latest word on each region, whichever pass it came from. What is posted is never changed.
type board struct {
	mu    sync.Mutex
	facts facts
	// edition counts the regions posted so far.
	edition          uint64
	regions          map[resource.Target]posting
	errors, warnings []sweep.Fault
	scanned          time.Time
}

// facts are what the board knows beyond the regions.
type facts struct {
	settings    config.Daemon
	status      page.Status
	lastSuccess time.Time
	activity    page.Activity
}

type posting struct {
	// region is nil while it cannot be reached.
	region  *sweep.Region
	edition uint64
}

func newBoard(version string) *board {
	return &board{
		facts:   facts{settings: config.Default().Daemon, status: page.Status{Version: version}},
		regions: map[resource.Target]posting{},
	}
}

func (b *board) update(change func(*facts)) {
	b.mu.Lock()
	defer b.mu.Unlock()
	change(&b.facts)
}

func (b *board) read() facts {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.facts
}

func (b *board) status() page.Status {
	f := b.read()
	f.status.Now, f.status.Deleting, f.status.Schedule = time.Now().In(f.settings.Timezone), f.settings.Delete, f.settings.Schedule
	return f.status
}

func (b *board) currentEdition() uint64 {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.edition
}

func (b *board) post(region *sweep.Region) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.edition++
	b.regions[region.Target], b.scanned = posting{region, b.edition}, time.Now()
}

// settle takes a finished pass's faults, and takes down the regions that it should have seen and did not.
// It returns those that are gone for good, rather than out of reach.
func (b *board) settle(p *pass) (gone []resource.Target) {
	b.mu.Lock()
	defer b.mu.Unlock()
	replace := func(old, found []sweep.Fault) []sweep.Fault {
		return lo.Uniq(append(lo.Reject(old, func(f sweep.Fault, _ int) bool { return p.visits(f.Target) }), found...))
	}
	b.errors, b.warnings, b.scanned = replace(b.errors, p.result.Errors), replace(b.warnings, p.result.Warnings), p.result.Finished

	faulty := lo.SliceToMap(p.result.Errors, func(f sweep.Fault) (resource.Target, bool) { return f.Target, true })
	for target, posted := range b.regions {
		switch {
		case posted.edition > p.edition || !p.visits(target):
		case faulty[target] || faulty[resource.Target{Account: target.Account}] || faulty[resource.Target{}]:
			b.regions[target] = posting{edition: posted.edition}
		default:
			delete(b.regions, target)
			gone = append(gone, target)
		}
	}
	return gone
}

// result is the board as if one pass had found it all.
func (b *board) result() *sweep.Result {
	b.mu.Lock()
	defer b.mu.Unlock()
	regions := lo.FilterMapToSlice(b.regions, func(_ resource.Target, p posting) (*sweep.Region, bool) { return p.region, p.region != nil })
	slices.SortFunc(regions, func(x, y *sweep.Region) int {
		return cmp.Or(cmp.Compare(x.Account, y.Account), cmp.Compare(x.Region, y.Region))
	})
	return &sweep.Result{Started: b.scanned, Finished: b.scanned, Regions: regions, Errors: b.errors, Warnings: b.warnings}
}
