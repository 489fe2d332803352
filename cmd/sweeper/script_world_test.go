package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/samber/lo"

	"sweeper/sweep/sim"
)

// These commands check what happened in the simulated world, whatever the report says.

// withContents returns a resource and, for a VPC, all that is or was in it.
func withContents(ts *testscript.TestScript, key string) []sim.Resource {
	found := lo.Filter(sceneOf(ts).world.Resources(), func(r sim.Resource, _ int) bool { return r.Key == key || r.VPC == key })
	if key == "" || len(found) == 0 {
		ts.Fatalf("there never was a resource %q", key)
	}
	return found
}

func gone(ts *testscript.TestScript, negated bool, args []string) {
	keys, waits := cutFlag(args, "-soon")
	needArgs(ts, keys, 1)
	for _, key := range keys {
		isGone := func() bool {
			return slices.ContainsFunc(withContents(ts, key), func(r sim.Resource) bool { return r.Key == key && r.Gone })
		}
		if waits {
			eventually(ts, key+" to go", isGone)
		}
		if isGone() == negated {
			ts.Fatalf("%s %s", key, lo.Ternary(negated, "is gone", "still exists"))
		}
	}
}

func cutFlag(args []string, flag string) (rest []string, found bool) {
	return lo.Without(args, flag), slices.Contains(args, flag)
}

func untouched(ts *testscript.TestScript, keys []string) {
	needArgs(ts, keys, 1)
	for _, key := range keys {
		for _, r := range withContents(ts, key) {
			if r.Gone || r.Changed || r.Aimed {
				ts.Fatalf("%s: gone %t, changed %t, aimed at %t", r.Key, r.Gone, r.Changed, r.Aimed)
			}
		}
	}
}

func noWrites(ts *testscript.TestScript, _ []string) {
	if writes := sceneOf(ts).world.Writes(); len(writes) > 0 {
		ts.Fatalf("there were writes:\n%s", listCalls(writes))
	}
}

func listCalls(list []sim.Call) string {
	return strings.Join(lo.Map(list, func(call sim.Call, _ int) string { return describe(call) }), "\n")
}

func calls(ts *testscript.TestScript, args []string) {
	needArgs(ts, args, 2)
	low, high, _ := strings.Cut(args[0], "-")
	least, most := number(ts, low), number(ts, cmp.Or(high, low))
	matches := callPattern(ts, args[1])
	found := lo.Filter(sceneOf(ts).world.Calls(), func(call sim.Call, _ int) bool { return matches(call) })
	if len(found) < least || len(found) > most {
		ts.Fatalf("%d calls match, want %s:\n%s", len(found), args[0], listCalls(found))
	}
}

func number(ts *testscript.TestScript, text string) int {
	n, err := strconv.Atoi(text)
	ts.Check(err)
	return n
}

func resetCalls(ts *testscript.TestScript, _ []string) { sceneOf(ts).world.ResetCalls() }

func allowed(ts *testscript.TestScript, negated bool, args []string) {
	needArgs(ts, args, 1)
	var policy struct{ Statement []struct{ Action []string } }
	ts.Check(json.Unmarshal([]byte(ts.ReadFile(args[0])), &policy))
	lacking := lo.Uniq(lo.Map(sceneOf(ts).world.Calls(), func(call sim.Call, _ int) string { return call.Action }))
	if len(lacking) == 0 {
		ts.Fatalf("there were no calls to check")
	}
	for _, statement := range policy.Statement {
		lacking = lo.Without(lacking, statement.Action...)
	}
	if (len(lacking) == 0) == negated {
		ts.Fatalf("%s lacks %d of the actions called: %s", args[0], len(lacking), lacking)
	}
}

func objects(ts *testscript.TestScript, _ []string) {
	_, err := fmt.Fprintln(ts.Stdout(), strings.Join(sceneOf(ts).bucket.Keys(), "\n"))
	ts.Check(err)
}

func s3Later(ts *testscript.TestScript, args []string) {
	needArgs(ts, args, 1)
	by, err := time.ParseDuration(args[0])
	ts.Check(err)
	sceneOf(ts).bucket.Advance(by)
}
