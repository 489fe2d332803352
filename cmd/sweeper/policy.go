package main

import (
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/samber/lo"
	"github.com/spf13/cobra"

	"sweeper/config"
	"sweeper/deploy"
	"sweeper/sweep"
	"sweeper/sweep/cloud"
)

func policyCommand(s *settings) *cobra.Command {
	var readOnly, allKinds, runner, role bool
	cmd := &cobra.Command{
		Use:   "policy",
		Short: "Print the least IAM policy for the config",
		Long: `Print the IAM policy that the config needs. Where Sweeper assumes a role in each
account, give the role the --role part, and the ambient identity the --runner part.
Without a config, or with --all-kinds, it covers explain and any named target.
A failed stack that has no service role is retried with these rights, which may
not be enough for its other resources.`,
		Example: "  sweeper policy > policy.json\n  sweeper policy --read-only    # enough for plan and quotas",
		Args:    cobra.NoArgs,
		PreRunE: s.accept(),
		RunE: func(*cobra.Command, []string) error {
			cfg, err := s.load(runner)
			if err != nil {
				return err
			}
			var statements []deploy.Statement
			if !runner {
				actions := sweep.Actions(lo.Ternary(allKinds, config.Default(), cfg), readOnly)
				statements = append(statements, deploy.Statement{Sid: "Sweep", Actions: actions, Resources: []string{"*"}})
			}
			if !role {
				statements = append(statements, runnerStatements(cfg, readOnly)...)
			}
			if len(statements) == 0 {
				return errors.New("the config has no role, organization or S3 state, so there is no --runner part; run `sweeper policy`")
			}
			document, err := deploy.Policy(statements...)
			if err == nil {
				_, err = os.Stdout.Write(document)
			}
			return failed(err)
		},
	}
	flags := cmd.Flags()
	flags.BoolVar(&readOnly, "read-only", false, "only what plan needs, which still writes its state")
	flags.BoolVar(&allKinds, "all-kinds", false, "cover every kind, whatever the rules name")
	flags.BoolVar(&role, "role", false, "only the part for the role in each swept account")
	flags.BoolVar(&runner, "runner", false, "only the part for the ambient identity: roles, Organizations and S3")
	cmd.MarkFlagsMutuallyExclusive("role", "runner")
	return cmd
}

// runnerStatements cover what is done with the ambient credentials, before and beside the work in each account.
func runnerStatements(cfg *config.Config, readOnly bool) []deploy.Statement {
	prefix := "arn:" + cloud.PartitionOf(sweep.ListedRegions(cfg))
	roleARN := func(account, role string) string {
		return lo.Ternary(strings.HasPrefix(role, "arn:"), role, prefix+":iam::"+account+":role/"+role)
	}
	roles := lo.FilterMap(cfg.Accounts, func(a config.Account, _ int) (string, bool) { return roleARN(a.ID, a.Role), a.Role != "" })
	var statements []deploy.Statement
	if org := cfg.Organization; org != nil {
		roles = append(roles, roleARN("*", org.Role))
		statements = append(statements, deploy.Statement{Sid: "FindAccounts", Actions: cloud.OrganizationActions, Resources: []string{"*"}})
	}
	if len(roles) > 0 {
		statements = append(statements, deploy.Statement{Sid: "AssumeRoles", Actions: []string{"sts:AssumeRole"}, Resources: slices.Sorted(slices.Values(roles))})
	}
	if path, inS3 := strings.CutPrefix(strings.TrimRight(cfg.State, "/"), "s3://"); inS3 {
		bucket, _, _ := strings.Cut(path, "/")
		objects := []string{"s3:GetObject", "s3:PutObject"}
		if !readOnly {
			objects = append(objects, "s3:DeleteObject")
		}
		statements = append(statements,
			deploy.Statement{Sid: "ListState", Actions: []string{"s3:ListBucket"}, Resources: []string{prefix + ":s3:::" + bucket}},
			deploy.Statement{Sid: "KeepState", Actions: objects, Resources: []string{prefix + ":s3:::" + path + "/*"}})
	}
	return statements
}
