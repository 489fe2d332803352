package sweep

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"

	"sweeper/config"
	"sweeper/sweep/resource"
)

// Selection narrows a config's accounts and regions. The zero Selection takes them all.
type Selection struct {
	Accounts, Regions []string
	Shard             Shard
	// Only, unless nil, holds the only targets to scan.
	Only map[resource.Target]bool
}

// Shard is one of Count disjoint sets of accounts, numbered from zero. The zero Shard is all accounts.
type Shard struct{ Index, Count int }

// Has reports whether an account is in the shard. The answer never changes between releases.
func (s Shard) Has(account string) bool {
	sum := sha256.Sum256([]byte(account))
	return s.Count <= 1 || binary.BigEndian.Uint64(sum[:])%uint64(s.Count) == uint64(s.Index)
}

// Check refuses a selection that would widen cfg, as far as that shows without calling AWS.
func (s Selection) Check(cfg *config.Config) error {
	for _, id := range s.Accounts {
		if err := config.CheckAccountID(id); err != nil {
			return fmt.Errorf("--account: %w", err)
		}
		listed := slices.ContainsFunc(cfg.Accounts, func(a config.Account) bool { return a.ID == id })
		if !listed && cfg.Path != "" && (cfg.Organization == nil || slices.Contains(cfg.Organization.Exclude, id)) {
			return fmt.Errorf("--account %s is not among the accounts in %s; the flag can only narrow them", id, cfg.Path)
		}
	}
	regions := ListedRegions(cfg)
	for _, name := range s.Regions {
		if err := config.CheckRegion(name); err != nil {
			return fmt.Errorf("--region: %w", err)
		}
		listed := slices.Contains(regions, name) || slices.Contains(regions, config.AllRegions)
		if cfg.Path != "" && (!listed || slices.Contains(cfg.ExcludeRegions, name)) {
			return fmt.Errorf("--region %s is not among the regions in %s; the flag can only narrow them", name, cfg.Path)
		}
	}
	return nil
}

// ListedRegions are all the regions that cfg names, for any account.
func ListedRegions(cfg *config.Config) []string {
	regions := slices.Clone(cfg.Regions)
	for _, account := range cfg.Accounts {
		regions = append(regions, account.Regions...)
	}
	return regions
}

func (s Selection) hasAccount(id string) bool {
	return (len(s.Accounts) == 0 || slices.Contains(s.Accounts, id)) && s.Shard.Has(id)
}

func (s Selection) hasTarget(target resource.Target) bool {
	return (len(s.Regions) == 0 || slices.Contains(s.Regions, target.Region)) && (s.Only == nil || s.Only[target])
}
