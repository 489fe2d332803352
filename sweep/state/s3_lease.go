package state

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"time"

	"sweeper/sweep/resource"
)

// leaseRecord is the object whose presence is the lease. It holds no time of day: S3's clock alone ages it.
type leaseRecord struct {
	Format int `json:"format"`
	// Holder is for people, and Token tells one lease from the next.
	Holder string        `json:"holder"`
	Token  string        `json:"token"`
	TTL    time.Duration `json:"ttl_ns"`
	// Renewals changes the ETag, so that a rival who read the lease before a renewal cannot take it after.
	Renewals int `json:"renewals"`
}

type bucketClaim struct {
	bucket *bucket
	name   string
	record leaseRecord
}

func (b *bucket) claim(ctx context.Context, target resource.Target) (claim, error) {
	host, _ := os.Hostname() // only a courtesy to whoever finds the lease taken
	hold := &bucketClaim{b, leaseName(target), leaseRecord{
		Format: format,
		Holder: fmt.Sprintf("process %d on %s", os.Getpid(), host),
		Token:  rand.Text(),
		TTL:    b.limits.leaseTTL,
	}}
	where := b.locate(hold.name)
	stored, rival, err := hold.inspect(ctx)
	switch {
	case err != nil:
		return nil, err
	case rival.Format > format:
		return nil, newerFormat(where, rival.Format)
	case stored.exists && stored.age <= rival.TTL:
		return nil, fmt.Errorf("%w %s (%q holds %s): try again when it has finished, or %s after it died",
			ErrLeased, target, rival.Holder, where, rival.TTL)
	}
	err = hold.store(ctx, stored.etag)
	if errors.Is(err, errConflict) {
		return nil, fmt.Errorf("%w %s (it has just taken %s): try again when it has finished", ErrLeased, target, where)
	}
	return hold, err
}

// inspect reads the lease as it stands. A damaged one expires like any other.
func (c *bucketClaim) inspect(ctx context.Context) (s3Object, leaseRecord, error) {
	stored, err := c.bucket.fetch(ctx, c.name)
	found := leaseRecord{Holder: "an unknown run", TTL: c.record.TTL}
	_ = json.Unmarshal(stored.data, &found)
	return stored, found, err
}

func (c *bucketClaim) store(ctx context.Context, etag string) error {
	data, err := json.Marshal(c.record)
	if err != nil {
		return err
	}
	_, err = c.bucket.swap(ctx, c.name, etag, data)
	return err
}

// renew reads first, because an earlier renewal may have landed although it seemed to fail.
func (c *bucketClaim) renew(ctx context.Context) error {
	stored, found, err := c.inspect(ctx)
	if err != nil {
		return err
	}
	if found.Token != c.record.Token {
		return errLeaseLost
	}
	c.record.Renewals++
	return c.store(ctx, stored.etag)
}

// release ignores failure, since the lease then expires.
func (c *bucketClaim) release(ctx context.Context) {
	if stored, found, err := c.inspect(ctx); err == nil && found.Token == c.record.Token {
		_ = c.bucket.removeIf(ctx, c.name, &stored.etag)
	}
}
