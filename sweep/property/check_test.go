package property

import (
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// soakTime is each property's share of the long mode.
const soakTime = 30 * time.Second

// A property runs a scenario, in trials that it begins, and they collect what went wrong.
type property func(s scenario, begin func(scenario) *trial)

func (p property) faultsIn(t *testing.T, s scenario) (faults []string) {
	synctest.Test(t, func(t *testing.T) {
		p(s, func(s scenario) *trial { return begin(t, s, &faults) })
	})
	return faults
}

// check tries a property on random accounts: so many fixed ones, or new ones for soakTime.
func check(t *testing.T, quick int, p property) {
	first, more := len(t.Name())*1000, func(tried int) bool { return tried < quick }
	if os.Getenv("SWEEPER_SOAK") != "" {
		end := time.Now().Add(soakTime)
		first, more = rand.IntN(1<<30), func(int) bool { return time.Now().Before(end) }
	}
	if text := os.Getenv("SWEEPER_SEED"); text != "" {
		seed, err := strconv.Atoi(text)
		require.NoError(t, err)
		first, more = seed, func(tried int) bool { return tried == 0 }
	}
	tried, reported := 0, set{}
	for ; more(tried); tried++ {
		s := scenarios.Example(first + tried)
		faults := p.faultsIn(t, s)
		if len(faults) == 0 || reported[sortOf(faults[0])] {
			continue
		}
		sort := sortOf(faults[0])
		reported[sort] = true
		s = s.shrink(func(smaller scenario) bool {
			found := p.faultsIn(t, smaller)
			same := slices.ContainsFunc(found, func(fault string) bool { return sortOf(fault) == sort })
			if same {
				faults = found
			}
			return same
		})
		assert.Fail(t, strings.Join(slices.Compact(faults), "\n"), "SWEEPER_SEED=%d, shrunk to:\n%s", first+tried, s)
	}
	t.Logf("%d random accounts", tried)
}

// sortOf is a fault's words up to the first digit, which is about where they turn to one resource.
func sortOf(fault string) string {
	return fault[:strings.IndexAny(fault+"0", "0123456789/")]
}
