package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"sweeper/config"
	"sweeper/sweep"
	"sweeper/sweep/cloud"
)

// The values of --output.
const (
	textOutput     = "text"
	jsonOutput     = "json"
	markdownOutput = "markdown"
	htmlOutput     = "html"
)

var errNoConfig = errors.New("no sweeper.yaml here or in /etc/sweeper; write one with `sweeper init`, or pass --config")

// settings are the flags that several commands share.
type settings struct {
	config, output, profile string
	verbose                 bool
	selection               sweep.Selection
	// These override the file, unless they are nil.
	minAge, wait *time.Duration
	maxDeletes   *int
}

func (s *settings) addFlags(root *cobra.Command) {
	flags := root.PersistentFlags()
	flags.StringVarP(&s.config, "config", "c", "", "config `file` (default ./sweeper.yaml, then /etc/sweeper/sweeper.yaml)")
	flags.StringVarP(&s.output, "output", "o", textOutput, "`format`: text or json; for plan and sweep also markdown or html")
	flags.StringVar(&s.profile, "profile", "", "AWS profile `name` that replaces the ambient credentials")
	flags.StringArrayVar(&s.selection.Accounts, "account", nil, "only this account `ID` (repeats)")
	flags.StringArrayVar(&s.selection.Regions, "region", nil, "only this region `name` (repeats)")
	flags.BoolVarP(&s.verbose, "verbose", "v", false, "show every resource on a line of its own, and log more")
	cobra.CheckErr(root.RegisterFlagCompletionFunc("output",
		cobra.FixedCompletions([]string{textOutput, jsonOutput, markdownOutput, htmlOutput}, cobra.ShellCompDirectiveNoFileComp)))
}

// addScanFlags adds the flags of a command that scans by rules.
func (s *settings) addScanFlags(cmd *cobra.Command) {
	duration := func(into **time.Duration) func(string) error {
		return func(text string) error {
			d, err := config.ParseDuration(text)
			*into = &d
			return err
		}
	}
	flags := cmd.Flags()
	flags.Func("min-age", "how long a thing must be seen idle: a `duration` that overrides the file and its rules", duration(&s.minAge))
	flags.Func("wait", "how long to wait for drains and slow deletes: a `duration` that overrides the file", duration(&s.wait))
	flags.Func("max-deletes", "refuse a region's plan above this `count` of resources, ENIs not counted", func(text string) error {
		n, err := strconv.Atoi(text)
		if s.maxDeletes = &n; err != nil || n < 0 {
			return errors.New("it must be a whole number, zero or more")
		}
		return nil
	})
	flags.Func("shard", "take only share `I/N` of the accounts, counting from 0", func(text string) error {
		index, count, _ := strings.Cut(text, "/")
		i, indexErr := strconv.Atoi(index)
		n, countErr := strconv.Atoi(count)
		if indexErr != nil || countErr != nil || i < 0 || i >= n {
			return errors.New("it must be I/N, with I from 0 to N-1")
		}
		s.selection.Shard = sweep.Shard{Index: i, Count: n}
		return nil
	})
}

// accept checks the shared flags of a command that writes text, JSON and these further formats.
func (s *settings) accept(more ...string) func(*cobra.Command, []string) error {
	formats := append([]string{textOutput, jsonOutput}, more...)
	return func(cmd *cobra.Command, _ []string) error {
		if !slices.Contains(formats, s.output) {
			return fmt.Errorf("--output %q is not one of %s", s.output, strings.Join(formats, ", "))
		}
		// An unset shell variable must not fall back to some other file or account.
		for _, name := range []string{"config", "profile", "plan", "out"} {
			if flag := cmd.Flags().Lookup(name); flag != nil && flag.Changed && flag.Value.String() == "" {
				return fmt.Errorf("--%s is empty", name)
			}
		}
		s.selection.Accounts, s.selection.Regions = splitCommas(s.selection.Accounts), splitCommas(s.selection.Regions)
		return nil
	}
}

// splitCommas keeps empty values, which are then refused. A flag that dropped them would select everything.
func splitCommas(values []string) []string {
	if len(values) == 0 {
		return nil
	}
	return strings.Split(strings.Join(values, ","), ",")
}

// load returns the config with the flags applied. Without a file that is the defaults, unless one is required.
func (s *settings) load(required bool) (*config.Config, error) {
	cfg := config.Default()
	if path, found := config.Find(s.config); found {
		var err error
		if cfg, err = config.Load(path, sweep.Vocabulary()); err != nil {
			return nil, err
		}
	} else if required {
		return nil, errNoConfig
	}
	if s.minAge != nil {
		cfg.MinAge, cfg.Rules = *s.minAge, cfg.Rules.WithMinAge(*s.minAge)
	}
	if s.wait != nil {
		cfg.Wait = *s.wait
	}
	if s.maxDeletes != nil {
		cfg.MaxDeletes = *s.maxDeletes
	}
	return cfg, nil
}

// engine calls no AWS API.
func (s *settings) engine(ctx context.Context, configRequired bool) (*sweep.Engine, error) {
	cfg, err := s.load(configRequired)
	if err != nil {
		return nil, err
	}
	if err := s.selection.Check(cfg); err != nil {
		return nil, err
	}
	engine, err := sweep.NewEngine(ctx, cfg, cloud.Options{Profile: s.profile})
	if err != nil {
		return nil, err
	}
	engine.Flags = s.repeatedFlags()
	return engine, nil
}

// repeatedFlags are those that a suggested command needs to reach the same config and credentials.
func (s *settings) repeatedFlags() (flags []string) {
	if s.config != "" {
		flags = append(flags, "--config="+s.config)
	}
	if s.profile != "" {
		flags = append(flags, "--profile="+s.profile)
	}
	return flags
}
