package state

import (
	"fmt"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/stretchr/testify/require"

	"sweeper/sweep/resource"
	"sweeper/sweep/state/s3fake"
)

var (
	oregon  = resource.Target{Account: "111122223333", Region: "us-west-2"}
	ireland = resource.Target{Account: "444455556666", Region: "eu-west-1"}
	noon    = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
)

// opener opens one location again and again, as separate runs would.
type opener func() *Store

// locations makes an empty location of each sort. Every test of the shared suite runs on all of them.
var locations = map[string]func(testing.TB) opener{
	"folder": func(tb testing.TB) opener {
		dir := tb.TempDir() + "/state"
		return func() *Store { return OpenFolder(dir) }
	},
	"s3": func(tb testing.TB) opener {
		_, open := startS3(tb)
		return open
	},
}

func onEveryStore(t *testing.T, test func(*testing.T, opener)) {
	for name, create := range locations {
		t.Run(name, func(t *testing.T) { test(t, create(t)) })
	}
}

func startS3(tb testing.TB) (*s3fake.Server, opener) {
	server := s3fake.Start("bucket")
	tb.Cleanup(server.Close)
	return server, s3Opener(tb, server.Config(), "s3://bucket/team/")
}

func s3Opener(tb testing.TB, cfg aws.Config, url string) opener {
	tb.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	cfg.Retryer = func() aws.Retryer { return retry.AddWithMaxBackoffDelay(retry.NewStandard(), time.Millisecond) }
	return func() *Store {
		store, err := OpenS3(cfg, url)
		require.NoError(tb, err)
		return store
	}
}

func plant(tb testing.TB, s *Store, name, contents string) {
	tb.Helper()
	require.NoError(tb, s.backend.write(tb.Context(), name, []byte(contents)))
}

func contents(tb testing.TB, s *Store, name string) string {
	tb.Helper()
	stored, err := s.backend.read(tb.Context(), name)
	require.NoError(tb, err)
	return string(stored.data)
}

func subnet(id string) resource.Key {
	return resource.Key{Ref: resource.Ref{Kind: resource.Subnet, ID: id}}
}

func idle(ids ...string) resource.Ledger {
	ledger := resource.Ledger{}
	for _, id := range ids {
		ledger[subnet(id)] = resource.Entry{IdleSince: noon}
	}
	return ledger
}

func add(id string) func(resource.Ledger) resource.Ledger {
	return func(ledger resource.Ledger) resource.Ledger {
		ledger[subnet(id)] = resource.Entry{IdleSince: noon}
		return ledger
	}
}

func unchanged(ledger resource.Ledger) resource.Ledger { return ledger }

func increment(n int) int { return n + 1 }

func load(tb testing.TB, s *Store, target resource.Target) resource.Ledger {
	tb.Helper()
	ledger, err := s.Load(tb.Context(), target)
	require.NoError(tb, err)
	return ledger
}

func deletion(id string, at time.Time) resource.Event {
	return resource.Event{
		Time: at, Target: oregon, Phase: resource.Succeeded, Op: resource.Delete, Action: "ec2:DeleteSubnet",
		Identity: "arn:aws:sts::111122223333:assumed-role/Sweeper/sweeper", Rule: "acceptance-tests",
		Resource: &resource.Resource{
			Key: subnet(id), Tags: map[string]string{"Name": "tf-acc-test"},
			Zone: "us-west-2a", Address: "10.0.1.0/24", VPC: "vpc-0123456789abcdef0",
		},
	}
}

// found gives the IDs of the events that match, and the errors met on the way.
func found(tb testing.TB, s *Store, filter Filter) (ids []string, faults []error) {
	for event, err := range s.History(tb.Context(), filter) {
		if err != nil {
			faults = append(faults, err)
		} else {
			ids = append(ids, event.Resource.ID)
		}
	}
	return ids, faults
}

func recorded(tb testing.TB, s *Store, filter Filter) []string {
	tb.Helper()
	ids, faults := found(tb, s, filter)
	require.Empty(tb, faults)
	return ids
}

func numbered(count int) []string {
	ids := make([]string, count)
	for i := range ids {
		ids[i] = fmt.Sprintf("subnet-%017x", i)
	}
	return ids
}
