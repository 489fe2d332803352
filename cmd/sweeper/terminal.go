package main

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"runtime"
	"strings"

	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"
	"golang.org/x/term"

	"sweeper/sweep"
	"sweeper/sweep/report"
)

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

// canDraw reports whether file is a terminal that understands escape sequences.
func canDraw(file *os.File) bool { return isTerminal(file) && os.Getenv("TERM") != "dumb" }

func (s *settings) reportOptions(file *os.File, notes ...string) report.Options {
	// The width is zero, for no wrapping, if file is not a terminal.
	width, _, _ := term.GetSize(int(file.Fd()))
	return report.Options{Verbose: s.verbose, Color: canDraw(file) && os.Getenv("NO_COLOR") == "", Width: width, Notes: notes}
}

// logger writes to standard error: plain lines, or JSON with --output json where logs are the command's output.
func (s *settings) logger(asJSON bool) *zap.Logger {
	format := zap.NewProductionEncoderConfig()
	format.EncodeTime, format.EncodeDuration = zapcore.ISO8601TimeEncoder, zapcore.StringDurationEncoder
	encoder, level := zapcore.NewConsoleEncoder(format), zap.InfoLevel
	if asJSON {
		encoder = zapcore.NewJSONEncoder(format)
	}
	if s.verbose {
		level = zap.DebugLevel
	}
	return zap.New(zapcore.NewCore(encoder, zapcore.Lock(os.Stderr), level))
}

// pass runs the engine, with live progress on a terminal and log lines elsewhere.
func (s *settings) pass(ctx context.Context, engine *sweep.Engine, request sweep.Request) *sweep.Result {
	if canDraw(os.Stderr) {
		live := report.NewLive(os.Stderr)
		defer live.Stop()
		engine.Progress = live
	} else {
		engine.Progress = report.LogProgress(s.logger(false))
	}
	request.Selection = s.selection
	// The listings are dead after a pass. Writing the report should reuse their memory, not add to it.
	defer runtime.GC()
	return engine.Run(ctx, request)
}

// ask reports whether the user answers yes. A signal is a no.
func ask(ctx context.Context, question string) bool {
	fmt.Fprint(os.Stderr, question+" [y/N] ")
	answers := make(chan string, 1)
	go func() {
		answer, _ := bufio.NewReader(os.Stdin).ReadString('\n')
		answers <- strings.ToLower(strings.TrimSpace(answer))
	}()
	select {
	case answer := <-answers:
		return answer == "y" || answer == "yes"
	case <-ctx.Done():
		fmt.Fprintln(os.Stderr)
		return false
	}
}

func printJSON(document any) error {
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetIndent("", "  ")
	return failed(encoder.Encode(document))
}

// echoFaults repeats what went wrong on standard error, unless a reader of that has just seen it in the report.
func (s *settings) echoFaults(result *sweep.Result) {
	out, outErr := os.Stdout.Stat()
	logs, logsErr := os.Stderr.Stat()
	if s.output == textOutput && outErr == nil && logsErr == nil && os.SameFile(out, logs) {
		return
	}
	for _, fault := range append(report.Faults(result.Errors), report.Failures(result)...) {
		fmt.Fprintln(os.Stderr, "sweeper: "+fault)
	}
}
