// Package config reads sweeper.yaml strictly: a mistake is refused with its line, never guessed at.
package config

import (
	"time"

	"sweeper/rules"
	"sweeper/sweep/resource"
)

// AllRegions stands, alone in a list, for every region enabled in an account.
const AllRegions = "all"

// Vocabulary is what a rule's kinds and skip_services may name.
type Vocabulary struct {
	Kinds    []resource.Kind
	Services []string
}

// Config is a checked config file, with its defaults filled in.
type Config struct {
	// Path is the file that was read. It is empty for Default.
	Path     string
	Accounts []Account
	// Organization is nil unless accounts are to be discovered.
	Organization            *Organization
	Regions, ExcludeRegions []string
	// MinAge is already part of each rule that does not set its own.
	MinAge, Wait, CallTimeout time.Duration
	MaxDeletes                int
	// State is empty when unset, s3://bucket/prefix, or the absolute path of a folder.
	State            string
	HistoryRetention time.Duration
	SkipServices     []string
	// Rules holds the protect list too. It is never nil.
	Rules  *rules.Set
	Daemon Daemon
	Notify Notify
}

// Access says how to get credentials. The zero Access means the ambient ones.
type Access struct {
	// Role is a name, with or without a path, or an ARN.
	Role, ExternalID, Profile string
}

// Account is a listed account.
type Account struct {
	ID, Name string
	Access
	// Regions is the account's own list, or else the config's. ExcludeRegions is not yet applied.
	Regions []string
}

// Organization says where to discover accounts.
type Organization struct {
	// Units holds the IDs of units or roots, and Exclude those of accounts.
	Units, Exclude []string
	Access
}

// Daemon holds the settings of sweeper daemon.
type Daemon struct {
	// Schedule is valid for schedule.Parse.
	Schedule string
	Timezone *time.Location
	// Observe is the time between read-only scans. Zero turns them off.
	Observe time.Duration
	Delete  bool
	// Listen is empty when HTTP is off.
	Listen string
	// Hosts are further names, in lower case, that the status page answers to.
	Hosts []string
	// SweepAbove is the share of a quota, up to 1, that starts a sweep. Zero means never.
	SweepAbove float64
}

// Default is the config when there is no file: no accounts, regions or rules.
func Default() *Config {
	noRules, _ := rules.Compile(nil, nil) // Only an entry can be wrong.
	return &Config{
		MinAge:           2 * time.Hour,
		Wait:             45 * time.Minute,
		CallTimeout:      20 * time.Second,
		MaxDeletes:       1000,
		HistoryRetention: 400 * 24 * time.Hour,
		Rules:            noRules,
		Daemon: Daemon{
			Schedule: "0 3 * * *",
			Timezone: time.UTC,
			Observe:  15 * time.Minute,
			Listen:   "127.0.0.1:9464",
		},
	}
}
