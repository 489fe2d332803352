package main

import (
	"cmp"
	"context"
	"regexp"
	"strings"
	"sync/atomic"

	"github.com/rogpeppe/go-internal/testscript"

	"sweeper/sweep/sim"
)

// faults are the calls that a script has made fail or hang.
type faults struct {
	cures   []func()
	hanging atomic.Int32
}

func (f *faults) heal() {
	for _, cure := range f.cures {
		cure()
	}
	f.cures = nil
}

// callPattern matches a call as "ACCOUNT REGION ACTION TARGET...".
func callPattern(ts *testscript.TestScript, text string) func(sim.Call) bool {
	pattern, err := regexp.Compile(text)
	ts.Check(err)
	return func(call sim.Call) bool { return pattern.MatchString(describe(call)) }
}

func describe(call sim.Call) string {
	return strings.Join(append([]string{call.Account, call.Region, call.Action}, call.Targets...), " ")
}

func refuse(ts *testscript.TestScript, args []string) {
	needArgs(ts, args, 2)
	s, matches := sceneOf(ts), callPattern(ts, args[0])
	refusal := &sim.Error{Code: args[1], Message: cmp.Or(unescape(ts, strings.Join(args[2:], " ")), "Refused.")}
	s.cures = append(s.cures, s.world.Before(func(_ context.Context, call sim.Call) error {
		if matches(call) {
			return refusal
		}
		return nil
	}))
}

func hang(ts *testscript.TestScript, args []string) {
	needArgs(ts, args, 1)
	s, matches, healed := sceneOf(ts), callPattern(ts, args[0]), make(chan struct{})
	s.cures = append(s.cures, func() { close(healed) }, s.world.Before(func(ctx context.Context, call sim.Call) error {
		if !matches(call) {
			return nil
		}
		s.hanging.Add(1)
		defer s.hanging.Add(-1)
		select {
		case <-healed:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}))
}

func hung(ts *testscript.TestScript, _ []string) {
	eventually(ts, "a call to hang", func() bool { return sceneOf(ts).hanging.Load() > 0 })
}

func heal(ts *testscript.TestScript, _ []string) { sceneOf(ts).heal() }
