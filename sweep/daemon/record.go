package daemon

import (
	"context"
	"crypto/sha256"
	"fmt"
	"time"

	"github.com/samber/lo"
	"go.uber.org/zap"

	"sweeper/config"
	"sweeper/sweep/page"
	"sweeper/sweep/report"
	"sweeper/sweep/state"
)

const (
	problemsKept = 5
	// recordTimeout bounds storing a run that has finished, which is done even after a stop.
	recordTimeout = 5 * time.Second
)

// record is what one process tells the next about scheduled runs.
type record struct {
	// Schedule has had all its runs up to Covered.
	Schedule    string    `json:"schedule"`
	Covered     time.Time `json:"covered"`
	Last        page.Run  `json:"last,omitzero"`
	LastSuccess time.Time `json:"last_success,omitzero"`
}

func scheduleOf(cfg *config.Config) string {
	return cfg.Daemon.Schedule + " " + cfg.Daemon.Timezone.String()
}

// recordName keeps apart the daemons that share a store and each sweep a part of the estate.
func (d *daemon) recordName() string {
	s := d.Selection
	if len(s.Accounts)+len(s.Regions) == 0 && s.Shard.Count <= 1 {
		return "daemon"
	}
	sum := sha256.Sum256(fmt.Append(nil, s.Accounts, s.Regions, s.Shard.Index, s.Shard.Count))
	return fmt.Sprintf("daemon-%x", sum[:6])
}

// recall puts the stored last run on the board, and returns the time up to which the schedule is covered.
// That is zero for a schedule that the store has not seen, which has missed nothing.
func (d *daemon) recall(ctx context.Context) (covered time.Time) {
	ctx, cancel := context.WithTimeout(ctx, loadTimeout)
	defer cancel()
	var stored record
	err := state.UpdateNote(ctx, d.engine.Store, d.recordName(), func(r record) record {
		if stored = r; r.Schedule != scheduleOf(d.engine.Config) {
			stored.Covered, r.Schedule, r.Covered = time.Time{}, scheduleOf(d.engine.Config), time.Now().UTC()
		}
		return r
	})
	if err != nil {
		d.Log.Warn("cannot keep track of scheduled runs, so a missed one may go unnoticed", zap.Error(err))
	}
	d.board.update(func(f *facts) {
		if f.status.Last.Finished.IsZero() {
			f.status.Last, f.lastSuccess = stored.Last, stored.LastSuccess
		}
	})
	return stored.Covered
}

// recordRun notes a scheduled run that came to its end. One that was stopped is not noted, and so counts as missed.
func (d *daemon) recordRun(ctx context.Context, p *pass) {
	run := page.Run{
		Finished: p.result.Finished.UTC(), Summary: report.Summary(p.result), Failed: p.result.Failed(),
		Problems: lo.Slice(problems(p.result), 0, problemsKept),
	}
	d.board.update(func(f *facts) {
		f.status.Last, f.lastSuccess = run, lo.Ternary(run.Failed, f.lastSuccess, run.Finished)
	})
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), recordTimeout)
	defer cancel()
	err := state.UpdateNote(ctx, p.engine.Store, d.recordName(), func(r record) record {
		// A reload may have stored a newer schedule meanwhile.
		r.Schedule = lo.CoalesceOrEmpty(r.Schedule, scheduleOf(p.engine.Config))
		r.Covered, r.Last, r.LastSuccess = run.Finished, run, lo.Ternary(run.Failed, r.LastSuccess, run.Finished)
		return r
	})
	if err != nil {
		p.log.Warn("cannot store this run, so a restart may repeat it", zap.Error(err))
	}
}
