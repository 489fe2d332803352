package cloud

import (
	"context"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
	"golang.org/x/time/rate"
)

// allowance is a token bucket's size and its refill each second.
type allowance struct {
	burst int
	rate  float64
}

// allowances are AWS's published limits, by action or by service. Only in Lambda and ELB do a service's actions share a bucket.
var allowances = map[string]allowance{
	"ec2:DeleteNetworkInterface":              {100, 5},
	"ec2:TerminateInstances":                  {100, 5},
	"ec2:DeleteNatGateway":                    {10, 1},
	"ec2:DeleteVpcEndpoints":                  {4, 0.3},
	"ec2:DescribeSecurityGroupReferences":     {20, 5},
	"lambda:GetFunction":                      {100, 100},
	"lambda":                                  {15, 15},
	"cloudformation":                          {10, 10},
	"elasticloadbalancing:DeleteLoadBalancer": {20, 3},
	"elasticloadbalancing":                    {40, 10},
	"organizations":                           {8, 5},
	"servicequotas":                           {6, 5},
	"sts":                                     {600, 600},
}

var (
	ec2Read  = allowance{100, 20}
	ec2Write = allowance{50, 5}
	// unpublished is a guess that throttling corrects.
	unpublished = allowance{20, 10}
)

// bucketFor names the bucket that an action draws on, and gives its allowance.
func bucketFor(action string) (string, allowance) {
	service, _, _ := strings.Cut(action, ":")
	if own, listed := allowances[action]; listed {
		return action, own
	}
	switch shared, listed := allowances[service]; {
	case service == "lambda", service == "elasticloadbalancing":
		return service, shared
	case listed:
		return action, shared
	case service != "ec2":
		return action, unpublished
	case IsWrite(action):
		return action, ec2Write
	}
	return action, ec2Read
}

// IsWrite reports whether an IAM action changes anything.
func IsWrite(action string) bool {
	_, name, _ := strings.Cut(action, ":")
	for _, verb := range []string{"Describe", "List", "Get", "BatchGet", "AssumeRole"} {
		if strings.HasPrefix(name, verb) {
			return false
		}
	}
	return true
}

const (
	// halves lets a bucket hold half a token less than AWS's, which absorbs network jitter.
	halves = 2

	slowDown, speedUp = 0.7, 1.03
	slowest           = 0.05
	// cutInterval makes a burst of throttled calls count as one.
	cutInterval = 500 * time.Millisecond
)

// bucket mirrors one of AWS's token buckets, and slows down when other clients drain the real one.
type bucket struct {
	full    rate.Limit
	limiter *rate.Limiter
	// head lets only the first in line reserve a token, so that a change of rate applies to all behind it.
	head *semaphore.Weighted

	mu      sync.Mutex
	lastCut time.Time
}

func newBucket(a allowance) *bucket {
	full := rate.Limit(a.rate * halves)
	return &bucket{full: full, limiter: rate.NewLimiter(full, a.burst*halves-1), head: semaphore.NewWeighted(1)}
}

func (b *bucket) take(ctx context.Context) error {
	if err := b.head.Acquire(ctx, 1); err != nil {
		return err
	}
	defer b.head.Release(1)
	return b.limiter.WaitN(ctx, halves)
}

func (b *bucket) throttled() {
	b.mu.Lock()
	defer b.mu.Unlock()
	now := time.Now()
	if spare := int(b.limiter.TokensAt(now)); spare > 0 {
		b.limiter.AllowN(now, spare)
	}
	if now.Sub(b.lastCut) >= cutInterval {
		b.lastCut = now
		b.limiter.SetLimit(max(b.limiter.Limit()*slowDown, b.full*slowest))
	}
}

func (b *bucket) passed() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if current := b.limiter.Limit(); current < b.full {
		b.limiter.SetLimit(min(current*speedUp, b.full))
	}
}
