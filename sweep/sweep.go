// Package sweep makes one pass over accounts and regions: scan, plan and, if asked, apply.
package sweep

import (
	"context"
	"errors"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"sweeper/config"
	"sweeper/sweep/cloud"
	"sweeper/sweep/plan"
	"sweeper/sweep/resource"
	"sweeper/sweep/state"
)

// scansInFlight bounds memory. A region gives its place up once it is planned, so a long wait delays no other.
const scansInFlight = 64

// Engine runs passes under one config. Passes may overlap.
type Engine struct {
	Config *config.Config
	Store  *state.Store
	// Cloud says how to reach AWS. Its Regions and CallTimeout come from Config.
	Cloud cloud.Options
	// Progress, if set, is told how passes go.
	Progress Progress
	// Flags are added to every sweeper command that a report suggests.
	Flags []string

	limits sync.Map
}

// Request says what one pass is to do. The zero Request plans everything by the rules.
type Request struct {
	Selection
	// Named targets stand in for the rules.
	Named plan.Named
	// Delete applies the plans.
	Delete bool
	// Consent, unless nil, is all that may be deleted. Other regions are not scanned.
	Consent map[resource.Target]plan.Consent
	// Quotas also measures quota use.
	Quotas bool
	// Explain traces what stands in the way of each named target.
	Explain bool
}

// Progress is told how a pass goes, from many goroutines.
type Progress interface {
	// Scanning is called when a region's scan starts.
	Scanning(resource.Target)
	// Planned is called before the first delete in a region, with how many resources are to go.
	Planned(target resource.Target, going int)
	Deleted(resource.Target, *resource.Resource)
	// Waiting is called when a wait for a resource starts, and its result when that ends.
	Waiting(resource.Target, *resource.Resource) (ended func())
	// Finished is called when nothing more will be done in a region.
	Finished(*Region)
}

// pass is one Run.
type pass struct {
	*Engine
	Request
	connector *cloud.Connector
	slots     *semaphore.Weighted
	work      sync.WaitGroup

	mu      sync.Mutex
	result  *Result
	matches map[string]bool
}

// Run makes one pass. Whatever goes wrong is in the result. When ctx ends it starts nothing new, and still reports truly.
func (e *Engine) Run(ctx context.Context, request Request) *Result {
	p := &pass{
		Engine: e, Request: request, connector: e.connect(), slots: semaphore.NewWeighted(scansInFlight), matches: map[string]bool{},
		result: &Result{Started: time.Now(), Deleting: request.Delete, Named: request.Named, State: e.Store.Location()},
	}
	defer p.connector.Close()
	p.discover(ctx)
	p.work.Wait()

	if p.Delete && p.result.Count(resource.Deleted) > 0 && ctx.Err() == nil {
		if err := e.Store.Prune(ctx, time.Now().Add(-e.Config.HistoryRetention)); err != nil {
			p.warn(resource.Target{}, err)
		}
	}
	if ctx.Err() != nil {
		p.result.Interrupted = true
		p.result.Errors = append(p.result.Errors, Fault{Message: "the run was stopped before it had finished"})
	}
	switch {
	case len(p.result.Regions)+len(p.result.Errors) > 0:
	case p.Consent != nil:
		p.result.Warn("the saved plan is empty, or has none of the selected regions")
	case !p.Named.IsEmpty():
		p.fail(resource.Target{}, errors.New("the config allows none of the selected regions in this account, so the targets were not looked for"))
	default:
		p.result.Warn("no account and region is selected, so nothing was scanned")
	}
	p.noteUnmatched()
	p.result.Finished = time.Now()
	p.result.sort()
	return p.result
}

func (e *Engine) connect() *cloud.Connector {
	options := e.Cloud
	options.Regions, options.CallTimeout = ListedRegions(e.Config), e.Config.CallTimeout
	return cloud.NewConnector(options)
}

// noteUnmatched lists the rules and targets that matched nothing, if everything was seen.
func (p *pass) noteUnmatched() {
	if len(p.result.Errors) > 0 || len(p.result.Regions) == 0 || p.Consent != nil {
		return
	}
	asked := p.Named.Labels()
	if p.Named.IsEmpty() {
		asked = p.Config.Rules.Names()
	}
	for _, name := range asked {
		if !p.matches[name] {
			p.result.Unmatched = append(p.result.Unmatched, name)
		}
	}
}

func (p *pass) fail(target resource.Target, err error) {
	if errors.Is(err, context.Canceled) {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.result.Errors = append(p.result.Errors, Fault{Target: target, Message: err.Error()})
}

func (p *pass) warn(target resource.Target, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.result.Warnings = append(p.result.Warnings, Fault{Target: target, Message: err.Error()})
}

// silent is the Progress of an Engine that has none.
type silent struct{}

func (silent) Scanning(resource.Target)                           {}
func (silent) Planned(resource.Target, int)                       {}
func (silent) Deleted(resource.Target, *resource.Resource)        {}
func (silent) Waiting(resource.Target, *resource.Resource) func() { return func() {} }
func (silent) Finished(*Region)                                   {}

func (e *Engine) progress() Progress {
	if e.Progress == nil {
		return silent{}
	}
	return e.Progress
}
