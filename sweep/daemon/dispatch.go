package daemon

import (
	"context"
	"time"

	"github.com/samber/lo"
	"go.uber.org/zap"

	"sweeper/sweep"
	"sweeper/sweep/report"
	"sweeper/sweep/resource"
)

func isScheduled(p *pass) bool { return p.mode == modeSweep || p.mode == modePlan }

// find returns a pass in hand that satisfies is, or nil.
func (d *daemon) find(is func(*pass) bool) *pass {
	p, _ := lo.Find(lo.Keys(d.passes), is)
	return p
}

func (d *daemon) startWhatIsDue(ctx context.Context) {
	now, t := time.Now(), &d.timetable
	if t.runDue(now) {
		if d.find(isScheduled) == nil {
			t.owed = true
		} else {
			d.Log.Warn("skipping a scheduled run, since the last is still at work")
		}
	}
	// It waits for quota sweeps, whose regions it would otherwise find leased and report as errors.
	if t.owed && d.find(func(p *pass) bool { return p.mode != modeObserve }) == nil {
		d.launch(ctx, lo.Ternary(d.engine.Config.Daemon.Delete, modeSweep, modePlan), nil)
		// Its scan does for an observation.
		t.owed, t.observation = false, now.Add(t.observeEvery)
	}
	if t.observationDue(now) && d.find(func(p *pass) bool { return p.mode == modeObserve }) == nil {
		d.launch(ctx, modeObserve, nil)
	}
	if t.choresDue(now) {
		d.askForChores()
	}
}

// launch starts a pass over the given regions, or over all if there are none.
func (d *daemon) launch(ctx context.Context, m mode, only map[resource.Target]bool) {
	ctx, cancel := context.WithCancel(ctx)
	p := d.newPass(m, only, cancel)
	d.passes[p] = true
	d.health.watch(p)
	go func() {
		defer cancel()
		p.run(ctx)
		if isScheduled(p) && !p.result.Interrupted {
			d.recordRun(ctx, p)
		}
		d.ended <- p
	}()
}

// conclude takes in a pass that has ended.
func (d *daemon) conclude(ctx context.Context, p *pass) {
	delete(d.passes, p)
	d.health.forget(p)
	d.queueNotice(p)
	if p.result.Count(resource.Deleted) > 0 {
		d.askForChores()
	}
	if p.result.Interrupted {
		p.log.Info("pass stopped early", zap.String("deleted", report.Tally(p.result, resource.Deleted)))
		d.timetable.owed = d.timetable.owed || isScheduled(p)
		return
	}
	p.logResult()
	d.metrics.countRun(p.mode, p.result.Failed())
	for _, target := range d.board.settle(p) {
		d.metrics.forgetRegion(target)
	}
	if p.mode == modeObserve && ctx.Err() == nil {
		d.relieve(ctx, p.result)
	}
}

// relieve sweeps the regions that an observation found too full, unless another sweep has yet to finish with them.
func (d *daemon) relieve(ctx context.Context, observed *sweep.Result) {
	settings := d.engine.Config.Daemon
	if !settings.Delete || settings.SweepAbove == 0 || d.timetable.owed {
		return
	}
	full := map[resource.Target]bool{}
	for _, region := range observed.Regions {
		// An assumed limit may be far below the real one.
		usage, isFull := lo.Find(region.Quotas, func(u sweep.Usage) bool { return !u.Assumed && u.Share() >= settings.SweepAbove })
		if isFull && lo.SomeBy(region.Rows, func(row sweep.Row) bool { return row.Outcome == resource.Planned }) &&
			d.find(func(p *pass) bool { return p.maySweep(region.Target) }) == nil {
			full[region.Target] = true
			d.Log.Info("a quota has reached sweep_above", zap.String("account", region.Account), zap.String("region", region.Region),
				zap.String("kind", string(usage.Kind)), zap.Int("used", usage.Used), zap.Int("limit", usage.Limit))
		}
	}
	if len(full) > 0 {
		d.launch(ctx, modeQuota, full)
	}
}
