package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/samber/lo"
	"github.com/spf13/cobra"

	"sweeper/config"
	"sweeper/sweep/cloud"
	"sweeper/sweep/report"
)

// identifyTimeout keeps init quick on a machine with no credentials.
const identifyTimeout = 5 * time.Second

func initCommand(s *settings) *cobra.Command {
	return &cobra.Command{
		Use:     "init",
		Short:   "Write a starter sweeper.yaml for the current account and region",
		Example: "  sweeper init\n  sweeper init --profile acceptance --region eu-west-1",
		Args:    cobra.NoArgs,
		PreRunE: s.accept(),
		RunE: func(cmd *cobra.Command, _ []string) error {
			path := cmp.Or(s.config, "sweeper.yaml")
			if err := s.selection.Check(config.Default()); err != nil {
				return err
			}
			if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
				return cmp.Or(err, fmt.Errorf("%s already exists; edit it, or name another file with --config", path))
			}
			account, region, doubt := s.identify(cmd.Context())
			if err := create(path, config.Sample(account, region)); err != nil {
				return failed(err)
			}
			plan := "`" + report.Command(append([]string{"sweeper", "plan"}, s.repeatedFlags()...)) + "`"
			next := "Check its rules, then run " + plan + "."
			if account == "" {
				next = "Put in your account's ID, which was not found: " + doubt.Error() + "."
			} else if region == "" {
				next = "No region is set, so check its regions and its rules, then run " + plan + "."
			}
			if s.output == jsonOutput {
				return printJSON(struct {
					Schema  int    `json:"schema"`
					Config  string `json:"config"`
					Account string `json:"account"`
					Region  string `json:"region"`
				}{report.Schema, path, account, region})
			}
			_, err := fmt.Println(report.Clean("Wrote " + path + ". " + next))
			return failed(err)
		},
	}
}

// identify returns the account and region of the flags, or else of the caller.
func (s *settings) identify(ctx context.Context) (account, region string, err error) {
	ctx, cancel := context.WithTimeout(ctx, identifyTimeout)
	defer cancel()
	account, region = lo.FirstOrEmpty(s.selection.Accounts), lo.FirstOrEmpty(s.selection.Regions)
	connector := cloud.NewConnector(cloud.Options{Profile: s.profile, Regions: s.selection.Regions, CallTimeout: identifyTimeout})
	defer connector.Close()
	if settings, err := connector.Settings(ctx, ""); err == nil && config.CheckRegion(settings.Region) == nil {
		region = cmp.Or(region, settings.Region)
	}
	if account != "" {
		return account, region, nil
	}
	caller, err := connector.Caller(ctx, "")
	if err != nil {
		return "", region, err
	}
	return caller.ID, region, nil
}

// create never overwrites a file.
func create(path string, data []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Close())
}
