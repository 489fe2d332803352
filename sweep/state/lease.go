package state

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"sweeper/sweep/resource"
)

// releaseTimeout is short so as not to hold up a shutdown. An unreleased lease ends by itself.
const releaseTimeout = 3 * time.Second

var errLeaseLost = errors.New("it was removed or taken over")

// claim is a backend's hold on a lease.
type claim interface {
	// renew confirms the hold. It returns errLeaseLost if the hold has ended.
	renew(ctx context.Context) error
	release(ctx context.Context)
}

func leaseName(target resource.Target) string { return "leases/" + fileStem(target) + ".lease" }

// Lease takes the sole right to sweep a target. It never waits: if another run has it, the error wraps ErrLeased.
//
// held ends with ctx, or with a cause if the lease is lost. The lease itself lasts until release is called,
// so that writes still in flight when ctx ends stay covered. Calling release again does nothing.
func (s *Store) Lease(ctx context.Context, target resource.Target) (held context.Context, release func(), err error) {
	asked := time.Now()
	hold, err := s.backend.claim(ctx, target)
	if err != nil {
		return nil, nil, err
	}
	held, lose := context.WithCancelCause(ctx)
	keeping, stopKeeping := context.WithCancel(context.WithoutCancel(ctx))
	var keeper sync.WaitGroup
	keeper.Go(func() {
		if err := s.keep(keeping, hold, asked); err != nil {
			lose(fmt.Errorf("lost the lease %s, so the rest is left for the next run: %w", s.backend.locate(leaseName(target)), err))
		}
	})
	return held, sync.OnceFunc(func() {
		lose(nil)
		stopKeeping()
		keeper.Wait()
		releasing, cancel := context.WithTimeout(context.WithoutCancel(ctx), releaseTimeout)
		defer cancel()
		hold.release(releasing)
	}), nil
}

// keep renews a hold until ctx ends, or returns why it can no longer be trusted.
func (s *Store) keep(ctx context.Context, hold claim, confirmed time.Time) error {
	// Giving up at half the TTL leaves the other half for writes in flight to end before a rival can start.
	trusted := s.limits.leaseTTL / 2
	ticker := time.NewTicker(s.limits.leaseCheck)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-ticker.C:
		}
		asked := time.Now()
		renewing, cancel := context.WithDeadline(ctx, confirmed.Add(trusted))
		err := hold.renew(renewing)
		cancel()
		switch {
		case err == nil:
			confirmed = asked
		case errors.Is(err, errLeaseLost), time.Since(confirmed)+s.limits.leaseCheck >= trusted:
			return err
		}
	}
}
