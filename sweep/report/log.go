package report

import (
	"sync"
	"time"

	"github.com/samber/lo"
	"go.uber.org/zap"

	"sweeper/sweep"
	"sweeper/sweep/resource"
)

// logInterval is how often a region with work in hand is logged.
const logInterval = 15 * time.Second

// LogProgress writes plain log lines: one when a region's deletes start, one now and then while they go on, and one at the end.
func LogProgress(log *zap.Logger) sweep.Progress {
	return &logProgress{log: log, regions: map[resource.Target]*loggedRegion{}}
}

type logProgress struct {
	log     *zap.Logger
	mu      sync.Mutex
	regions map[resource.Target]*loggedRegion
}

type loggedRegion struct {
	work
	log   *zap.Logger
	timer *time.Timer
}

func (p *logProgress) Scanning(target resource.Target) {
	p.log.Debug("scanning", zap.Stringer("target", target))
}

func (p *logProgress) Planned(target resource.Target, going int) {
	region := &loggedRegion{log: p.log.With(zap.String("account", target.Account), zap.String("region", target.Region))}
	region.plan(going)
	region.log.Info("deleting", zap.Int("to_go", going))
	p.mu.Lock()
	defer p.mu.Unlock()
	p.regions[target] = region
	region.timer = time.AfterFunc(logInterval, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		if p.regions[target] == region {
			done, left, waits := region.status()
			region.log.Info("still deleting", zap.Int("done", done), zap.Int("to_go", left), zap.String("waiting_for", waits))
			region.timer.Reset(logInterval)
		}
	})
}

func (p *logProgress) region(target resource.Target) *loggedRegion {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.regions[target]
}

func (p *logProgress) Deleted(target resource.Target, r *resource.Resource) {
	if region := p.region(target); region != nil {
		region.deleted(r)
		region.log.Debug("deleted", zap.String("kind", string(r.Kind)), zap.String("id", r.ID))
	}
}

func (p *logProgress) Waiting(target resource.Target, r *resource.Resource) func() {
	if region := p.region(target); region != nil {
		return region.wait(r)
	}
	return func() {}
}

func (p *logProgress) Finished(finished *sweep.Region) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if region := p.regions[finished.Target]; region != nil && finished.Swept {
		region.timer.Stop()
		delete(p.regions, finished.Target)
		done, left, _ := region.status()
		region.log.Info(lo.Ternary(left == 0, "finished deleting", "stopped deleting"), zap.Int("done", done), zap.Int("left", left))
	}
}
