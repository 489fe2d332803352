package daemon

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/samber/lo"
	"go.uber.org/zap"

	"sweeper/sweep"
	"sweeper/sweep/cloud"
	"sweeper/sweep/report"
	"sweeper/sweep/resource"
)

// mode is why a pass runs. It is a label of sweeper_runs_total.
type mode string

const (
	modeSweep   mode = "sweep"
	modePlan    mode = "plan"
	modeObserve mode = "observe"
	modeQuota   mode = "quota"
)

// pass is one run of the engine, and that run's Progress.
type pass struct {
	sweep.Progress
	mode    mode
	engine  *sweep.Engine
	request sweep.Request
	// partial is set if it visits only some of the daemon's regions.
	partial bool
	started time.Time
	// edition is the board's when the pass started.
	edition uint64
	cancel  context.CancelFunc
	log     *zap.Logger
	board   *board
	metrics *metrics
	pulse   pulse
	result  *sweep.Result

	mu       sync.Mutex
	finished map[resource.Target]bool
}

func (d *daemon) newPass(m mode, only map[resource.Target]bool, cancel context.CancelFunc) *pass {
	log := d.Log.With(zap.String("mode", string(m)))
	p := &pass{
		Progress: report.LogProgress(log), mode: m, engine: d.engine, partial: only != nil,
		request: sweep.Request{Selection: d.Selection, Delete: m == modeSweep || m == modeQuota, Quotas: true},
		started: time.Now(), edition: d.board.currentEdition(), cancel: cancel,
		log: log, board: d.board, metrics: d.metrics, finished: map[resource.Target]bool{},
	}
	if p.partial {
		p.request.Only = only
	}
	// Passes that overlap need an Engine each, or a lively one would hide that another is stuck.
	// Observations never overlap, and keep the loaded Engine with the limits that it remembers.
	if m != modeObserve {
		p.engine = &sweep.Engine{Config: d.engine.Config, Store: d.engine.Store, Cloud: d.engine.Cloud, Flags: d.engine.Flags}
	}
	p.engine.Progress, p.engine.Cloud.Observe = p, p.called
	p.pulse.beat()
	return p
}

// run always leaves a result.
func (p *pass) run(ctx context.Context) {
	defer func() {
		if cause := recover(); cause != nil {
			p.log.Error("pass panicked", zap.String("panic", fmt.Sprint(cause)), zap.Stack("stack"))
			p.result = &sweep.Result{
				Started: p.started, Finished: time.Now(), Deleting: p.request.Delete,
				Errors: []sweep.Fault{{Message: "the pass ended on a bug in Sweeper; the log has the details"}},
			}
		}
	}()
	p.log.Log(lo.Ternary(p.mode == modeObserve, zap.DebugLevel, zap.InfoLevel), "pass started")
	p.result = p.engine.Run(ctx, p.request)
}

func (p *pass) called(call cloud.Call) {
	p.pulse.beat()
	p.metrics.countCall(call)
}

// Deleted counts at once, since the region may go on to wait for a long time.
func (p *pass) Deleted(target resource.Target, r *resource.Resource) {
	p.Progress.Deleted(target, r)
	if !r.BuiltIn() {
		p.metrics.countDeleted(target, r.Kind, 1)
	}
}

// Finished puts a region on the board without waiting for the others.
func (p *pass) Finished(region *sweep.Region) {
	p.pulse.beat()
	p.Progress.Finished(region)
	p.board.post(region)
	// A counter that first appears above zero loses that much to increase().
	for _, row := range region.Rows {
		if !row.BuiltIn {
			p.metrics.countDeleted(region.Target, row.Kind, 0)
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.finished[region.Target] = true
}

func (p *pass) visits(target resource.Target) bool { return !p.partial || p.request.Only[target] }

// maySweep reports whether the pass is deleting in a region, or may yet.
func (p *pass) maySweep(target resource.Target) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.request.Delete && p.visits(target) && !p.finished[target]
}

func (p *pass) logResult() {
	for _, line := range report.Faults(p.result.Warnings) {
		p.log.Warn(line)
	}
	for _, line := range problems(p.result) {
		p.log.Error(line)
	}
	if isScheduled(p) && len(p.result.Unmatched) > 0 {
		p.log.Info("some rules matched nothing", zap.Strings("rules", p.result.Unmatched))
	}
	p.log.Log(lo.Ternary(p.mode == modeObserve, zap.DebugLevel, zap.InfoLevel), "pass finished",
		zap.String("summary", report.Summary(p.result)), zap.Int("regions", len(p.result.Regions)),
		zap.Duration("took", p.result.Finished.Sub(p.result.Started).Round(time.Millisecond)))
}

// problems has a line for each error and each failed delete.
func problems(result *sweep.Result) []string {
	lines := report.Faults(result.Errors)
	for region, row := range result.Rows() {
		if row.Outcome == resource.Failed {
			lines = append(lines, report.Clean(fmt.Sprintf("%s: %s was not deleted: %s", region.Target, row.Ref, row.Reason)))
		}
	}
	return lines
}
