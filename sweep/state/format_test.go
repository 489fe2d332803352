package state

import (
	"io/fs"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"sweeper/sweep/resource"
)

// What testdata/format-1 holds. Those files are never regenerated: a new format gets a folder of its own.
type format1Note struct {
	At      time.Time `json:"at"`
	Deleted int       `json:"deleted"`
}

var format1Ledger = resource.Ledger{
	subnet("subnet-0a"): {IdleSince: noon.Add(time.Nanosecond)},
	{Ref: resource.Ref{Kind: "lambda-function", ID: "tf-acc-fn"}, Serial: "7"}: {BlockedSince: noon},
	{Ref: resource.Ref{Kind: "internet-gateway", ID: "igw-0b"}}: {
		IdleSince: noon,
		Intent:    resource.Intent{Rule: "acceptance-tests", VPC: "vpc-0c", MinAge: 2 * time.Hour, At: noon.Add(3 * time.Hour)},
	},
}

func format1History() []resource.Event {
	started := deletion("subnet-0a", noon)
	started.Phase = resource.Started
	vpc := resource.Ref{Kind: resource.VPC, ID: "vpc-0c"}
	return []resource.Event{started, deletion("subnet-0a", noon.Add(time.Second)), {
		Time: noon.Add(oneDay), Target: ireland, Phase: resource.Refused, Identity: "arn:aws:iam::444455556666:user/ci",
		Rule: "leftovers", Op: resource.Detach, Action: "ec2:DetachInternetGateway", Error: "DependencyViolation",
		With: []resource.Ref{{Kind: "volume", ID: "vol-0d"}},
		Resource: &resource.Resource{
			Key:  resource.Key{Ref: resource.Ref{Kind: "internet-gateway", ID: "igw-0b"}, Serial: "1"},
			Name: "name", Description: "<ü>\n", Tags: map[string]string{"team": "net"}, Created: noon,
			Status: "available", Trouble: "trouble", ARN: "arn", Zone: "eu-west-1a", Address: "192.0.2.1", VPC: vpc.ID,
			Uses:       []resource.Ref{vpc},
			Ties:       []resource.Tie{{Op: resource.Detach, To: vpc}},
			References: []resource.Tie{{Op: resource.RevokeIngress, ID: "sgr-0e"}},
		},
	}}
}

func TestFormat1OpensWhole(t *testing.T) {
	onEveryStore(t, func(t *testing.T, open opener) {
		s, fixture := open(), os.DirFS("testdata/format-1")
		names, err := fs.Glob(fixture, "*/*")
		require.NoError(t, err)
		for _, name := range names {
			data, err := fs.ReadFile(fixture, name)
			require.NoError(t, err)
			plant(t, s, name, string(data))
		}

		assert.Equal(t, format1Ledger, load(t, s, oregon))
		note, err := LoadNote[format1Note](t.Context(), s, "last-run")
		require.NoError(t, err)
		assert.Equal(t, format1Note{noon, 41}, note)
		var events []resource.Event
		for event, err := range s.History(t.Context(), Filter{}) {
			require.NoError(t, err)
			events = append(events, event)
		}
		assert.Equal(t, format1History(), events)

		require.NoError(t, s.Update(t.Context(), oregon, add("later")))
		assert.Len(t, load(t, s, oregon), len(format1Ledger)+1)
	})
}
