package config

// The types here are the file as typed, and the only list of its keys: the parser takes the
// allowed keys and shapes from them. The option "empty" marks a list that may be [].

// place is where a value stands in the file. The zero place belongs to a key that is not there.
type place struct {
	Line int
	Key  string
}

func (p place) given() bool { return p.Line > 0 }

// placeKey is the key under which the parser stores the place of a mapping. No file can set it.
const placeKey = "@"

// scalar is a single value, never empty, exactly as typed.
type scalar struct {
	At   place
	Text string
	// Unquoted is set when it was typed without quotes.
	Unquoted bool
}

func (s scalar) given() bool { return s.At.given() }

// tagEntries is a mapping whose keys are the user's. As a list it is safe from koanf's splitting at dots.
type tagEntries []tagEntry

type tagEntry struct {
	Key    scalar
	Values []scalar
}

type document struct {
	At               place             `koanf:"@"`
	Accounts         []accountEntry    `koanf:"accounts,empty"`
	Organization     organizationEntry `koanf:"organization"`
	Regions          []scalar          `koanf:"regions"`
	ExcludeRegions   []scalar          `koanf:"exclude_regions,empty"`
	MinAge           scalar            `koanf:"min_age"`
	Wait             scalar            `koanf:"wait"`
	CallTimeout      scalar            `koanf:"call_timeout"`
	MaxDeletes       scalar            `koanf:"max_deletes"`
	State            scalar            `koanf:"state"`
	HistoryRetention scalar            `koanf:"history_retention"`
	SkipServices     []scalar          `koanf:"skip_services,empty"`
	Rules            []ruleEntry       `koanf:"rules,empty"`
	Protect          []conditionsEntry `koanf:"protect,empty"`
	Daemon           daemonEntry       `koanf:"daemon"`
	Notify           notifyEntry       `koanf:"notify"`
}

type accessEntry struct {
	Role       scalar `koanf:"role"`
	ExternalID scalar `koanf:"external_id"`
	Profile    scalar `koanf:"profile"`
}

type accountEntry struct {
	At      place       `koanf:"@"`
	ID      scalar      `koanf:"id"`
	Name    scalar      `koanf:"name"`
	Access  accessEntry `koanf:",squash"`
	Regions []scalar    `koanf:"regions"`
}

type organizationEntry struct {
	At      place       `koanf:"@"`
	Units   []scalar    `koanf:"units"`
	Exclude []scalar    `koanf:"exclude,empty"`
	Access  accessEntry `koanf:",squash"`
}

type ruleEntry struct {
	At       place           `koanf:"@"`
	Name     scalar          `koanf:"name"`
	Kinds    []scalar        `koanf:"kinds"`
	Accounts []scalar        `koanf:"accounts"`
	Match    conditionsEntry `koanf:"match"`
	MinAge   scalar          `koanf:"min_age"`
}

type conditionsEntry struct {
	Own ownConditionsEntry  `koanf:",squash"`
	VPC *ownConditionsEntry `koanf:"vpc"`
}

type ownConditionsEntry struct {
	At          place      `koanf:"@"`
	Name        []scalar   `koanf:"name"`
	Description []scalar   `koanf:"description"`
	ID          []scalar   `koanf:"id"`
	Tags        tagEntries `koanf:"tags"`
}

type daemonEntry struct {
	Schedule   scalar   `koanf:"schedule"`
	Timezone   scalar   `koanf:"timezone"`
	Observe    scalar   `koanf:"observe"`
	Delete     scalar   `koanf:"delete"`
	Listen     scalar   `koanf:"listen"`
	Hosts      []scalar `koanf:"hosts,empty"`
	SweepAbove scalar   `koanf:"sweep_above"`
}

type notifyEntry struct {
	At          place  `koanf:"@"`
	Webhook     scalar `koanf:"webhook"`
	WebhookEnv  scalar `koanf:"webhook_env"`
	WebhookFile scalar `koanf:"webhook_file"`
}
