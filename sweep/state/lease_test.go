package state

import (
	"context"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func lease(t *testing.T, s *Store) (context.Context, func()) {
	t.Helper()
	held, release, err := s.Lease(t.Context(), oregon)
	require.NoError(t, err)
	t.Cleanup(release)
	return held, release
}

func requireLeased(t *testing.T, s *Store) {
	t.Helper()
	_, _, err := s.Lease(t.Context(), oregon)
	require.ErrorIs(t, err, ErrLeased)
}

func checkingOften(s *Store) *Store {
	s.limits.leaseCheck = 5 * time.Millisecond
	return s
}

func TestLeaseExcludesOnlyOtherLeasesOfItsTarget(t *testing.T) {
	onEveryStore(t, func(t *testing.T, open opener) {
		s := open()
		held, release := lease(t, s)
		requireLeased(t, s)
		requireLeased(t, open())
		require.NoError(t, open().Update(t.Context(), oregon, add("a")))
		_, releaseOther, err := open().Lease(t.Context(), ireland)
		require.NoError(t, err)
		releaseOther()

		require.NoError(t, held.Err())
		release()
		require.Error(t, held.Err())
		lease(t, open())
		release()
		requireLeased(t, open())
	})
}

func TestOneOfManyRivalsGetsTheLease(t *testing.T) {
	onEveryStore(t, func(t *testing.T, open opener) {
		winners := make(chan func(), 12)
		var rivals sync.WaitGroup
		for range cap(winners) {
			rivals.Go(func() {
				if _, release, err := open().Lease(t.Context(), oregon); err == nil {
					winners <- release
				} else {
					assert.ErrorIs(t, err, ErrLeased)
				}
			})
		}
		rivals.Wait()
		require.Len(t, winners, 1)
		(<-winners)()
	})
}

func TestLeaseOutlastsItsContextUntilReleased(t *testing.T) {
	onEveryStore(t, func(t *testing.T, open opener) {
		ctx, interrupt := context.WithCancel(t.Context())
		held, release, err := open().Lease(ctx, oregon)
		interrupt()
		require.NoError(t, err)
		<-held.Done()
		requireLeased(t, open())
		release()
		lease(t, open())
	})
}

func TestRemovedLeaseIsNoticed(t *testing.T) {
	onEveryStore(t, func(t *testing.T, open opener) {
		held, release := lease(t, checkingOften(open()))
		require.NoError(t, open().backend.remove(t.Context(), leaseName(oregon)))
		<-held.Done()
		require.ErrorIs(t, context.Cause(held), errLeaseLost)

		lease(t, open())
		release()
		requireLeased(t, open())
	})
}
