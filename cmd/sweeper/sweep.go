package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/google/renameio/v2"
	"github.com/spf13/cobra"

	"sweeper/sweep"
	"sweeper/sweep/notify"
	"sweeper/sweep/page"
	"sweeper/sweep/plan"
	"sweeper/sweep/report"
	"sweeper/sweep/resource"
)

const namedHelp = `
IDs, --stack and --tag name targets that stand in for the rules, with no min_age
and no need for a config. They use the ambient credentials and region. Whatever
is protected still stays. So does whatever is in use, which makes the exit status 3.`

// job is a plan or a sweep.
type job struct {
	*settings
	named         plan.Named
	failOnBlocked bool
	notes         []string
}

func (j *job) addFlags(cmd *cobra.Command) {
	cmd.PreRunE = j.accept(markdownOutput, htmlOutput)
	j.addScanFlags(cmd)
	flags := cmd.Flags()
	flags.StringArrayVar(&j.named.Stacks, "stack", nil, "target: the failed CloudFormation stack of this `name` (repeats)")
	flags.StringArrayVar(&j.named.Tags, "tag", nil, "target: the networks with exactly this `KEY=VALUE` (repeats)")
	flags.BoolVar(&j.named.WithOwners, "with-owners", false, "also take the functions, instances, balancers and templates inside the targets")
	flags.BoolVar(&j.failOnBlocked, "fail-on-blocked", false, "exit 3 if something matched is still blocked or draining")
}

func (j *job) engine(ctx context.Context) (*sweep.Engine, error) {
	if err := j.named.Check(); err != nil {
		return nil, err
	}
	if !j.named.IsEmpty() && j.minAge != nil && *j.minAge > 0 {
		return nil, errors.New("--min-age cannot apply to named targets, which have no idle clocks; use a rule instead")
	}
	return j.settings.engine(ctx, j.named.IsEmpty())
}

func planCommand(s *settings) *cobra.Command {
	j, out := &job{settings: s}, ""
	cmd := &cobra.Command{
		Use:   "plan [ID...]",
		Short: "Show what would go, in order, and why the rest stays",
		Long:  "Show what a sweep would delete, and why the rest stays. Nothing in AWS is changed.\nA plan by rules also starts and resets the idle clocks.\n" + namedHelp,
		Example: `  sweeper plan
  sweeper plan --stack ChatBotStack
  sweeper plan --out tonight.json    # then: sweeper sweep --plan tonight.json`,
		RunE: func(cmd *cobra.Command, ids []string) error {
			j.named.IDs = ids
			engine, err := j.engine(cmd.Context())
			if err != nil {
				return err
			}
			result := j.pass(cmd.Context(), engine, sweep.Request{Named: j.named, Quotas: j.output == htmlOutput})
			if out != "" {
				if err := save(out, result); err != nil {
					result.Errors = append(result.Errors, sweep.Fault{Message: "the plan was not saved: " + err.Error()})
				} else {
					next := append([]string{"sweeper", "sweep", "--plan", out}, engine.Flags...)
					j.notes = []string{"The plan is saved. To delete no more than it shows: " + report.Command(next)}
				}
			}
			return j.finish(cmd.Context(), engine, result)
		},
	}
	j.addFlags(cmd)
	cmd.Flags().StringVar(&out, "out", "", "save the plan in this `file`, for sweep --plan")
	return cmd
}

func save(path string, result *sweep.Result) error {
	data, err := result.Save()
	if err != nil {
		return err
	}
	if existing, err := os.Open(path); err == nil {
		defer func() { _ = existing.Close() }()
		info, _ := existing.Stat()
		if _, err := sweep.ReadSavedPlan(existing); err != nil && info != nil && (info.Size() > 0 || !info.Mode().IsRegular()) {
			return fmt.Errorf("%s exists and is not a saved plan", path)
		}
	}
	return renameio.WriteFile(path, data, 0o644)
}

func sweepCommand(s *settings) *cobra.Command {
	j, yes, saved := &job{settings: s}, false, ""
	cmd := &cobra.Command{
		Use:   "sweep [ID...]",
		Short: "Show the plan, ask, and delete",
		Long:  "Show the plan, ask, and delete no more than was shown. Ctrl-C starts nothing new.\n" + namedHelp,
		Example: `  sweeper sweep
  sweeper sweep --yes --output json
  cdk destroy || sweeper sweep --yes --stack ChatBotStack
  sweeper sweep --tag run=4711 --with-owners`,
		RunE: func(cmd *cobra.Command, ids []string) error {
			ctx, request := cmd.Context(), sweep.Request{Quotas: j.output == htmlOutput}
			if j.named.IDs = ids; saved != "" {
				if err := j.adopt(saved, &request); err != nil {
					return err
				}
			}
			engine, err := j.engine(ctx)
			if err != nil {
				return err
			}
			if !yes && !isTerminal(os.Stdin) {
				return errors.New("there is no terminal to ask on; pass --yes to delete, or run `sweeper plan` to look")
			}
			request.Named = j.named
			if !yes {
				return j.confirmAndSweep(ctx, engine, request)
			}
			request.Delete = true
			return j.finish(ctx, engine, j.pass(ctx, engine, request))
		},
	}
	j.addFlags(cmd)
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "delete without asking")
	cmd.Flags().StringVar(&saved, "plan", "", "delete only what is in this `file` from plan --out, and is still orphaned")
	return cmd
}

// adopt limits the request to a saved plan, and takes over its targets.
func (j *job) adopt(path string, request *sweep.Request) error {
	if !j.named.IsEmpty() || j.named.WithOwners {
		return errors.New("--plan takes its targets from the file, and cannot be combined with others")
	}
	file, err := os.Open(path)
	if err != nil {
		return fmt.Errorf("--plan: %w", err)
	}
	defer func() { _ = file.Close() }()
	saved, err := sweep.ReadSavedPlan(file)
	if err != nil {
		return fmt.Errorf("--plan %s: %w", path, err)
	}
	j.named, request.Consent = saved.Named, saved.Consent()
	return nil
}

// confirmAndSweep scans twice, so that the time spent reading the plan cannot make it stale.
func (j *job) confirmAndSweep(ctx context.Context, engine *sweep.Engine, request sweep.Request) error {
	shown := j.pass(ctx, engine, request)
	request.Consent, request.Delete = shown.Consent(), true
	if len(request.Consent) == 0 || shown.Interrupted {
		return j.finish(ctx, engine, shown)
	}
	if err := report.Text(os.Stderr, shown, j.reportOptions(os.Stderr)); err != nil {
		return failed(err)
	}
	if !ask(ctx, "Delete "+report.Clean(report.Tally(shown, resource.Planned, resource.Draining))+"?") {
		fmt.Fprintln(os.Stderr, "Nothing was deleted.")
		if j.output == textOutput {
			return j.exit(shown)
		}
		return j.finish(ctx, engine, shown)
	}
	fmt.Fprintln(os.Stderr)
	result := j.pass(ctx, engine, request)
	result.Complete(shown)
	return j.finish(ctx, engine, result)
}

func (j *job) finish(ctx context.Context, engine *sweep.Engine, result *sweep.Result) error {
	if j.named.IsEmpty() && len(engine.Config.Rules.Names()) == 0 {
		result.Warn(engine.Config.Path + " has no rules, so nothing can match")
	}
	if j.named.IsEmpty() && os.Getenv("CI") != "" && engine.Store.IsNew() && (engine.Config.MinAge > 0 || result.Count(resource.Young) > 0) {
		result.Warn("this looks like CI, and the state folder is new and local; if this machine is thrown away, nothing will ever grow old enough to go: set `state: s3://bucket/prefix` in the config")
	}
	if result.Deleting {
		if err := notify.Send(context.WithoutCancel(ctx), engine.Config, engine.Store, result); err != nil {
			result.Warn(err.Error())
		}
	}
	return j.show(ctx, engine, result)
}

func (j *job) show(ctx context.Context, engine *sweep.Engine, result *sweep.Result) error {
	var err error
	switch options := j.reportOptions(os.Stdout, j.notes...); j.output {
	case jsonOutput:
		err = report.JSON(os.Stdout, result)
	case markdownOutput:
		err = report.Markdown(os.Stdout, result, options)
	case htmlOutput:
		activity, unread := page.ReadActivity(ctx, engine.Store, time.Now())
		if unread != nil {
			result.Warn(unread.Error())
		}
		err = page.Write(os.Stdout, result, activity)
	default:
		err = report.Text(os.Stdout, result, options)
	}
	if err != nil {
		return failed(err)
	}
	j.echoFaults(result)
	return j.exit(result)
}

func (j *job) exit(result *sweep.Result) error {
	switch {
	case result.Failed():
		return statusFailed
	case result.Stuck() && (j.failOnBlocked || !j.named.IsEmpty()):
		return statusBlocked
	}
	return nil
}
