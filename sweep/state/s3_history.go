package state

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
)

// segmentSize weighs the bytes that each commit sends again against the objects that a search must fetch.
const segmentSize = 128 << 10

// growingSegment is the object that this process adds history to. S3 cannot append,
// and an object for each commit would make searches slow, so a small one is rewritten until it is full.
type growingSegment struct {
	segment
	etag  string
	lines []byte
}

func newSegment(on day) growingSegment {
	name := fmt.Sprintf("%s%s.%019d-%s.jsonl", historyFolder, on, time.Now().UnixNano(), rand.Text()[:8])
	return growingSegment{segment: segment{name, on}}
}

func (b *bucket) parallelism() int { return 32 }

func (b *bucket) appendHistory(ctx context.Context, to day, lines []byte) error {
	if b.growing.day == to && len(b.growing.lines)+len(lines) <= segmentSize {
		// A conflict means that the segment was pruned or edited.
		if err := b.grow(ctx, b.growing, lines); !errors.Is(err, errConflict) {
			return err
		}
	}
	return b.grow(ctx, newSegment(to), lines)
}

// grow writes conditionally, so that a delayed request can never undo a later one.
// After a failure the segment's contents are unknown, and it is not used again.
func (b *bucket) grow(ctx context.Context, grown growingSegment, lines []byte) (err error) {
	b.growing = growingSegment{}
	grown.lines = append(grown.lines, lines...)
	if grown.etag, err = b.swap(ctx, grown.name, grown.etag, grown.lines); err == nil {
		b.growing = grown
	}
	return err
}

func (b *bucket) listHistory(ctx context.Context, from day) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		in := &s3.ListObjectsV2Input{Bucket: &b.name, Prefix: b.key(historyFolder), StartAfter: b.key(historyFolder + string(from))}
		tokens := map[string]bool{}
		for {
			page, err := b.listPage(ctx, in)
			if err != nil {
				yield("", err)
				return
			}
			more, token := aws.ToBool(page.IsTruncated), aws.ToString(page.NextContinuationToken)
			if more && tokens[token] {
				yield("", fmt.Errorf("cannot list %s (the listing repeats itself): check the S3 endpoint", b.locate(historyFolder)))
				return
			}
			for _, listed := range page.Contents {
				if !yield(strings.TrimPrefix(aws.ToString(listed.Key), b.prefix), nil) {
					return
				}
			}
			if !more {
				return
			}
			tokens[token], in.ContinuationToken = true, &token
		}
	}
}

func (b *bucket) listPage(ctx context.Context, in *s3.ListObjectsV2Input) (page *s3.ListObjectsV2Output, err error) {
	err = b.call(ctx, func(ctx context.Context, inRegion func(*s3.Options)) (err error) {
		page, err = b.client.ListObjectsV2(ctx, in, inRegion)
		return err
	})
	return page, b.explain("list", historyFolder, "s3:ListBucket", err)
}

func (b *bucket) readHistory(ctx context.Context, name string, scan func(io.Reader) error) error {
	return b.get(ctx, name, func(out *s3.GetObjectOutput) error { return scan(out.Body) })
}
