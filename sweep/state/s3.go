package state

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
	"sync/atomic"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awsmiddleware "github.com/aws/aws-sdk-go-v2/aws/middleware"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	smithyhttp "github.com/aws/smithy-go/transport/http"
	"github.com/cenkalti/backoff/v5"
)

// writeIDKey is the object metadata by which a writer knows its own write.
const writeIDKey = "write-id"

var (
	errConflict = errors.New("other runs keep changing it")
	s3URL       = regexp.MustCompile(`^s3://([a-z0-9][a-z0-9.-]*[a-z0-9])(?:/(.*))?$`)
)

// OpenS3 returns the store at s3://bucket/prefix. It makes no call. The bucket may be in any region of cfg's partition.
func OpenS3(cfg aws.Config, url string) (*Store, error) {
	parts := s3URL.FindStringSubmatch(url)
	if parts == nil {
		return nil, fmt.Errorf("%q is not an S3 location: write it as s3://bucket/prefix, with the bucket in lower case", url)
	}
	b := &bucket{name: parts[1], limits: defaultLimits()}
	if prefix := strings.Trim(parts[2], "/"); prefix != "" {
		b.prefix = prefix + "/"
	}
	b.region.Store(new(cmp.Or(cfg.Region, "us-east-1")))
	b.client = s3.NewFromConfig(cfg, func(o *s3.Options) {
		o.UsePathStyle = o.BaseEndpoint != nil
		o.DisableLogOutputChecksumValidationSkipped = true
	})
	return &Store{backend: b, limits: b.limits}, nil
}

// bucket is the backend in S3.
type bucket struct {
	client       *s3.Client
	name, prefix string
	region       atomic.Pointer[string]
	limits       *limits
	growing      growingSegment
}

// s3Object is an object with what conditional writes and leases need to know of it.
type s3Object struct {
	object
	etag string
	// age is the time since the last write, by S3's clock alone. It is zero if S3 did not say.
	age time.Duration
}

func (b *bucket) key(name string) *string { return new(b.prefix + name) }

func (b *bucket) locate(name string) string {
	return strings.TrimSuffix("s3://"+b.name+"/"+b.prefix+name, "/")
}

// call makes one request in bounded time, and again in the bucket's own region if S3 names another.
func (b *bucket) call(ctx context.Context, request func(ctx context.Context, inRegion func(*s3.Options)) error) error {
	ctx, cancel := context.WithTimeout(ctx, b.limits.call)
	defer cancel()
	region := *b.region.Load()
	inRegion := func(o *s3.Options) { o.Region = region }
	err := request(ctx, inRegion)
	if actual := bucketRegion(err); actual != "" && actual != region {
		region = actual
		b.region.Store(&actual)
		err = request(ctx, inRegion)
	}
	return err
}

// get passes an object's reply to use, unless there is no such object.
func (b *bucket) get(ctx context.Context, name string, use func(*s3.GetObjectOutput) error) error {
	err := b.call(ctx, func(ctx context.Context, inRegion func(*s3.Options)) error {
		out, err := b.client.GetObject(ctx, &s3.GetObjectInput{Bucket: &b.name, Key: b.key(name)}, inRegion)
		if err != nil {
			return err
		}
		defer func() { _ = out.Body.Close() }()
		return use(out)
	})
	if errorCode(err) == "NoSuchKey" {
		return nil
	}
	return b.explain("read", name, "s3:GetObject and s3:ListBucket", err)
}

func (b *bucket) fetch(ctx context.Context, name string) (stored s3Object, err error) {
	err = b.get(ctx, name, func(out *s3.GetObjectOutput) error {
		data, err := io.ReadAll(out.Body)
		stored = s3Object{object{exists: true, data: data}, aws.ToString(out.ETag), age(out)}
		return err
	})
	return stored, err
}

func age(out *s3.GetObjectOutput) time.Duration {
	reply, ok := awsmiddleware.GetRawResponse(out.ResultMetadata).(*smithyhttp.Response)
	if !ok || out.LastModified == nil {
		return 0
	}
	now, err := http.ParseTime(reply.Header.Get("Date"))
	if err != nil {
		return 0
	}
	return now.Sub(*out.LastModified)
}

func (b *bucket) read(ctx context.Context, name string) (object, error) {
	stored, err := b.fetch(ctx, name)
	return stored.object, err
}

func (b *bucket) put(ctx context.Context, name string, data []byte, in s3.PutObjectInput) (etag string, err error) {
	in.Bucket, in.Key = &b.name, b.key(name)
	err = b.call(ctx, func(ctx context.Context, inRegion func(*s3.Options)) error {
		in.Body = bytes.NewReader(data)
		out, err := b.client.PutObject(ctx, &in, inRegion)
		if err == nil {
			etag = aws.ToString(out.ETag)
		}
		return err
	})
	if isConflict(err) {
		err = errConflict
	}
	return etag, b.explain("write", name, "s3:PutObject", err)
}

func (b *bucket) write(ctx context.Context, name string, data []byte) error {
	_, err := b.put(ctx, name, data, s3.PutObjectInput{})
	return err
}

// swap writes an object only if it still has etag, or is absent when etag is empty. Otherwise the error wraps errConflict.
func (b *bucket) swap(ctx context.Context, name, etag string, data []byte) (newETag string, err error) {
	writeID := rand.Text()
	in := s3.PutObjectInput{Metadata: map[string]string{writeIDKey: writeID}}
	if etag == "" {
		in.IfNoneMatch = new("*")
	} else {
		in.IfMatch = &etag
	}
	newETag, err = b.put(ctx, name, data, in)
	if errors.Is(err, errConflict) {
		// When a reply is lost, the SDK's retry conflicts with the very write that it repeats.
		if head := b.head(ctx, name); head != nil && head.Metadata[writeIDKey] == writeID {
			return aws.ToString(head.ETag), nil
		}
	}
	return newETag, err
}

// head returns nil if the object cannot be seen.
func (b *bucket) head(ctx context.Context, name string) (out *s3.HeadObjectOutput) {
	_ = b.call(ctx, func(ctx context.Context, inRegion func(*s3.Options)) (err error) {
		out, err = b.client.HeadObject(ctx, &s3.HeadObjectInput{Bucket: &b.name, Key: b.key(name)}, inRegion)
		return err
	})
	return out
}

func (b *bucket) edit(ctx context.Context, name string, change editor) error {
	attempt := func() error {
		stored, err := b.fetch(ctx, name)
		if err != nil {
			return err
		}
		data, err := change(stored.object)
		if err != nil || data == nil {
			return err
		}
		_, err = b.swap(ctx, name, stored.etag, data)
		return err
	}
	pauses := backoff.NewExponentialBackOff()
	pauses.InitialInterval, pauses.MaxInterval = 20*time.Millisecond, time.Second
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		err := attempt()
		if err != nil && !errors.Is(err, errConflict) {
			err = backoff.Permanent(err)
		}
		return struct{}{}, err
	}, backoff.WithBackOff(pauses), backoff.WithMaxElapsedTime(b.limits.operation/2))
	return err
}

func (b *bucket) remove(ctx context.Context, name string) error { return b.removeIf(ctx, name, nil) }

func (b *bucket) removeIf(ctx context.Context, name string, etag *string) error {
	err := b.call(ctx, func(ctx context.Context, inRegion func(*s3.Options)) error {
		_, err := b.client.DeleteObject(ctx, &s3.DeleteObjectInput{Bucket: &b.name, Key: b.key(name), IfMatch: etag}, inRegion)
		return err
	})
	return b.explain("delete", name, "s3:DeleteObject", err)
}
