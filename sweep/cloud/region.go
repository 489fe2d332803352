package cloud

import (
	"context"
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awsmiddleware "github.com/aws/aws-sdk-go-v2/aws/middleware"
	"github.com/aws/aws-sdk-go-v2/aws/ratelimit"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/smithy-go/middleware"

	"sweeper/sweep/resource"
)

// A read gives up after this many attempts, faults or time-outs. Throttled attempts are not faults.
const (
	maxAttempts = 25
	maxFaults   = 8
	maxTimeouts = 2
	maxBackoff  = 2 * time.Second
)

// tolerableSkew is how far the machine's clock may be from AWS's before AWS's is used.
const tolerableSkew = time.Minute

// Region is one region of one account, with its token buckets.
type Region struct {
	Name string
	// Config makes clients that meter and retry reads. A write is sent once, after Admit.
	Config aws.Config

	observe func(Call)
	skew    atomic.Int64

	mu      sync.Mutex
	buckets map[string]*bucket
}

// Region makes no call.
func (a *Account) Region(name string) *Region {
	r := &Region{Name: name, Config: a.config.Copy(), observe: a.observe, buckets: map[string]*bucket{}}
	r.Config.Region, r.Config.RetryMaxAttempts = name, 0
	r.Config.Retryer = func() aws.Retryer {
		return retry.NewStandard(func(o *retry.StandardOptions) {
			o.MaxAttempts, o.MaxBackoff, o.RateLimiter = maxAttempts, maxBackoff, ratelimit.None
		})
	}
	r.Config.APIOptions = []func(*middleware.Stack) error{func(stack *middleware.Stack) error {
		return stack.Finalize.Insert(&meter{region: r}, "Retry", middleware.After)
	}}
	return r
}

// Admit takes the token for one attempt at a write. The caller can then pick the most
// urgent write, and check that its reading is still fresh, which the SDK's retries could not.
func (r *Region) Admit(ctx context.Context, action string) error { return r.bucket(action).take(ctx) }

type expiryKey struct{}

// WritableUntil lets writes start until expiry, and lets those that have started finish. Without it, none is sent.
func WritableUntil(ctx context.Context, expiry time.Time) context.Context {
	return context.WithValue(ctx, expiryKey{}, expiry)
}

// Now is the time by which idle clocks run. A machine whose clock has jumped makes nothing older.
func (r *Region) Now() time.Time {
	return time.Now().Add(time.Duration(r.skew.Load())).UTC()
}

func (r *Region) bucket(action string) *bucket {
	name, size := bucketFor(action)
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.buckets[name] == nil {
		r.buckets[name] = newBucket(size)
	}
	return r.buckets[name]
}

// meter sees each attempt of one call.
type meter struct {
	region           *Region
	faults, timeouts int
}

func (*meter) ID() string { return "SweeperMeter" }

func (m *meter) HandleFinalize(ctx context.Context, in middleware.FinalizeInput, next middleware.FinalizeHandler) (middleware.FinalizeOutput, middleware.Metadata, error) {
	action := iamAction(awsmiddleware.GetServiceID(ctx), awsmiddleware.GetOperationName(ctx))
	tokens, write := m.region.bucket(action), IsWrite(action)
	if !write {
		if err := tokens.take(ctx); err != nil {
			return middleware.FinalizeOutput{}, middleware.Metadata{}, err
		}
	} else if expiry, _ := ctx.Value(expiryKey{}).(time.Time); time.Now().After(expiry) {
		return middleware.FinalizeOutput{}, middleware.Metadata{}, resource.ErrStale
	}
	out, metadata, err := next.HandleFinalize(ctx, in)
	if serverTime, told := awsmiddleware.GetServerTime(metadata); told {
		m.region.noteSkew(time.Until(serverTime))
	}
	throttled := err != nil && retry.IsErrorThrottles(retry.DefaultThrottles).IsErrorThrottle(err).Bool()
	if m.region.observe != nil {
		m.region.observe(Call{Action: action, Throttled: throttled})
	}
	switch {
	case err == nil:
		tokens.passed()
	case throttled:
		tokens.throttled()
		err = &setback{err, resource.ErrThrottled, !write}
	case expiredCodes[Code(err)]:
		// The first refusal makes the SDK fetch new credentials, if it can.
		m.faults++
		err = &setback{err, nil, !write && m.faults == 1}
	case retry.IsErrorRetryables(retry.DefaultRetryables).IsErrorRetryable(err).Bool():
		if m.faults++; isTimeout(err) {
			m.timeouts++
		}
		err = &setback{err, resource.ErrUnanswered, !write && m.faults < maxFaults && m.timeouts < maxTimeouts}
	}
	return out, metadata, err
}

func (r *Region) noteSkew(skew time.Duration) {
	if skew.Abs() < tolerableSkew {
		skew = 0
	}
	r.skew.Store(int64(skew))
}

// setback classes a failed attempt, and tells the SDK whether to make another.
type setback struct {
	error
	class error
	again bool
}

func (s *setback) RetryableError() bool { return s.again }
func (s *setback) Is(target error) bool { return target == s.class }
func (s *setback) Unwrap() error        { return s.error }

func isTimeout(err error) bool {
	var timeout interface{ Timeout() bool }
	return errors.As(err, &timeout) && timeout.Timeout()
}

// iamAction names an operation as IAM does.
func iamAction(serviceID, operation string) string {
	service := strings.ToLower(strings.ReplaceAll(serviceID, " ", ""))
	switch service {
	case "elasticloadbalancingv2":
		service = "elasticloadbalancing"
	case "resourcegroupstaggingapi":
		service = "tag"
	}
	return service + ":" + operation
}
