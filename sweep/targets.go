package sweep

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/samber/lo"
	"golang.org/x/sync/errgroup"

	"sweeper/config"
	"sweeper/sweep/cloud"
	"sweeper/sweep/plan"
	"sweeper/sweep/resource"
)

// accountsInFlight is enough open accounts to keep every scan slot busy.
const accountsInFlight = 32

// ErrNoRegion means that nothing says where to look.
var ErrNoRegion = errors.New("no region is set; pass --region, or set AWS_REGION")

// discover starts the work on every selected region.
func (p *pass) discover(ctx context.Context) {
	if p.Consent != nil {
		p.Only = lo.MapValues(p.Consent, func(plan.Consent, resource.Target) bool { return true })
	}
	if p.Config.Path == "" || !p.Named.IsEmpty() && len(p.Accounts) == 0 && p.Consent == nil {
		p.discoverAmbient(ctx)
		return
	}
	asked := lo.Keyify(p.Accounts)
	for target := range p.Only {
		asked[target.Account] = struct{}{}
	}
	var opening errgroup.Group
	opening.SetLimit(accountsInFlight)
	complete := p.eachAllowed(ctx, func(entry config.Account) {
		_, wanted := asked[entry.ID]
		delete(asked, entry.ID)
		if !p.hasAccount(entry.ID) || p.Only != nil && !wanted {
			return
		}
		opening.Go(func() error {
			account, err := p.open(ctx, entry)
			if err == nil {
				err = p.startAccount(ctx, account, entry)
			}
			if err != nil {
				p.fail(resource.Target{Account: entry.ID}, err)
			}
			return nil
		})
	})
	_ = opening.Wait()
	for id := range asked {
		if complete {
			p.fail(resource.Target{Account: id}, fmt.Errorf("the account is not among those that %s allows", p.Config.Path))
		}
	}
}

// open keeps named targets to the ambient credentials, if those are the account's.
func (p *pass) open(ctx context.Context, entry config.Account) (*cloud.Account, error) {
	if !p.Named.IsEmpty() {
		if ambient, err := p.connector.Caller(ctx, ""); err == nil && ambient.ID == entry.ID {
			return ambient, nil
		}
	}
	return p.connector.Open(ctx, entry.ID, cloud.Access(entry.Access))
}

// eachAllowed calls found once for each account that the config allows, and reports whether all were found.
// A listed account's own settings outrank the organization's.
func (p *pass) eachAllowed(ctx context.Context, found func(config.Account)) (complete bool) {
	for _, entry := range p.Config.Accounts {
		found(entry)
	}
	org := p.Config.Organization
	if org == nil {
		return true
	}
	skipped := lo.Keyify(org.Exclude)
	for _, entry := range p.Config.Accounts {
		skipped[entry.ID] = struct{}{}
	}
	caller, err := p.connector.Caller(ctx, org.Profile)
	if err == nil {
		err = caller.Members(ctx, org.Units, func(member cloud.Member) {
			if _, skip := skipped[member.ID]; !skip {
				found(config.Account{ID: member.ID, Name: member.Name, Access: org.Access, Regions: p.Config.Regions})
			}
		})
	}
	if err != nil {
		p.fail(resource.Target{}, err)
	}
	return err == nil
}

// discoverAmbient takes the account of the ambient credentials, if a config that was found allows it.
func (p *pass) discoverAmbient(ctx context.Context) {
	account, err := p.connector.Caller(ctx, "")
	if err != nil {
		p.fail(resource.Target{}, err)
		return
	}
	entry := config.Account{ID: account.ID}
	allowed := p.Config.Path == ""
	if i := slices.IndexFunc(p.Config.Accounts, func(a config.Account) bool { return a.ID == account.ID }); i >= 0 {
		allowed, entry = true, p.Config.Accounts[i]
	} else if !allowed {
		p.eachAllowed(ctx, func(member config.Account) {
			if member.ID == account.ID {
				allowed, entry = true, member
			}
		})
	}
	switch {
	case !allowed:
		err = fmt.Errorf("the credentials are for this account, which %s does not list%s; switch credentials, or pass --account", p.Config.Path, p.listedAccounts())
	case len(p.Only) > 0 && !lo.SomeBy(lo.Keys(p.Only), func(target resource.Target) bool { return target.Account == account.ID }):
		err = errors.New("the credentials are for this account, but the plan was made for another; switch credentials")
	case !p.hasAccount(account.ID):
		err = errors.New("the credentials are for this account, which --account or --shard leaves out; switch credentials")
	default:
		err = p.startAccount(ctx, account, entry)
	}
	if err != nil {
		p.fail(resource.Target{Account: account.ID}, err)
	}
}

func (p *pass) listedAccounts() string {
	if len(p.Config.Accounts) != 1 {
		return ""
	}
	return " (it lists " + p.Config.Accounts[0].ID + ")"
}

func (p *pass) startAccount(ctx context.Context, account *cloud.Account, entry config.Account) error {
	regions, err := p.regionsOf(ctx, account, entry)
	for _, name := range regions {
		target := resource.Target{Account: account.ID, Region: name}
		if !p.hasTarget(target) || slices.Contains(p.Config.ExcludeRegions, name) {
			continue
		}
		if err := p.slots.Acquire(ctx, 1); err != nil {
			return err
		}
		p.work.Go(func() {
			p.visit(ctx, account, &Region{Target: target, AccountName: entry.Name, Identity: account.Identity})
		})
	}
	return err
}

func (p *pass) regionsOf(ctx context.Context, account *cloud.Account, entry config.Account) ([]string, error) {
	ambient := p.Config.Path == "" || !p.Named.IsEmpty()
	switch {
	case ambient && p.Only != nil:
		return lo.Uniq(lo.MapToSlice(p.Only, func(target resource.Target, _ bool) string { return target.Region })), nil
	case p.Config.Path == "" && len(p.Regions) > 0:
		return lo.Uniq(p.Regions), nil
	case ambient && len(p.Regions) == 0 && slices.Contains(p.Config.ExcludeRegions, account.AmbientRegion):
		return nil, fmt.Errorf("%s excludes the ambient region, %s; pass --region", p.Config.Path, account.AmbientRegion)
	case ambient && len(p.Regions) == 0 && account.AmbientRegion != "":
		return []string{account.AmbientRegion}, nil
	case len(entry.Regions) == 0:
		return nil, ErrNoRegion
	case entry.Regions[0] == config.AllRegions:
		return account.EnabledRegions(ctx)
	}
	return lo.Uniq(entry.Regions), nil
}
