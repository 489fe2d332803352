package apply

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/graph-gophers/dataloader/v7"
	"github.com/samber/lo"

	"sweeper/sweep/resource"
)

const (
	// A wait is polled every briskPoll for briskPeriod, and then ever more slowly.
	briskPoll   = 400 * time.Millisecond
	briskPeriod = 15 * time.Second
	slowestPoll = 32 * briskPoll
	// gathering is how long a read waits for others of its kind to join it.
	gathering = 20 * time.Millisecond
)

var errWaitOver = errors.New("the wait is over")

type loader = dataloader.Loader[*resource.Resource, *resource.Resource]

// poller reads resources again, one call for all of a kind that are due.
type poller struct {
	cloud Cloud
	epoch time.Time

	mu      sync.Mutex
	loaders map[resource.Kind]*loader
}

func newPoller(cloud Cloud) *poller {
	return &poller{cloud: cloud, epoch: time.Now(), loaders: map[resource.Kind]*loader{}}
}

// read returns a resource as it is now, or nil if it is gone.
func (p *poller) read(ctx context.Context, r *resource.Resource) (*resource.Resource, error) {
	p.mu.Lock()
	if p.loaders[r.Kind] == nil {
		p.loaders[r.Kind] = dataloader.NewBatchedLoader(p.readAll,
			dataloader.WithCache[*resource.Resource, *resource.Resource](&dataloader.NoCache[*resource.Resource, *resource.Resource]{}),
			dataloader.WithWait[*resource.Resource, *resource.Resource](gathering))
	}
	batch := p.loaders[r.Kind]
	p.mu.Unlock()
	return batch.Load(ctx, r)()
}

func (p *poller) readAll(ctx context.Context, watched []*resource.Resource) []*dataloader.Result[*resource.Resource] {
	found, err := p.cloud.Poll(ctx, watched)
	return lo.Map(watched, func(r *resource.Resource, _ int) *dataloader.Result[*resource.Resource] {
		return &dataloader.Result[*resource.Resource]{Data: found[r.Key], Error: err}
	})
}

// until reads r, at least once, until it is gone, settled says so, or a wait of that length is over. It returns what it read last.
func (p *poller) until(ctx context.Context, r *resource.Resource, began time.Time, length time.Duration, settled func(*resource.Resource) bool) (*resource.Resource, error) {
	deadline, answered := began.Add(length), time.Now()
	for {
		current, err := p.read(ctx, r)
		switch answered = lo.Ternary(err == nil, time.Now(), answered); {
		case err == nil && (current == nil || settled(current)):
			return current, nil
		case err != nil && (!resource.IsTransient(err) || time.Since(answered) >= min(length, maxOutage)):
			return r, err
		case !time.Now().Before(deadline):
			return r, errWaitOver
		}
		if err := sleep(ctx, min(p.untilTick(time.Since(began)), time.Until(deadline))); err != nil {
			return r, err
		}
	}
}

// untilTick is the time to the next poll of a wait of this age. Intervals are
// powers of two on one grid, so that waits that began apart still share their calls.
func (p *poller) untilTick(age time.Duration) time.Duration {
	interval := briskPoll
	for age > briskPeriod && interval < min(age/20, slowestPoll) {
		interval *= 2
	}
	return interval - time.Since(p.epoch)%interval
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
