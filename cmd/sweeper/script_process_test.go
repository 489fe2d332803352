package main

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"syscall"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

// These commands run, signal and watch processes.

// patience only ends a test that would otherwise hang.
const patience = time.Minute

var signals = map[string]os.Signal{"INT": syscall.SIGINT, "TERM": syscall.SIGTERM, "HUP": syscall.SIGHUP, "KILL": syscall.SIGKILL}

// signalled outlasts testscript's own record of a background command, which `wait` drops.
type signalled struct{ process *exec.Cmd }

func exits(ts *testscript.TestScript, args []string) {
	needArgs(ts, args, 2)
	got := 0
	var exit *exec.ExitError
	if err := ts.Exec(args[1], args[2:]...); errors.As(err, &exit) {
		got = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	wantStatus(ts, got, args[0])
}

func wantStatus(ts *testscript.TestScript, got int, want string) {
	if got != number(ts, want) {
		ts.Fatalf("exit status %d, want %s", got, want)
	}
}

func sendSignal(ts *testscript.TestScript, args []string) {
	needArgs(ts, args, 1)
	running := ts.BackgroundCmds()
	if len(running) != 1 {
		ts.Fatalf("%d commands run in the background, want 1", len(running))
	}
	sceneOf(ts).process = running[0]
	ts.Check(running[0].Process.Signal(signals[args[0]]))
}

func exited(ts *testscript.TestScript, args []string) {
	needArgs(ts, args, 1)
	wantStatus(ts, sceneOf(ts).process.ProcessState.ExitCode(), args[0])
}

func eventually(ts *testscript.TestScript, what string, done func() bool) {
	for deadline := time.Now().Add(patience); !done(); time.Sleep(25 * time.Millisecond) {
		if time.Now().After(deadline) {
			ts.Fatalf("gave up waiting for %s", what)
		}
	}
}

func await(ts *testscript.TestScript, args []string) {
	needArgs(ts, args, 2)
	pattern, err := regexp.Compile("(?m)" + args[0])
	ts.Check(err)
	var text []byte
	defer func() { ts.Logf("[%s]\n%s", args[1], text) }()
	eventually(ts, args[0], func() bool {
		text, _ = os.ReadFile(ts.MkAbs(args[1])) // it may not exist yet
		return pattern.Match(text)
	})
}

func capture(ts *testscript.TestScript, args []string) {
	needArgs(ts, args, 3)
	pattern, err := regexp.Compile("(?m)" + args[1])
	ts.Check(err)
	match := pattern.FindStringSubmatch(ts.ReadFile(args[2]))
	if len(match) != 2 {
		ts.Fatalf("no match with one group for %#q in %s", args[1], args[2])
	}
	ts.Setenv(args[0], match[1])
}

func fetch(ts *testscript.TestScript, args []string) {
	needArgs(ts, args, 2)
	reply, err := http.Get("http://127.0.0.1:" + args[0] + args[1])
	ts.Check(err)
	defer func() { _ = reply.Body.Close() }()
	_, _ = fmt.Fprintln(ts.Stdout(), reply.Status)
	_, err = io.Copy(ts.Stdout(), reply.Body)
	ts.Check(err)
}
