//go:build interop

package state

import (
	"crypto/rand"
	"net"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/stretchr/testify/require"
)

func init() { locations["moto"] = motoBucket }

func motoBucket(tb testing.TB) opener {
	endpoint := os.Getenv("SWEEPER_TEST_MOTO")
	if endpoint == "" {
		tb.Skip("SWEEPER_TEST_MOTO does not hold moto's URL")
	}
	parsed, err := url.Parse(endpoint)
	require.NoError(tb, err)
	require.True(tb, parsed.Hostname() == "localhost" || net.ParseIP(parsed.Hostname()).IsLoopback(),
		"SWEEPER_TEST_MOTO must be a loopback URL")

	cfg := aws.Config{
		Region:       "us-east-1",
		BaseEndpoint: &endpoint,
		Credentials:  credentials.NewStaticCredentialsProvider("test", "test", ""),
	}
	name := "sweeper-" + strings.ToLower(rand.Text())
	open := s3Opener(tb, cfg, "s3://"+name+"/team")
	_, err = open().backend.(*bucket).client.CreateBucket(tb.Context(), &s3.CreateBucketInput{Bucket: &name})
	require.NoError(tb, err)
	return open
}
