package daemon

import (
	"fmt"
	"sync"
	"sync/atomic"
	"time"
)

// longestSilence is far above any pause that is meant: even a drain is polled several times a minute.
const longestSilence = 10 * time.Minute

// pulse is when something last showed that it is alive.
type pulse struct{ last atomic.Pointer[time.Time] }

func (p *pulse) beat() { p.last.Store(new(time.Now())) }

func (p *pulse) silence() time.Duration { return time.Since(*p.last.Load()) }

// health tells whether the daemon is stuck, which a restart would cure. A failing AWS is not that.
type health struct {
	loop pulse

	mu     sync.Mutex
	passes map[*pass]bool
}

func newHealth() *health {
	h := &health{passes: map[*pass]bool{}}
	h.loopTurned()
	return h
}

func (h *health) loopTurned() { h.loop.beat() }

func (h *health) watch(p *pass) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.passes[p] = true
}

func (h *health) forget(p *pass) {
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.passes, p)
}

func (h *health) check() error {
	if silence := h.loop.silence(); silence > longestSilence {
		return fmt.Errorf("the scheduler has been stuck for %s", silence.Round(time.Minute))
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	for p := range h.passes {
		// The engine gives one attempt up to three times call_timeout.
		if silence := p.pulse.silence(); silence > longestSilence+3*p.engine.Config.CallTimeout {
			return fmt.Errorf("a pass (%s) has made no AWS call for %s", p.mode, silence.Round(time.Minute))
		}
	}
	return nil
}
