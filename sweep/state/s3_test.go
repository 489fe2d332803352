package state

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"sweeper/sweep/state/s3fake"
)

// onFirstPut gives the next PUT to fault, and serves all else as usual.
func onFirstPut(fault s3fake.Interceptor) s3fake.Interceptor {
	var done atomic.Bool
	return func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.Method == http.MethodPut && !done.Swap(true) {
			fault(w, r, next)
		} else {
			next.ServeHTTP(w, r)
		}
	}
}

func refuse(status int, code string) s3fake.Interceptor {
	return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) { s3fake.Refuse(w, status, code) }
}

func loseReply(w http.ResponseWriter, r *http.Request, next http.Handler) {
	next.ServeHTTP(httptest.NewRecorder(), r)
	s3fake.Refuse(w, http.StatusInternalServerError, "InternalError")
}

func neverAnswer(_ http.ResponseWriter, r *http.Request, _ http.Handler) {
	_, _ = io.Copy(io.Discard, r.Body)
	<-r.Context().Done()
}

func TestS3Locations(t *testing.T) {
	server, _ := startS3(t)
	for url, want := range map[string]string{"s3://bucket": "s3://bucket", "s3://bucket/": "s3://bucket", "s3://bucket/a/b/": "s3://bucket/a/b"} {
		s := s3Opener(t, server.Config(), url)()
		assert.Equal(t, want, s.Location())
		assert.False(t, s.IsLocal() || s.IsNew())
	}
	for _, url := range []string{"", "s3://", "s3:///prefix", "s3:/bucket", "s3://Bucket", "bucket/prefix"} {
		_, err := OpenS3(server.Config(), url)
		assert.ErrorContains(t, err, "s3://bucket/prefix", url)
	}
	assert.Empty(t, server.Calls())
}

func TestS3UnchangedLedgerCostsOneGet(t *testing.T) {
	server, open := startS3(t)
	require.NoError(t, open().Update(t.Context(), oregon, unchanged))
	assert.Equal(t, map[string]int{"GET": 1}, server.Calls())
	require.NoError(t, open().Update(t.Context(), oregon, add("a")))
	require.NoError(t, open().Update(t.Context(), oregon, add("a")))
	require.NoError(t, open().Prune(t.Context(), noon))
	assert.Equal(t, map[string]int{"GET": 4, "PUT": 1}, server.Calls())
	assert.Equal(t, []string{"team/ledgers/111122223333_us-west-2.json"}, server.Keys())
}

func TestS3BucketInAnotherRegion(t *testing.T) {
	server, open := startS3(t)
	server.SetRegion("eu-central-1")
	s := open()
	require.NoError(t, s.Update(t.Context(), oregon, add("a")))
	assert.Equal(t, map[string]int{"GET": 2, "PUT": 1}, server.Calls(), "the region is learnt once")
	require.NoError(t, open().Record(t.Context(), deletion("a", noon)))
	assert.Equal(t, []string{"a"}, recorded(t, open(), Filter{}))
}

func TestS3WritesHappenOnceDespiteFaults(t *testing.T) {
	for name, fault := range map[string]s3fake.Interceptor{
		"lost reply": loseReply,
		"slow down":  refuse(http.StatusServiceUnavailable, "SlowDown"),
	} {
		t.Run(name, func(t *testing.T) {
			server, open := startS3(t)
			s := open()
			for _, id := range []string{"a", "b"} {
				server.Intercept(onFirstPut(fault))
				require.NoError(t, UpdateNote(t.Context(), s, "count", increment))
				server.Intercept(onFirstPut(fault))
				require.NoError(t, s.Record(t.Context(), deletion(id, noon)))
			}
			server.Intercept(onFirstPut(fault))
			lease(t, s)

			count, err := LoadNote[int](t.Context(), s, "count")
			require.NoError(t, err)
			assert.Equal(t, 2, count)
			assert.Equal(t, []string{"a", "b"}, recorded(t, s, Filter{}))
		})
	}
}

func TestS3UpdateRetriesAConflict(t *testing.T) {
	server, open := startS3(t)
	server.Intercept(onFirstPut(refuse(http.StatusConflict, "ConditionalRequestConflict")))
	require.NoError(t, open().Update(t.Context(), oregon, add("a")))
	assert.Equal(t, idle("a"), load(t, open(), oregon))
}

func TestS3FailuresSayTheFix(t *testing.T) {
	for fix, fault := range map[string]s3fake.Interceptor{
		"allow s3:":              refuse(http.StatusForbidden, "AccessDenied"),
		"create the bucket":      refuse(http.StatusNotFound, "NoSuchBucket"),
		"renew or correct":       refuse(http.StatusBadRequest, "ExpiredToken"),
		"check the network path": neverAnswer,
	} {
		server, open := startS3(t)
		server.Intercept(fault)
		s := open()
		if strings.Contains(fix, "network") {
			s.limits.call = 20 * time.Millisecond
		}
		_, faults := found(t, s, Filter{})
		require.Len(t, faults, 1)
		for _, err := range append(writeEverything(t, s), faults[0], s.Prune(t.Context(), noon)) {
			assert.ErrorContains(t, err, "s3://bucket/team/")
			assert.ErrorContains(t, err, fix)
			assert.NotErrorIs(t, err, ErrLeased)
		}
	}
}

func TestS3RecordsThatWaitShareOnePut(t *testing.T) {
	server, open := startS3(t)
	s := open()
	arrived, proceed := make(chan struct{}), make(chan struct{})
	server.Intercept(onFirstPut(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		close(arrived)
		<-proceed
		next.ServeHTTP(w, r)
	}))
	var last *batch
	for i, id := range numbered(200) {
		last = s.enqueue(map[day][]byte{dayOf(noon): []byte(line(t, deletion(id, noon)))})
		if i == 0 {
			<-arrived
		}
	}
	close(proceed)
	<-last.done
	assert.Equal(t, map[string]int{"PUT": 2}, server.Calls())
	assert.Len(t, server.Keys(), 1)
	assert.Equal(t, numbered(200), recorded(t, s, Filter{}))
}

func TestS3HistoryPagesAndGivesUpOnADeadStore(t *testing.T) {
	server, open := startS3(t)
	ids := numbered(1100)
	for _, id := range ids {
		server.Put("team/history/2026-03-01."+id+".jsonl", []byte(line(t, deletion(id, noon))))
	}
	assert.Equal(t, ids, recorded(t, open(), Filter{}))

	server.Intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.URL.Query().Has("list-type") {
			next.ServeHTTP(w, r)
		} else {
			s3fake.Refuse(w, http.StatusForbidden, "AccessDenied")
		}
	})
	_, faults := found(t, open(), Filter{})
	assert.Len(t, faults, maxUnreadable)
}

func TestS3ListingThatRepeatsEnds(t *testing.T) {
	server, open := startS3(t)
	server.Intercept(func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		_, _ = fmt.Fprint(w, `<ListBucketResult><IsTruncated>true</IsTruncated><NextContinuationToken>x</NextContinuationToken></ListBucketResult>`)
	})
	assert.ErrorContains(t, open().Prune(t.Context(), noon), "repeats itself")
}

func TestS3LeaseExpiresByTheServersClock(t *testing.T) {
	for _, skew := range []time.Duration{-10 * time.Minute, 10 * time.Minute} {
		server, open := startS3(t)
		server.Advance(skew)
		s := open()
		dead, err := s.backend.claim(t.Context(), oregon)
		require.NoError(t, err)

		for range 3 {
			server.Advance(s.limits.leaseTTL / 2)
			requireLeased(t, open())
			require.NoError(t, dead.renew(t.Context()))
		}
		server.Advance(s.limits.leaseTTL + 2*time.Second)
		lease(t, open())

		require.ErrorIs(t, dead.renew(t.Context()), errLeaseLost)
		dead.release(t.Context())
		requireLeased(t, open())
	}
}

func TestS3DamagedLeaseExpiresAndNewerOneStays(t *testing.T) {
	server, open := startS3(t)
	plant(t, open(), leaseName(oregon), "rubbish")
	requireLeased(t, open())
	server.Advance(time.Hour)
	_, release := lease(t, open())
	release()
	assert.Empty(t, server.Keys())

	plant(t, open(), leaseName(oregon), `{"format":2}`)
	server.Advance(time.Hour)
	_, _, err := open().Lease(t.Context(), oregon)
	assert.ErrorIs(t, err, ErrNewerFormat)
}

func TestS3LeaseSurvivesAFailedRenewal(t *testing.T) {
	server, open := startS3(t)
	held, _ := lease(t, checkingOften(open()))
	server.Intercept(onFirstPut(refuse(http.StatusForbidden, "AccessDenied")))
	for enough := server.Calls()["PUT"] + 4; server.Calls()["PUT"] < enough; time.Sleep(time.Millisecond) {
		require.NoError(t, held.Err())
	}
}

func TestS3LeaseIsGivenUpWhenItCannotBeRenewed(t *testing.T) {
	server, open := startS3(t)
	s := checkingOften(open())
	s.limits.leaseTTL = 100 * time.Millisecond
	held, _ := lease(t, s)
	server.Intercept(neverAnswer)
	<-held.Done()
	assert.ErrorContains(t, context.Cause(held), "lost the lease s3://bucket/team/leases/")
	server.Intercept(nil)
}
