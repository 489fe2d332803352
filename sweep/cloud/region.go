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

// A call gives up after this many attempts, faults or time-outs. Throttled attempts are not faults.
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
	// Config makes clients whose every attempt takes a token, but for a write's first: see Admit.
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

// Admit takes the token for a write's first attempt. The caller can then pick
// the most urgent write, and check that its reading is still fresh, before it calls.
func (r *Region) Admit(ctx context.Context, action string) error { return r.bucket(action).take(ctx) }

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
	region                     *Region
	attempts, faults, timeouts int
}

func (*meter) ID() string { return "SweeperMeter" }

func (m *meter) HandleFinalize(ctx context.Context, in middleware.FinalizeInput, next middleware.FinalizeHandler) (middleware.FinalizeOutput, middleware.Metadata, error) {
	action := iamAction(awsmiddleware.GetServiceID(ctx), awsmiddleware.GetOperationName(ctx))
	tokens := m.region.bucket(action)
	if m.attempts++; m.attempts > 1 || !IsWrite(action) {
		if err := tokens.take(ctx); err != nil {
			return middleware.FinalizeOutput{}, middleware.Metadata{}, err
		}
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
	case throttled:
		tokens.throttled()
	case err == nil:
		tokens.passed()
	case m.exhausted(err):
		err = final{err}
	}
	if m.faults > 1 && err != nil {
		err = repeated{err}
	}
	return out, metadata, err
}

func (m *meter) exhausted(err error) bool {
	if m.faults++; isTimeout(err) {
		m.timeouts++
	}
	return m.faults >= maxFaults || m.timeouts >= maxTimeouts || expiredCodes[Code(err)] && m.faults > 1
}

func (r *Region) noteSkew(skew time.Duration) {
	if skew.Abs() < tolerableSkew {
		skew = 0
	}
	r.skew.Store(int64(skew))
}

// final stops the SDK's retries.
type final struct{ error }

func (final) RetryableError() bool { return false }
func (f final) Unwrap() error      { return f.error }

// repeated is the error of an attempt that followed a fault.
type repeated struct{ error }

func (repeated) Is(target error) bool { return target == resource.ErrRepeated }
func (r repeated) Unwrap() error      { return r.error }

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
